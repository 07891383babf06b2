// Makes a mistake in a process of its own, and checks how a mock driver ends that process.
#ifndef TOMTE_TEST_MISTAKES_H
#define TOMTE_TEST_MISTAKES_H

#include "check.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// The test's own. It runs in the child, before the mistake.
static void prepare(void);

// In a child, whose standard error goes to the pipe.
static inline bool begin_mistake(int *ends) {
  CHECK(pipe(ends) == 0);
  if (fork() != 0)
    return false;
  dup2(ends[1], STDERR_FILENO);
  signal(SIGSEGV, SIG_DFL);
  prepare();
  return true;
}

static inline void judge_mistake(int *ends, int ending, const char *words, const char *file,
                                 int line) {
  char said[1000] = "";
  int status;
  close(ends[1]);
  CHECK(wait(&status) > 0 && read(ends[0], said, sizeof said - 1) >= 0);
  close(ends[0]);
  if ((ending ? WTERMSIG(status) != ending : status != 0) || !strstr(said, words))
    check_fail(file, line, said);
}

#define ENDS_WITH(ending, words, ...)                                                              \
  do {                                                                                             \
    int ends[2];                                                                                   \
    if (begin_mistake(ends)) {                                                                     \
      __VA_ARGS__;                                                                                 \
      _exit(0);                                                                                    \
    }                                                                                              \
    judge_mistake(ends, ending, words, __FILE__, __LINE__);                                        \
  } while (0)
#define CAUGHT(words, ...) ENDS_WITH(SIGABRT, words, __VA_ARGS__)

#endif

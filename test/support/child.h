// Runs part of a test in a process of its own.
#ifndef TOMTE_TEST_CHILD_H
#define TOMTE_TEST_CHILD_H

#include "check.h"

#include <sys/wait.h>
#include <unistd.h>

// Forks, and returns the child's exit status. A child that a signal ends fails the test.
static inline int status_of_child(void (*body)(void)) {
  int status;
  pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    alarm(30);
    body();
    exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

#endif

#include "check/rehearsal.h"

#include "check/caller.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// A kernel that waits for the host would wait for ever in the copy.
enum { LONGEST_SECONDS = 1 };
// Each suspect word is poisoned: made to point into the middle of an inaccessible range of its own.
static const size_t range_bytes = (size_t)64 << 20;

struct outcome {
  size_t culprit; // counted from 1
  const void *code;
};

// In the copy alone.
static struct outcome *shared_outcome;
static char *poison;
static size_t poison_bytes;
static const struct suspects *poisoned;

static char *poison_for(size_t index) { return poison + index * range_bytes + range_bytes / 2; }

// The pointer to a section a[first:count] is its device address less `first` elements, which may
// lie anywhere. It is known by where the access would have gone without the poison.
static bool would_reach_device(const void *address) {
  for (size_t index = 0; index < poisoned->count; index++) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)poison_for(index);
    if (arena_contains((const void *)((uintptr_t)poisoned->items[index].value + offset)))
      return true;
  }
  return false;
}

void rehearsal_on_fault(const void *address) {
  if (!shared_outcome)
    return;
  size_t offset = (uintptr_t)address - (uintptr_t)poison;
  static bool has_fault;
  if (offset >= poison_bytes || would_reach_device(address))
    _exit(EXIT_FAILURE);
  while (__atomic_test_and_set(&has_fault, __ATOMIC_RELAXED))
    pause();
  *shared_outcome = (struct outcome){offset / range_bytes + 1, caller_of_fault()};
  _exit(EXIT_SUCCESS);
}

static void leave_at_once(void) { _exit(EXIT_SUCCESS); }

// Nothing that the kernel prints, or does as it ends the process, may get out.
static void isolate(void) {
  prctl(PR_SET_DUMPABLE, 0);
  close_range(0, ~0U, 0);
  (void)atexit(leave_at_once);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  (void)signal(SIGALRM, SIG_DFL);
  alarm(LONGEST_SECONDS);
}

// The word's allocation may have gone between the search and the fork. That ends the copy.
static _Noreturn void rehearse(const struct plugin *plugin, const struct plugin_launch *launch,
                               const struct suspects *suspects) {
  isolate();
  char *memory = mmap(NULL, suspects->count * range_bytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    _exit(EXIT_FAILURE);
  poison = memory;
  poisoned = suspects;
  poison_bytes = suspects->count * range_bytes;
  for (size_t index = 0; index < suspects->count; index++) {
    const struct suspect *suspect = &suspects->items[index];
    if (*suspect->word == suspect->value)
      *suspect->word = poison_for(index);
  }
  plugin->launch(NULL, launch);
  _exit(EXIT_SUCCESS);
}

struct verdict rehearsal_run(const struct plugin *plugin, const struct plugin_launch *launch,
                             const struct suspects *suspects) {
  struct outcome *outcome =
      mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (outcome == MAP_FAILED)
    return (struct verdict){0};
  pid_t copy = fork();
  if (copy == 0) {
    shared_outcome = outcome;
    rehearse(plugin, launch, suspects);
  }
  int status = 0;
  while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR)
    continue;
  struct verdict verdict = {WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM,
                            outcome->culprit ? &suspects->items[outcome->culprit - 1] : NULL,
                            outcome->code};
  munmap(outcome, sizeof *outcome);
  return verdict;
}

#include "report.h"

#include "names.h"
#include "timeline.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 16 };

struct situation {
  enum thread_state state;
  const void *frames[MOST_FRAMES];
};

void report_failure(const char *format, ...) {
  fflush(stdout);
  va_list arguments;
  va_start(arguments, format);
  fputs("simulator: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _Exit(EXIT_FAILURE);
}

static bool is_on_stack(const struct thread *thread, const void *address) {
  return (size_t)((const char *)address - thread->stack) < thread->stack_bytes;
}

// Only the frames with debug information, which the simulator's own code lacks.
static void find_situation(const struct thread *thread, struct situation *situation) {
  situation->state = thread->state;
  void *const *frame = thread == running ? __builtin_frame_address(0) : fibre_frame(thread);
  for (int count = 0; count < MOST_FRAMES && is_on_stack(thread, frame); frame = frame[0]) {
    const char *call = (const char *)frame[1] - 1;
    if (*names_at(call)->place)
      situation->frames[count++] = call;
  }
}

static bool is_same(const struct situation *a, const struct situation *b) {
  return a->state == b->state && memcmp(a->frames, b->frames, sizeof a->frames) == 0;
}

void report_hang(const char *kind) {
  static const char *const states[] = {[THREAD_ON_CORE] = "running",
                                       [THREAD_QUEUED] = "waiting for a core",
                                       [THREAD_BLOCKED] = "asleep"};
  static struct situation situations[MAX_THREADS];
  for (int number = 0; number < thread_count; number++)
    find_situation(&threads[number], &situations[number]);
  for (int first = 0; first < thread_count; first++) {
    struct situation group = situations[first];
    if (group.state == THREAD_ENDED)
      continue;
    fprintf(stderr, "%s: thread", states[group.state]);
    for (int number = first; number < thread_count; number++)
      if (is_same(&situations[number], &group)) {
        fprintf(stderr, " %d", number);
        situations[number].state = THREAD_ENDED;
      }
    for (int i = 0; i < MOST_FRAMES && group.frames[i]; i++)
      fprintf(stderr, "\n    %s", names_at(group.frames[i])->place);
    fputc('\n', stderr);
  }
  report_failure("%s", kind);
}

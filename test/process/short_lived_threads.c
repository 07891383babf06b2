// Many POSIX threads each run one region and end, and neither threads nor memory pile up.
// The first wave is also the runtime's first use. Arguments: waves, threads in a wave.
// RUN: %compile
// RUN: %run 8 80
// RUN: %if !sanitizer && !emulated && !valgrind %{ %run 200 8 %}
// RUN: %if !sanitizer && !emulated && !valgrind %{ env OMP_WAIT_POLICY=passive %run 3000 1 %}
#include "process_status.h"
#include "working_team.h"

#include <pthread.h>

static pthread_barrier_t together;

static void *work(void *unused) {
  pthread_barrier_wait(&together);
  CHECK_TEAM_WORKS(2);
  pthread_barrier_wait(&together);
  return unused;
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 3);
  int waves = atoi(argv[1]), width = atoi(argv[2]);
  pthread_t threads[width];
  long warm = 0;
  pthread_barrier_init(&together, NULL, width);
  for (int wave = 0; wave < waves; wave++) {
    for (int i = 0; i < width; i++)
      CHECK(!pthread_create(&threads[i], NULL, work, NULL));
    for (int i = 0; i < width; i++)
      pthread_join(threads[i], NULL);
    if (wave == waves / 4)
      warm = resident_memory();
  }
  CHECK(thread_count() <= 2 * width + 16);
  CHECK(waves < 100 || resident_memory() - warm < 2 << 20);
}

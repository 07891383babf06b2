// The least that a first parallel region takes: a library to load, and a thread for each CPU.
#include "check.h"

#include <pthread.h>
#include <sched.h>

static void *visit(void *argument) { return argument; }

int main(void) {
  cpu_set_t cpus;
  pthread_t threads[CPU_SETSIZE];
  CHECK(!sched_getaffinity(0, sizeof cpus, &cpus));
  int size = CPU_COUNT(&cpus);
  for (int i = 1; i < size; i++)
    CHECK(!pthread_create(&threads[i], NULL, visit, NULL));
  for (int i = 1; i < size; i++)
    CHECK(!pthread_join(threads[i], NULL));
}

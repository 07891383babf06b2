// A tool looks through the loaded files for the code of each construct that it meets. A child that
// is forked meanwhile must not inherit the loader's lock for that, or its first construct would
// hang.
// UNSUPPORTED: sanitizer, emulated
// NO-VALGRIND: the child loses memory that only the other thread knew of
// RUN: %compile
// RUN: %build/bin/tomte profile %run
#include "child.h"
#include "slow_loader.h"

#include <pthread.h>

static void start_team(void) {
  static volatile int members;
#pragma omp parallel num_threads(1)
  members = members + 1;
}

static void *meet_new_construct(void *unused) {
  start_team();
  lingers_once = true;
#pragma omp parallel num_threads(1)
  start_team();
  return unused;
}

static void meet_another(void) {
#pragma omp parallel num_threads(1)
  start_team();
}

int main(void) {
  pthread_t other;
  CHECK(!pthread_create(&other, NULL, meet_new_construct, NULL));
  while (!is_lingering)
    usleep(100);
  CHECK_EQUAL(status_of_child(meet_another), 0);
  pthread_join(other, NULL);
}

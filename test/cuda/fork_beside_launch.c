// A blocking region looks through the loaded files for other users of the driver. A child that is
// forked meanwhile must not inherit the loader's lock for that, or it would hang as it exits.
// UNSUPPORTED: sanitizer
// RUN: %compile
// RUN: %run
#include "child.h"
#include "slow_loader.h"

#include <pthread.h>

static void *launch(void *unused) {
  for (int run = 0; !is_lingering; run++) {
    lingers_once = run > 20;
#pragma omp target
    {
    }
  }
  return unused;
}

static void do_nothing(void) {}

int main(void) {
  pthread_t launcher;
  CHECK(!pthread_create(&launcher, NULL, launch, NULL));
  while (!is_lingering)
    usleep(100);
  CHECK_EQUAL(status_of_child(do_nothing), 0);
  pthread_join(launcher, NULL);
}

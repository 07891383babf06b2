// A blocking region looks through the loaded files for other users of the driver. A child that is
// forked meanwhile must not inherit the loader's lock for that, or it would hang as it exits.
// UNSUPPORTED: sanitizer
// RUN: %compile
// RUN: %run
#include "child.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef int visitor(struct dl_phdr_info *, size_t, void *);

static _Thread_local bool lingers_once;
static atomic_bool is_lingering;

static int linger(struct dl_phdr_info *file, size_t size, void *unused) {
  is_lingering = true;
  usleep(50000);
  return true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int dl_iterate_phdr(visitor *visit, void *argument) {
  int (*real)(visitor *, void *) = dlsym(RTLD_NEXT, "dl_iterate_phdr");
  if (lingers_once)
    real(linger, NULL);
  lingers_once = false;
  return real(visit, argument);
}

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

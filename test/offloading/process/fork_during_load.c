// A child can load a library's code on the host device, although another thread of its parent was
// looking through the preloaded images at the fork. That search compares images with memcmp.
// REQUIRES: host-device
// UNSUPPORTED: sanitizer
// NO-VALGRIND: the child loses the records of the other thread's construct
// RUN: %compile -DLIBRARY -shared -fPIC -o first.so && cp first.so second.so
// RUN: %clang %s -o %t
// RUN: %run
#ifdef LIBRARY
void run_region(void) {
#pragma omp target
  {
  }
}
#else
#include "child.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { SMALLEST_IMAGE = 2000 };

static _Thread_local bool lingers;
static atomic_bool is_lingering;
static void (*run_first)(void), (*run_second)(void);

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int memcmp(const void *left, const void *right, size_t size) {
  if (lingers && size >= SMALLEST_IMAGE && !atomic_exchange(&is_lingering, true))
    usleep(50000);
  const volatile unsigned char *a = left, *b = right;
  for (size_t at = 0; at < size; at++)
    if (a[at] != b[at])
      return a[at] - b[at];
  return 0;
}

// What a library that clang has built calls instead.
int bcmp(const void *left, const void *right, size_t size) __attribute__((alias("memcmp")));

static void *launch(void *unused) {
  lingers = true;
  run_first();
  CHECK(is_lingering);
  return unused;
}

int main(void) {
  run_first = (void (*)(void))dlsym(dlopen("./first.so", RTLD_NOW), "run_region");
  run_second = (void (*)(void))dlsym(dlopen("./second.so", RTLD_NOW), "run_region");
  pthread_t launcher;
  CHECK(run_first && run_second && !pthread_create(&launcher, NULL, launch, NULL));
  while (!is_lingering)
    usleep(100);
  CHECK_EQUAL(status_of_child(run_second), 0);
  pthread_join(launcher, NULL);
}
#endif

// Replaces dl_iterate_phdr, so that a test can fork while another thread holds the loader's lock.
#ifndef TOMTE_TEST_SLOW_LOADER_H
#define TOMTE_TEST_SLOW_LOADER_H

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

// Set it, and this thread's next call sets `is_lingering` and holds the lock for 50 ms.
static _Thread_local bool lingers_once;
static atomic_bool is_lingering;

typedef int file_visitor(struct dl_phdr_info *, size_t, void *);

static int linger(struct dl_phdr_info *file, size_t size, void *unused) {
  is_lingering = true;
  usleep(50000);
  return true;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name,misc-definitions-in-headers)
int dl_iterate_phdr(file_visitor *visit, void *argument) {
  int (*real)(file_visitor *, void *) = dlsym(RTLD_NEXT, "dl_iterate_phdr");
  if (lingers_once)
    real(linger, NULL);
  lingers_once = false;
  return real(visit, argument);
}

#endif

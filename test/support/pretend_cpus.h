// With TOMTE_TEST_MANY_CPUS set, the runtime finds 512 CPUs and no quota. Large teams then take the
// paths that they would on a large machine, and not those for more threads than CPUs.
#pragma once

#include "check.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <sched.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PRETENDED_CPUS = 512 };

static int pretends_cpus(void) { return getenv("TOMTE_TEST_MANY_CPUS") != NULL; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int sched_getaffinity(pid_t thread, size_t bytes, cpu_set_t *mask) {
  memset(mask, 0, bytes);
  if (!pretends_cpus())
    return syscall(SYS_sched_getaffinity, thread, bytes, mask) < 0 ? -1 : 0;
  memset(mask, 0xff, PRETENDED_CPUS / 8);
  return 0;
}

int open(const char *path, int flags, ...) {
  if (pretends_cpus() && strstr(path, "cgroup")) {
    errno = ENOENT;
    return -1;
  }
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

__attribute__((constructor)) static void check_pretence(void) {
  if (pretends_cpus())
    CHECK_EQUAL(omp_get_max_threads(), PRETENDED_CPUS);
}

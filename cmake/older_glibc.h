// What Tomte uses that glibc 2.28, as in RHEL 8, lacks. A build for a glibc before 2.34 includes
// this in every file.
#pragma once

#include <errno.h>
#include <limits.h> // PTHREAD_STACK_MIN
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 29)
static inline int getcpu(unsigned *cpu, unsigned *node) {
  return (int)syscall(SYS_getcpu, cpu, node, NULL);
}
#endif

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void) { return (pid_t)syscall(SYS_gettid); }

static inline int tgkill(pid_t process, pid_t thread, int signal) {
  return (int)syscall(SYS_tgkill, process, thread, signal);
}
#endif

#if !__GLIBC_PREREQ(2, 32)
#define strerrordesc_np strerror
#endif

#if !__GLIBC_PREREQ(2, 34)
// Kernels before 5.9 lack the call.
static inline int close_range(unsigned first, unsigned last, int flags) {
  enum { CLOSE_RANGE_CALL = 436 }; // on every architecture
  int result = (int)syscall(CLOSE_RANGE_CALL, first, last, flags);
  if (result == 0 || errno != ENOSYS || flags)
    return result;
  for (unsigned file = first, end = getdtablesize(); file <= last && file < end; file++)
    close((int)file);
  return 0;
}
#endif

// Of Linux 5.14. Older kernels refuse it.
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

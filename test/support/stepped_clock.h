// Gives libomptarget a clock that moves only as it is read, so that what it decides from times does
// not depend on the machine's load. Everything else in the process keeps the real one.
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { CLOCK_HURRIES = 30000 };

// The nanoseconds that each reading adds. With CLOCK_HURRIES, everything seems to follow a pause.
static _Atomic int64_t clock_step_ns = CLOCK_HURRIES;
static _Thread_local int64_t clock_own_step_ns; // further, for this thread's readings
static _Atomic int64_t clock_now_ns = 1;

// NULL until use_stepped_clock, which must come before the first construct.
static void *stepped_library;

static inline void *file_at(const void *address) {
  struct dl_find_object found;
  return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static inline void use_stepped_clock(void) {
  stepped_library = file_at(dlsym(RTLD_DEFAULT, "__tgt_target_kernel"));
}

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time) {
  if (!stepped_library || file_at(__builtin_return_address(0)) != stepped_library)
    return (int)syscall(SYS_clock_gettime, clock, time);
  int64_t step = clock_own_step_ns + atomic_load_explicit(&clock_step_ns, memory_order_relaxed);
  int64_t now = atomic_fetch_add_explicit(&clock_now_ns, step, memory_order_relaxed);
  *time = (struct timespec){now / 1000000000, now % 1000000000};
  return 0;
}

// Included ahead of every file of the libraries in a TOMTE_SHAKE build. It delays some atomic
// operations at random, so that windows of a few instructions last long enough to be hit.
#ifndef TOMTE_TEST_SHAKEN_ATOMICS_H
#define TOMTE_TEST_SHAKEN_ATOMICS_H

#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

__attribute__((weak)) _Thread_local uint64_t shake_state;

static inline void shake(void) {
  enum { ONE_YIELD_IN = 256, ONE_NAP_IN = 4096 };
  shake_state = shake_state * 6364136223846793005U + ((uintptr_t)&shake_state | 1);
  uint32_t draw = shake_state >> 40;
  if (draw % ONE_NAP_IN == 0)
    nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
  else if (draw % ONE_YIELD_IN == 0)
    sched_yield();
}

#undef atomic_load_explicit
#undef atomic_store_explicit
#undef atomic_exchange_explicit
#undef atomic_fetch_add_explicit
#undef atomic_fetch_sub_explicit
#undef atomic_fetch_or_explicit
#undef atomic_compare_exchange_strong_explicit
#undef atomic_compare_exchange_weak_explicit
#define atomic_load_explicit(...) (shake(), __c11_atomic_load(__VA_ARGS__))
#define atomic_store_explicit(...) (shake(), __c11_atomic_store(__VA_ARGS__))
#define atomic_exchange_explicit(...) (shake(), __c11_atomic_exchange(__VA_ARGS__))
#define atomic_fetch_add_explicit(...) (shake(), __c11_atomic_fetch_add(__VA_ARGS__))
#define atomic_fetch_sub_explicit(...) (shake(), __c11_atomic_fetch_sub(__VA_ARGS__))
#define atomic_fetch_or_explicit(...) (shake(), __c11_atomic_fetch_or(__VA_ARGS__))
#define atomic_compare_exchange_strong_explicit(...)                                               \
  (shake(), __c11_atomic_compare_exchange_strong(__VA_ARGS__))
#define atomic_compare_exchange_weak_explicit(...)                                                 \
  (shake(), __c11_atomic_compare_exchange_weak(__VA_ARGS__))

#endif

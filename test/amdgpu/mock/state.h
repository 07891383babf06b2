// What all parts of the mock share: one lock, the settings, and the way to report a breach.
#pragma once

// The functions of these headers are the library's interface.
#pragma GCC visibility push(default)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop

#include "hsa_mock.h"

#include <pthread.h>

extern struct mock_state {
  pthread_mutex_t lock; // recursive, for callbacks that call back
  int references;       // hsa_init less hsa_shut_down
  bool is_old, traces, has_faulted;
  struct hsa_mock_counts counts;
} mock;

__attribute__((format(printf, 1, 2))) _Noreturn void breach(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : breach(__VA_ARGS__))

int enter_call(const char *function);
void leave_call(const int *unused);
bool call_is_to_fail(const char *function);

// Holds the lock until the end of the block.
#define ENTER()                                                                                    \
  __attribute__((cleanup(leave_call), unused)) const int entered = enter_call(__func__)
// The same, in a function that HSA_MOCK_FAIL may make return `status`.
#define ENTER_OR_FAIL(status)                                                                      \
  ENTER();                                                                                         \
  if (call_is_to_fail(__func__))                                                                   \
  return status

// Answers a query with exactly the documented type, so that a sanitizer sees a buffer too small.
#define ANSWER(type, answer) (*(type *)value = (answer), HSA_STATUS_SUCCESS)

// Zeroed. Records behind handles are never freed, so that a stale handle is always recognised.
void *new_record(size_t size);
// Whether HSA_MOCK_FAULT names this kind, and this is the occasion with its number.
bool fault_is_due(const char *kind);

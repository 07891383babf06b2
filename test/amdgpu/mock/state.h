// What all parts of the mock share.
#pragma once

// The functions of these headers are the library's interface.
#pragma GCC visibility push(default)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop

#include "common.h"
#include "hsa_mock.h"

extern struct mock_state {
  int references; // hsa_init less hsa_shut_down
  bool is_old, traces, has_faulted;
  struct hsa_mock_counts counts;
} mock;

void check_call(const char *function);

// Holds the lock until the end of the block.
#define ENTER()                                                                                    \
  LOCK();                                                                                          \
  check_call(__func__)
// The same, in a function that HSA_MOCK_FAIL may make return `status`.
#define ENTER_OR_FAIL(status)                                                                      \
  ENTER();                                                                                         \
  if (call_is_to_fail(__func__))                                                                   \
  return status

// Answers a query with exactly the documented type, so that a sanitizer sees a buffer too small.
#define ANSWER(type, answer) (*(type *)value = (answer), HSA_STATUS_SUCCESS)

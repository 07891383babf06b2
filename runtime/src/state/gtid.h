// Global thread ids: the handle that clang's ABI passes around. Nothing is looked up by them.
//
// 0 is the first thread to use the runtime, 1 to helper_count are the hidden helpers, and all
// other threads follow.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

struct gtid {
  int32_t value;
};

struct helper_index {
  int value;
};

// The gtid of the n-th thread that is not a helper, from 0.
static inline struct gtid gtid_of_ordinary_thread(int n, int helper_count) {
  return (struct gtid){n == 0 ? 0 : n + helper_count};
}

static inline struct gtid gtid_of_helper(struct helper_index helper) {
  return (struct gtid){helper.value + 1};
}

static inline bool gtid_is_helper(struct gtid gtid, int helper_count) {
  return gtid.value >= 1 && gtid.value <= helper_count;
}

// A thread's shadow is the helper whose inbox takes its target tasks. A helper is its own shadow,
// so mapping a shadow again changes nothing.
static inline struct helper_index gtid_shadow(struct gtid gtid, int helper_count) {
  assert(helper_count > 0);
  return (struct helper_index){gtid.value == 0 ? 0 : (gtid.value - 1) % helper_count};
}

#include "abi/intel/atomic_bytes.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

typedef unsigned __int128 uint128_t;

// Returns what the variable held. On x86-64 the compilers make the instruction only with -mcx16.
#ifdef __x86_64__
static uint128_t swap_two_words(uint128_t *variable, uint128_t old, uint128_t new) {
  uint64_t low = old;
  uint64_t high = old >> 64;
  __asm__ volatile("lock cmpxchg16b %0"
                   : "+m"(*variable), "+a"(low), "+d"(high)
                   : "b"((uint64_t)new), "c"((uint64_t)(new >> 64))
                   : "cc", "memory");
  return (uint128_t)high << 64 | low;
}
#else
#define swap_two_words __sync_val_compare_and_swap
#endif

// The size if one instruction can swap the variable, and otherwise 0.
static size_t swappable_size(size_t size, const void *variable) {
  bool is_power_of_two = (size & (size - 1)) == 0;
  return size <= sizeof(uint128_t) && is_power_of_two && ((uintptr_t)variable & (size - 1)) == 0
             ? size
             : 0;
}

// gcc takes no lock for an aligned variable that fits in a register, unless it is a complex float.
// Only the size is known here, so every variable of that size is locked.
static bool needs_lock(size_t size, const void *variable) {
  return size >= sizeof(_Complex float) || !swappable_size(size, variable);
}

static bool lock_if_needed(size_t size, const void *variable) {
  bool locks = needs_lock(size, variable);
  if (locks)
    GOMP_atomic_start();
  return locks;
}

static void unlock_if(bool locked) {
  if (locked)
    GOMP_atomic_end();
}

#define LOAD_CASE(type, load)                                                                      \
  case sizeof(type): {                                                                             \
    type word = load;                                                                              \
    memcpy(value, &word, sizeof word);                                                             \
    return;                                                                                        \
  }
#define LOAD_WORD_CASE(type)                                                                       \
  LOAD_CASE(type, __atomic_load_n((const type *)variable, __ATOMIC_SEQ_CST))

// An aligned vector is loaded at once by every processor with AVX or LSE2. A swap would do on the
// others too, but it faults on a constant. ThreadSanitizer would take the load for a plain one.
typedef uint64_t two_words __attribute__((vector_size(16), may_alias));

__attribute__((no_sanitize("thread"))) static two_words load_two_words(const void *variable) {
  return *(const volatile two_words *)variable;
}

static NOINLINE void load(size_t size, const void *variable, void *value) {
  switch (swappable_size(size, variable)) {
    LOAD_WORD_CASE(uint8_t)
    LOAD_WORD_CASE(uint16_t)
    LOAD_WORD_CASE(uint32_t)
    LOAD_WORD_CASE(uint64_t)
    LOAD_CASE(two_words, load_two_words(variable))
  default:
    memcpy(value, variable, size);
  }
}

#define SWAP_CASE(type, swap)                                                                      \
  case sizeof(type): {                                                                             \
    type old, new;                                                                                 \
    memcpy(&old, expected, sizeof old);                                                            \
    memcpy(&new, desired, sizeof new);                                                             \
    type found = swap((type *)variable, old, new);                                                 \
    if (found != old)                                                                              \
      memcpy(expected, &found, sizeof found);                                                      \
    return found == old;                                                                           \
  }

static NOINLINE bool compare_exchange(size_t size, void *variable, void *expected,
                                      const void *desired) {
  switch (swappable_size(size, variable)) {
    SWAP_CASE(uint8_t, __sync_val_compare_and_swap)
    SWAP_CASE(uint16_t, __sync_val_compare_and_swap)
    SWAP_CASE(uint32_t, __sync_val_compare_and_swap)
    SWAP_CASE(uint64_t, __sync_val_compare_and_swap)
    SWAP_CASE(uint128_t, swap_two_words)
  default: {
    bool equal = memcmp(variable, expected, size) == 0;
    memcpy(equal ? variable : expected, equal ? desired : variable, size);
    return equal;
  }
  }
}

NOINLINE void atomic_bytes_update(size_t size, void *variable, atomic_combiner *combine,
                                  void *operand, void *before, void *after) {
  assert(size <= MAX_ATOMIC_UPDATE_BYTES);
  bool locked = lock_if_needed(size, variable);
  load(size, variable, before);
  do {
    memcpy(after, before, size); // keeps the padding of a long double
    combine(after, before, operand);
  } while (!compare_exchange(size, variable, before, after));
  unlock_if(locked);
}

NOINLINE void atomic_bytes_load(size_t size, const void *variable, void *value) {
  bool locked = lock_if_needed(size, variable);
  load(size, variable, value);
  unlock_if(locked);
}

NOINLINE void atomic_bytes_store(size_t size, void *variable, const void *value) {
  bool locked = lock_if_needed(size, variable);
  if (swappable_size(size, variable))
    for (uint128_t old = 0; !compare_exchange(size, variable, &old, value);)
      continue;
  else
    memcpy(variable, value, size);
  unlock_if(locked);
}

NOINLINE bool atomic_bytes_compare_exchange(size_t size, void *variable, void *expected,
                                            const void *desired) {
  bool locked = lock_if_needed(size, variable);
  bool swapped = compare_exchange(size, variable, expected, desired);
  unlock_if(locked);
  return swapped;
}

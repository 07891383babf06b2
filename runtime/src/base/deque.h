// A growing work-stealing deque (Chase and Lev, in the C11 form of Le, Pop, Cohen and Nardelli).
//
// Items are in the slots [top, bottom). Only the owner pushes and pops, at the bottom. Anyone
// steals at the top, in two steps: peek, then claim. `top` only grows, by compare-and-swap.
//
// Pop lowers `bottom` and then reads `top`; peek reads `top` and then `bottom`. All four accesses
// are sequentially consistent, so the two cannot both miss each other. They can then want the
// same item only if it is the last, and for that one the owner competes on `top` like a thief.
//
// A claim succeeds only if the item stayed in the deque ever since the peek. Whatever a thief
// learnt about the item in between is therefore true if, and only if, the claim succeeds.
//
// A thief may still be reading a ring that the owner has outgrown, so rings are never freed.
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct deque_ring {
  struct deque_ring *outgrown;
  int64_t mask;
  char padding[2 * CACHE_LINE]; // keeps the slots, which change, away from the mask
  void *_Atomic slots[];
};

// All zero is an empty deque.
struct deque {
  OWN_LINE _Atomic int64_t bottom;
  struct deque_ring *_Atomic ring;
  int64_t capacity;
  OWN_LINE _Atomic int64_t top;
};

void deque_grow(struct deque *deque);
// For the owner: gives the pages of the rings back to the system, if the deque is empty.
void deque_trim(struct deque *deque);

// For the owner: where the next item will go.
static inline int64_t deque_bottom(const struct deque *deque) {
  return atomic_load_explicit(&deque->bottom, memory_order_relaxed);
}

// For the owner it is never less than the true length, and for others an estimate.
static inline int64_t deque_length(const struct deque *deque) {
  // Pairs with deque_claim: a slot is reused only after its thief has read it.
  return deque_bottom(deque) - atomic_load_explicit(&deque->top, memory_order_acquire);
}

// Returns whether the deque was empty.
static inline bool deque_push(struct deque *deque, void *item) {
  int64_t length = deque_length(deque);
  if (UNLIKELY(length >= deque->capacity))
    deque_grow(deque);
  int64_t bottom = deque_bottom(deque);
  struct deque_ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  atomic_store_explicit(&ring->slots[bottom & ring->mask], item, memory_order_relaxed);
  // Pairs with deque_peek.
  atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
  return length == 0;
}

// The newest item, if it was pushed since deque_bottom returned `floor`.
static inline void *deque_pop(struct deque *deque, int64_t floor) {
  int64_t last = deque_bottom(deque) - 1;
  if (last < floor || last < atomic_load_explicit(&deque->top, memory_order_relaxed))
    return NULL;
  atomic_store_explicit(&deque->bottom, last, memory_order_seq_cst);
  int64_t top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
  struct deque_ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  void *item = atomic_load_explicit(&ring->slots[last & ring->mask], memory_order_relaxed);
  if (top < last)
    return item;
  if (top > last || !atomic_compare_exchange_strong_explicit(
                        &deque->top, &top, top + 1, memory_order_seq_cst, memory_order_relaxed))
    item = NULL;
  atomic_store_explicit(&deque->bottom, last + 1, memory_order_release);
  return item;
}

// The oldest item, or NULL. Until it is claimed, others may take, finish and reuse it.
static inline void *deque_peek(const struct deque *deque, int64_t *position) {
  *position = atomic_load_explicit(&deque->top, memory_order_seq_cst);
  if (*position >= atomic_load_explicit(&deque->bottom, memory_order_seq_cst))
    return NULL;
  // Pairs with deque_grow.
  struct deque_ring *ring = atomic_load_explicit(&deque->ring, memory_order_acquire);
  return atomic_load_explicit(&ring->slots[*position & ring->mask], memory_order_relaxed);
}

static inline bool deque_claim(struct deque *deque, int64_t position) {
  return atomic_compare_exchange_strong_explicit(&deque->top, &position, position + 1,
                                                 memory_order_seq_cst, memory_order_relaxed);
}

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
// From a deque longer than DEQUE_BATCH, one claim may take up to that many items. The owner might
// pop its way down to those after the peek. It cannot get there without passing the item that is
// DEQUE_BATCH from the top, and there it sets the low bit of `top`, which makes the claim fail.
// While that bit is set a claim takes one item, and clears it.
//
// A thief may still be reading a ring that the owner has outgrown, so rings are never freed.
#pragma once

#include "base/compiler.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DEQUE_BATCH = 32 };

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
  OWN_LINE _Atomic int64_t top; // twice the position, plus DEQUE_NO_BATCH
};
enum { DEQUE_NO_BATCH = 1 };

// What a thief saw of a deque.
struct deque_view {
  int64_t top;
  int64_t length;
  const struct deque_ring *ring;
};

void deque_grow(struct deque *deque, int64_t least_capacity);
// For the owner: gives the pages of the rings back to the system, if the deque is empty.
void deque_trim(struct deque *deque);

// For the owner: where the next item will go.
static inline int64_t deque_bottom(const struct deque *deque) {
  return atomic_load_explicit(&deque->bottom, memory_order_relaxed);
}

// For the owner it is never less than the true length, and for others an estimate.
static inline int64_t deque_length(const struct deque *deque) {
  // Pairs with deque_claim: a slot is reused only after its thief has read it.
  return deque_bottom(deque) - (atomic_load_explicit(&deque->top, memory_order_acquire) >> 1);
}

// The owner pushes in three steps, so that several items can appear at once. The first returns the
// deque's length.
static inline int64_t deque_make_room(struct deque *deque, int64_t count) {
  int64_t length = deque_length(deque);
  if (UNLIKELY(length + count > deque->capacity))
    deque_grow(deque, length + count);
  return length;
}

static inline void deque_put(struct deque *deque, int64_t index, void *item) {
  struct deque_ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  atomic_store_explicit(&ring->slots[(deque_bottom(deque) + index) & ring->mask], item,
                        memory_order_relaxed);
}

static inline void deque_publish(struct deque *deque, int64_t count) {
  // Pairs with deque_peek.
  atomic_store_explicit(&deque->bottom, deque_bottom(deque) + count, memory_order_release);
}

// Returns whether the deque was empty.
static inline bool deque_push(struct deque *deque, void *item) {
  int64_t length = deque_make_room(deque, 1);
  deque_put(deque, 0, item);
  deque_publish(deque, 1);
  return length == 0;
}

// Takes the `count` oldest items, unless `top` has changed since it was read.
static inline bool deque_claim(struct deque *deque, int64_t top, int count) {
  assert(count >= 1 && count <= DEQUE_BATCH);
  return atomic_compare_exchange_strong_explicit(&deque->top, &top, ((top >> 1) + count) << 1,
                                                 memory_order_seq_cst, memory_order_relaxed);
}

// The newest item, if it was pushed since deque_bottom returned `floor`.
static inline void *deque_pop(struct deque *deque, int64_t floor) {
  int64_t last = deque_bottom(deque) - 1;
  if (last < floor || last < atomic_load_explicit(&deque->top, memory_order_relaxed) >> 1)
    return NULL;
  atomic_store_explicit(&deque->bottom, last, memory_order_seq_cst);
  int64_t top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
  struct deque_ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  void *item = atomic_load_explicit(&ring->slots[last & ring->mask], memory_order_relaxed);
  int64_t older = last - (top >> 1);
  if (UNLIKELY(older == DEQUE_BATCH))
    atomic_fetch_or_explicit(&deque->top, DEQUE_NO_BATCH, memory_order_seq_cst);
  if (older > 0)
    return item;
  if (older < 0 || !deque_claim(deque, top, 1))
    item = NULL;
  atomic_store_explicit(&deque->bottom, last + 1, memory_order_release);
  return item;
}

// The deque is empty if the length is not positive.
static inline struct deque_view deque_peek(const struct deque *deque) {
  int64_t top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
  int64_t length = atomic_load_explicit(&deque->bottom, memory_order_seq_cst) - (top >> 1);
  // Pairs with deque_grow.
  return (struct deque_view){top, length, atomic_load_explicit(&deque->ring, memory_order_acquire)};
}

// How many items one claim may take.
static inline int deque_claimable(struct deque_view view) {
  return view.length > DEQUE_BATCH && !(view.top & DEQUE_NO_BATCH) ? DEQUE_BATCH : view.length > 0;
}

// Counted from the oldest. Until it is claimed, others may take, finish and reuse it, and it may be
// NULL.
static inline void *deque_item(struct deque_view view, int index) {
  assert(index < deque_claimable(view));
  return atomic_load_explicit(&view.ring->slots[((view.top >> 1) + index) & view.ring->mask],
                              memory_order_relaxed);
}

#include "base/deque.h"

#include "base/heap.h"
#include "os/pages.h"

enum { FIRST_CAPACITY = 64 };

void deque_grow(struct deque *deque, int64_t least_capacity) {
  struct deque_ring *old = atomic_load_explicit(&deque->ring, memory_order_relaxed);
  while (deque->capacity < least_capacity)
    deque->capacity = MAX(2 * deque->capacity, FIRST_CAPACITY);
  struct deque_ring *ring =
      heap_allocate_zeroed(sizeof *ring + deque->capacity * sizeof ring->slots[0], 1);
  ring->outgrown = old;
  ring->mask = deque->capacity - 1;
  int64_t bottom = deque_bottom(deque);
  for (int64_t i = bottom - deque_length(deque); old && i < bottom; i++) {
    void *item = atomic_load_explicit(&old->slots[i & old->mask], memory_order_relaxed);
    atomic_store_explicit(&ring->slots[i & ring->mask], item, memory_order_relaxed);
  }
  // Pairs with deque_peek.
  atomic_store_explicit(&deque->ring, ring, memory_order_release);
}

// A thief that is still reading finds NULL, which is the right answer for an empty deque.
void deque_trim(struct deque *deque) {
  if (deque_length(deque) > 0)
    return;
  for (struct deque_ring *ring = atomic_load_explicit(&deque->ring, memory_order_relaxed); ring;
       ring = ring->outgrown)
    pages_discard((void *)ring->slots, (ring->mask + 1) * sizeof ring->slots[0]);
}

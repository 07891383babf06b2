#include "base/list.h"

#include <stdatomic.h>
#include <string.h>

// As many as a construct has lists, each enough for a deep copy of about 50,000 parts.
enum { KEPT_COUNT = 6, SMALLEST_KEPT = 32 * KIB, LARGEST_KEPT = 8 * MIB };

// Each starts with its size.
static _Atomic(size_t *) kept[KEPT_COUNT];

// Arrays come back in the order in which they went, so each tends to serve the same list again.
static void *take_kept(size_t *size) {
  for (_Atomic(size_t *) *slot = kept; slot < kept + KEPT_COUNT; slot++) {
    // Pairs with the release in scratch_give.
    size_t *array = atomic_exchange_explicit(slot, NULL, memory_order_acquire);
    if (array && *array >= *size) {
      *size = *array;
      return array;
    }
    free(array);
  }
  return NULL;
}

void *scratch_take(size_t *size) {
  return (*size >= SMALLEST_KEPT ? take_kept(size) : NULL) ?: host_allocate(*size);
}

void scratch_give(void *array, size_t size) {
  if (size >= SMALLEST_KEPT && size <= LARGEST_KEPT) {
    *(size_t *)array = size;
    for (_Atomic(size_t *) *slot = kept; slot < kept + KEPT_COUNT; slot++) {
      size_t *none = NULL;
      if (atomic_compare_exchange_strong_explicit(slot, &none, array, memory_order_release,
                                                  memory_order_relaxed))
        return;
    }
  }
  free(array);
}

void *small_list_grow(void *items, const void *usual, size_t *capacity, size_t size) {
  size_t bytes = *capacity * size, new_bytes = 2 * bytes;
  if (items != usual && bytes >= LARGEST_KEPT)
    return host_grow(items, capacity, size);
  void *grown = memcpy(scratch_take(&new_bytes), items, bytes);
  *capacity = new_bytes / size;
  if (items != usual)
    free(items);
  return grown;
}

// OpenMP's allocators. All of them draw on the device heap; of the traits, those that make a
// difference there are alignment, pool_size and fallback.
#include <omp.h>

#include "base/fault.h"
#include "base/heap.h"
#include "team/record.h"

// A handle above the predefined ones is the address of one of these.
enum { LAST_PREDEFINED_ALLOCATOR = 1024 };

struct allocator {
  size_t alignment;
  size_t pool_size, pool_used;
  omp_uintptr_t fallback;
  omp_allocator_handle_t fallback_allocator;
};

// Lies just before the memory that the program gets.
struct allocation {
  void *block;
  size_t size;
  omp_allocator_handle_t requested, provider;
};

INLINE struct allocator *allocator_of(omp_allocator_handle_t handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is a handle
  return handle > LAST_PREDEFINED_ALLOCATOR ? (struct allocator *)handle : NULL;
}

INLINE struct allocation *allocation_of(void *memory) { return (struct allocation *)memory - 1; }

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t memspace, int ntraits,
                                          const omp_alloctrait_t traits[]) {
  struct allocator made = {1, SIZE_MAX, 0, omp_atv_default_mem_fb, omp_null_allocator};
  for (const omp_alloctrait_t *trait = traits; trait < traits + ntraits; trait++) {
    if (trait->value == omp_atv_default)
      continue;
    if (trait->key == omp_atk_alignment)
      made.alignment = trait->value;
    else if (trait->key == omp_atk_pool_size)
      made.pool_size = trait->value;
    else if (trait->key == omp_atk_fallback)
      made.fallback = trait->value;
    else if (trait->key == omp_atk_fb_data)
      made.fallback_allocator = trait->value;
  }
  if (__builtin_popcountl(made.alignment) != 1)
    return omp_null_allocator;
  struct allocator *allocator = tomte_heap_require(sizeof made);
  *allocator = made;
  return (omp_allocator_handle_t)(uintptr_t)allocator;
}

void omp_destroy_allocator(omp_allocator_handle_t allocator) {
  tomte_heap_free(allocator_of(allocator));
}

ALWAYS_INLINE void omp_set_default_allocator(omp_allocator_handle_t allocator) {
  task_state_to_change()->icvs.allocator = allocator;
}

ALWAYS_INLINE omp_allocator_handle_t omp_get_default_allocator(void) {
  omp_allocator_handle_t allocator = task_state().icvs.allocator;
  return allocator ? allocator : omp_default_mem_alloc;
}

static void give_back_to_pool(struct allocator *allocator, size_t size) {
  if (allocator)
    relaxed_add(&allocator->pool_used, -size, IN_DEVICE);
}

static void *try_allocate(omp_allocator_handle_t handle, size_t alignment, size_t size) {
  struct allocator *allocator = allocator_of(handle);
  size_t offset = MAX(alignment, sizeof(struct allocation));
  if (size > SIZE_MAX / 2 || offset > SIZE_MAX / 2)
    return NULL;
  bool fits = !allocator ||
              relaxed_add(&allocator->pool_used, size, IN_DEVICE) + size <= allocator->pool_size;
  char *block = fits ? tomte_heap_allocate(offset + size, alignment) : NULL;
  if (!block) {
    give_back_to_pool(allocator, size);
    return NULL;
  }
  *allocation_of(block + offset) = (struct allocation){block, size, handle, handle};
  return block + offset;
}

static NOINLINE void *allocate(omp_allocator_handle_t requested, size_t alignment, size_t size) {
  for (omp_allocator_handle_t handle = requested; size > 0;) {
    struct allocator *allocator = allocator_of(handle);
    if (allocator)
      alignment = MAX(alignment, allocator->alignment);
    void *memory = try_allocate(handle, alignment, size);
    if (memory)
      allocation_of(memory)->requested = requested;
    if (memory || !allocator || allocator->fallback == omp_atv_null_fb)
      return memory;
    if (allocator->fallback == omp_atv_abort_fb)
      fail_with_number("an allocator whose fallback is abort_fb has no room for %u bytes", size);
    handle = allocator->fallback == omp_atv_allocator_fb ? allocator->fallback_allocator
                                                         : omp_default_mem_alloc;
  }
  return NULL;
}

ALWAYS_INLINE void *omp_aligned_alloc(size_t alignment, size_t size,
                                      omp_allocator_handle_t allocator) {
  return allocate(allocator ? allocator : omp_get_default_allocator(), alignment, size);
}

ALWAYS_INLINE void *omp_alloc(size_t size, omp_allocator_handle_t allocator) {
  return omp_aligned_alloc(1, size, allocator);
}

ALWAYS_INLINE void *omp_aligned_calloc(size_t alignment, size_t nmemb, size_t size,
                                       omp_allocator_handle_t allocator) {
  size_t total;
  if (__builtin_mul_overflow(nmemb, size, &total))
    total = SIZE_MAX;
  void *memory = omp_aligned_alloc(alignment, total, allocator);
  return memory ? __builtin_memset(memory, 0, total) : NULL;
}

ALWAYS_INLINE void *omp_calloc(size_t nmemb, size_t size, omp_allocator_handle_t allocator) {
  return omp_aligned_calloc(1, nmemb, size, allocator);
}

void omp_free(void *ptr, omp_allocator_handle_t allocator) {
  if (!ptr)
    return;
  give_back_to_pool(allocator_of(allocation_of(ptr)->provider), allocation_of(ptr)->size);
  tomte_heap_free(allocation_of(ptr)->block);
}

ALWAYS_INLINE void *omp_realloc(void *ptr, size_t size, omp_allocator_handle_t allocator,
                                omp_allocator_handle_t free_allocator) {
  void *memory = omp_alloc(size, ptr && !allocator ? allocation_of(ptr)->requested : allocator);
  if (memory && ptr)
    __builtin_memcpy(memory, ptr, MIN(size, allocation_of(ptr)->size));
  if (memory || size == 0)
    omp_free(ptr, free_allocator);
  return memory;
}

// For the allocate directive and clause, whose compiled code does not look for NULL.
ALWAYS_INLINE void *__kmpc_aligned_alloc(int32_t level, size_t alignment, size_t size,
                                         omp_allocator_handle_t allocator) {
  void *memory = omp_aligned_alloc(alignment, size, allocator);
  if (!memory && size > 0)
    fail_with_number("an allocator has no room for a variable of %u bytes", size);
  return memory;
}

ALWAYS_INLINE void *__kmpc_alloc(int32_t level, size_t size, omp_allocator_handle_t allocator) {
  return __kmpc_aligned_alloc(level, 1, size, allocator);
}

void __kmpc_free(int32_t level, void *memory, omp_allocator_handle_t allocator) {
  omp_free(memory, allocator);
}

omp_allocator_handle_t __kmpc_init_allocator(int32_t level, omp_memspace_handle_t memspace,
                                             int32_t count, const omp_alloctrait_t traits[]) {
  return omp_init_allocator(memspace, count, traits);
}

void __kmpc_destroy_allocator(int32_t level, omp_allocator_handle_t allocator) {
  omp_destroy_allocator(allocator);
}

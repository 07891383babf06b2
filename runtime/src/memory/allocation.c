// A block in the host's memory follows its record. Memory from libomptarget may be out of the
// host's reach, so its records are in a map, which other blocks look at only while it has any.
#include "memory/allocation.h"

#include "base/heap.h"
#include "base/message.h"
#include "memory/address_map.h"
#include "memory/allocator.h"
#include "os/offload_library.h"
#include "tomte_checker.h"

#include <assert.h>
#include <string.h>

enum { MALLOC_ALIGNMENT = _Alignof(max_align_t) };

struct block {
  void *start;  // of the memory underneath, which also holds the padding and this record
  size_t bytes; // that the program asked for
  omp_allocator_handle_t allocator;
  int32_t device;
  uint8_t kind;           // enum memory_kind
  uint8_t alignment_bits; // the logarithm of the alignment
  bool is_mapped;         // from pages_map
  bool is_pooled;         // only such a block needs its allocator in order to be freed
};
_Static_assert(sizeof(struct block) % MALLOC_ALIGNMENT == 0, "keeps what follows aligned");

struct target_block {
  void *memory;
  struct block block;
};

static struct address_map target_blocks;

// This is what a block costs its pool, as in libomp and libgomp.
static size_t bytes_underneath(const struct block *block) {
  return sizeof *block + ((size_t)1 << block->alignment_bits) - MALLOC_ALIGNMENT + block->bytes;
}

static void *aligned_within(const struct block *block) {
  char *first = (char *)block->start + sizeof *block;
  return first + (-(uintptr_t)first & (((size_t)1 << block->alignment_bits) - 1));
}

ALWAYS_INLINE void *put_record(struct block block) {
  if (!block.start)
    return NULL;
  struct block *after_record = aligned_within(&block);
  after_record[-1] = block;
  return after_record;
}

ALWAYS_INLINE void *obtain_from_heap(struct block block, bool zeroed) {
  block.start = zeroed ? calloc(1, bytes_underneath(&block)) : malloc(bytes_underneath(&block));
  return put_record(block);
}

static void *obtain_on_host(const struct allocator *allocator, struct block block, bool zeroed) {
  size_t bytes = bytes_underneath(&block);
  block.kind = MEMORY_ORDINARY;
  block.is_mapped =
      allocator->pinned || (allocator->layout != PAGES_ANYWHERE && bytes >= pages_size());
  if (!block.is_mapped)
    return obtain_from_heap(block, zeroed);
  block.start = pages_map(bytes, allocator->layout, allocator->pinned);
  return put_record(block);
}

static __typeof__(omp_target_alloc) *target_allocate_routine(enum memory_kind kind) {
  if (kind == MEMORY_TARGET_HOST)
    return OFFLOAD_ROUTINE(llvm_omp_target_alloc_host);
  return kind == MEMORY_TARGET_SHARED ? OFFLOAD_ROUTINE(llvm_omp_target_alloc_shared)
                                      : OFFLOAD_ROUTINE(llvm_omp_target_alloc_device);
}

static __typeof__(omp_target_free) *target_free_routine(enum memory_kind kind) {
  if (kind == MEMORY_TARGET_HOST)
    return OFFLOAD_ROUTINE(llvm_omp_target_free_host);
  return kind == MEMORY_TARGET_SHARED ? OFFLOAD_ROUTINE(llvm_omp_target_free_shared)
                                      : OFFLOAD_ROUTINE(llvm_omp_target_free_device);
}

static void *obtain_from_target(struct block block, bool zeroed) {
  block.start = target_allocate_routine(block.kind)(bytes_underneath(&block), block.device);
  if (!block.start)
    return NULL;
  struct target_block record = {aligned_within(&block), block};
  address_map_put(&target_blocks, &record, sizeof record);
  if (zeroed && block.kind == MEMORY_TARGET_DEVICE)
    OFFLOAD_ROUTINE(omp_target_memset)(record.memory, 0, block.bytes, block.device);
  else if (zeroed)
    memset(record.memory, 0, block.bytes);
  return record.memory;
}

// Counts `bytes` against the pool, as if `soon_free` had been returned to it already.
static bool reserve(struct allocator *allocator, size_t bytes, size_t soon_free) {
  size_t used = atomic_load_explicit(&allocator->used_bytes, memory_order_relaxed);
  do {
    size_t lasting = used - soon_free;
    if (lasting > allocator->pool_bytes || bytes > allocator->pool_bytes - lasting)
      return false;
  } while (!atomic_compare_exchange_weak_explicit(&allocator->used_bytes, &used, used + bytes,
                                                  memory_order_relaxed, memory_order_relaxed));
  return true;
}

static void unreserve(struct allocator *allocator, size_t bytes) {
  atomic_fetch_sub_explicit(&allocator->used_bytes, bytes, memory_order_relaxed);
}

ALWAYS_INLINE struct block block_for(const struct allocation_request *request) {
  assert((request->alignment & (request->alignment - 1)) == 0);
  size_t alignment = MAX(request->alignment, (size_t)MALLOC_ALIGNMENT);
  return (struct block){.bytes = request->bytes,
                        .allocator = request->allocator,
                        .alignment_bits = __builtin_ctzl(alignment)};
}

// `replaced` is the block that omp_realloc is about to free, or NULL.
static void *try_allocator(struct allocator *allocator, const struct allocation_request *request,
                           int device, const struct block *replaced) {
  if (request->bytes > PTRDIFF_MAX || request->alignment > PTRDIFF_MAX)
    return NULL;
  struct block block = block_for(request);
  block.device = device;
  block.kind = allocator->kind;
  block.is_pooled = allocator->pool_bytes != 0;
  size_t soon_free =
      replaced && replaced->allocator == block.allocator ? bytes_underneath(replaced) : 0;
  if (block.is_pooled && !reserve(allocator, bytes_underneath(&block), soon_free))
    return NULL;
  // With no libomptarget, the host is the only device.
  void *memory = block.kind != MEMORY_ORDINARY && target_allocate_routine(block.kind)
                     ? obtain_from_target(block, request->zeroed)
                     : obtain_on_host(allocator, block, request->zeroed);
  if (!memory && block.is_pooled)
    unreserve(allocator, bytes_underneath(&block));
  return memory;
}

static _Noreturn void fail(const struct allocation_request *request, const char *reason) {
  message_fatal(NULL, "cannot allocate %zu bytes from allocator %#zx, %s", request->bytes,
                (size_t)request->allocator, reason);
}

static NOINLINE void *create(const struct icvs *icvs, struct allocation_request *request,
                             const struct block *replaced) {
  if (request->bytes == 0)
    return NULL;
  if (request->alignment & (request->alignment - 1)) {
    message_warn(NULL, "cannot allocate with alignment %zu, which is not a power of two",
                 request->alignment);
    return NULL;
  }
  omp_allocator_handle_t asked = request->allocator;
  for (struct allocator *allocator; (allocator = allocator_of_handle(request->allocator));) {
    request->alignment = MAX(request->alignment, allocator->alignment);
    void *memory = try_allocator(allocator, request, icvs->default_device, replaced);
    TELL_CHECKER(allocated, memory, request->bytes, asked, request->allocator);
    if (memory || allocator->fallback == FALLBACK_NULL)
      return memory;
    if (allocator->fallback == FALLBACK_ABORT)
      fail(request, "whose fallback is abort_fb");
    request->allocator = allocator->fallback == FALLBACK_ALLOCATOR ? allocator->fallback_allocator
                                                                   : omp_default_mem_alloc;
  }
  return NULL;
}

// Most requests have no traits to heed, and no `tomte check` to tell.
ALWAYS_INLINE bool is_just_malloc(const struct allocation_request *request) {
  return allocator_is_plain(request->allocator) && request->bytes - 1 < PTRDIFF_MAX &&
         !(request->alignment & (request->alignment - 1)) && request->alignment <= PTRDIFF_MAX &&
         !tomte_link_checker;
}

void *allocation_create(const struct icvs *icvs, struct allocation_request *request) {
  if (request->allocator == omp_null_allocator)
    request->allocator = icvs->default_allocator;
  return LIKELY(is_just_malloc(request)) ? obtain_from_heap(block_for(request), request->zeroed)
                                         : create(icvs, request, NULL);
}

void *allocation_create_or_fail(const struct icvs *icvs, struct allocation_request *request) {
  void *memory = allocation_create(icvs, request);
  if (!memory && request->bytes > 0)
    fail(request, "for a variable of an allocate directive or clause");
  return memory;
}

static struct block record_of(void *memory, __typeof__(address_map_get) *look_up) {
  struct target_block record = {.memory = memory};
  return look_up(&target_blocks, &record, sizeof record) ? record.block
                                                         : ((struct block *)memory)[-1];
}

ALWAYS_INLINE bool came_from_heap(const struct block *block) {
  return block->kind == MEMORY_ORDINARY && !block->is_mapped && !block->is_pooled;
}

static NOINLINE void free_any(void *memory) {
  TELL_CHECKER(freeing, memory);
  struct block block = record_of(memory, address_map_take);
  if (block.kind != MEMORY_ORDINARY)
    target_free_routine(block.kind)(block.start, block.device);
  else if (block.is_mapped)
    pages_unmap(block.start, bytes_underneath(&block));
  else
    free(block.start);
  if (block.is_pooled)
    unreserve(allocator_of_handle(block.allocator), bytes_underneath(&block));
}

void allocation_free(void *memory) {
  if (!memory)
    return;
  const struct block *block = (struct block *)memory - 1;
  if (LIKELY(address_map_is_empty(&target_blocks) && !tomte_link_checker && came_from_heap(block)))
    free(block->start);
  else
    free_any(memory);
}

static int device_holding(const struct block *block) {
  return block->kind == MEMORY_TARGET_DEVICE ? block->device : omp_initial_device;
}

static void copy_contents(void *to, const void *from, const struct block *from_block) {
  struct block to_block = record_of(to, address_map_get);
  size_t bytes = MIN(to_block.bytes, from_block->bytes);
  if (to_block.kind == MEMORY_TARGET_DEVICE || from_block->kind == MEMORY_TARGET_DEVICE)
    OFFLOAD_ROUTINE(omp_target_memcpy)(to, from, bytes, 0, 0, device_holding(&to_block),
                                       device_holding(from_block));
  else
    memcpy(to, from, bytes);
}

void *allocation_resize(const struct icvs *icvs, void *memory, size_t bytes,
                        omp_allocator_handle_t allocator) {
  struct allocation_request request = {.allocator = allocator, .bytes = bytes};
  if (!memory)
    return allocation_create(icvs, &request);
  struct block old = record_of(memory, address_map_get);
  if (allocator == omp_null_allocator)
    request.allocator = old.allocator;
  // realloc often need not copy, and moves a large block's pages rather than its bytes.
  if (is_just_malloc(&request) && came_from_heap(&old) && memory == (struct block *)old.start + 1) {
    struct block block = block_for(&request);
    block.start = realloc(old.start, bytes_underneath(&block));
    return put_record(block);
  }
  void *moved = create(icvs, &request, &old);
  if (moved)
    copy_contents(moved, memory, &old);
  if (moved || bytes == 0)
    allocation_free(memory);
  return moved;
}

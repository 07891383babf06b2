// A lock-free next-fit allocator over a bitmap with one bit for each granule.
//
// A thread picks a run of granules by advancing the cursor, and claims it by setting its bits one
// word at a time. If a bit was already set, it clears just the bits that it set and tries the next
// free run; after one lap it gives up. Freeing clears the bits, so neighbours merge by themselves.
// Each set bit has exactly one owner: the thread whose fetch-or changed it. A claim that is about
// to be undone can make another thread skip a free run, which matters only in a nearly full heap.
// The fence before the bits are cleared pairs with the fence after they are claimed.
#include "base/heap.h"

#include "base/environment.h"
#include "base/fault.h"
#include "gpu/gpu.h"

enum { GRANULE = 32, WORD_BITS = 64, CURSOR_SIZE = 128 };

// Lies just before the memory that the caller gets.
struct block_header {
  uint64_t first_granule;
  uint64_t end_granule;
};
_Static_assert(sizeof(struct block_header) == HEAP_ALIGNMENT, "keeps the memory aligned");

struct heap {
  uint64_t *cursor;
  uint64_t *bitmap;
  char *granules;
  uint64_t granule_count;
};

// The host's block holds the cursor, the bitmap and the granules, in that order.
INLINE struct heap heap_layout(void) {
  char *start = tomte_environment.heap;
  uint64_t size = tomte_environment.heap_size;
  uint64_t overhead = __builtin_align_down(device_heap_control_size(size), GRANULE);
  return (struct heap){.cursor = (uint64_t *)start,
                       .bitmap = (uint64_t *)(start + CURSOR_SIZE),
                       .granules = start + overhead,
                       .granule_count = size > overhead ? (size - overhead) / GRANULE : 0};
}

INLINE uint64_t next_word_start(uint64_t granule) { return (granule | (WORD_BITS - 1)) + 1; }

// The bits of [first, end) that lie in first's word.
INLINE uint64_t bits_in_word(uint64_t first, uint64_t end) {
  return gpu_first_lanes((uint32_t)MIN(end - first, (uint64_t)WORD_BITS)) << first % WORD_BITS;
}

INLINE void release_granules(uint64_t *bitmap, uint64_t first, uint64_t end) {
#pragma nounroll
  for (; first < end; first = next_word_start(first))
    relaxed_and(&bitmap[first / WORD_BITS], ~bits_in_word(first, end), IN_DEVICE);
}

// Returns first if [first, end) is now ours, or else the next granule worth trying.
INLINE uint64_t claim_granules(uint64_t *bitmap, uint64_t first, uint64_t end) {
  for (uint64_t at = first; at < end; at = next_word_start(at)) {
    uint64_t *word = &bitmap[at / WORD_BITS];
    uint64_t wanted = bits_in_word(at, end);
    uint64_t before = relaxed_or(word, wanted, IN_DEVICE);
    if ((before & wanted) == 0)
      continue;
    if (wanted & ~before)
      relaxed_and(word, ~(wanted & ~before), IN_DEVICE);
    release_granules(bitmap, first, at);
    uint32_t last_taken = WORD_BITS - 1 - __builtin_clzl(before & wanted);
    uint64_t free_above = ~before >> last_taken;
    return free_above ? at - at % WORD_BITS + last_taken + __builtin_ctzl(free_above)
                      : next_word_start(at);
  }
  return first;
}

INLINE bool find_granules(struct heap heap, uint64_t count, uint64_t *first) {
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the caller has seen that the block can fit
  uint64_t at = relaxed_add(heap.cursor, count, IN_DEVICE) % heap.granule_count;
  for (uint64_t skipped = 0; skipped < heap.granule_count;) {
    uint64_t next =
        at + count <= heap.granule_count ? claim_granules(heap.bitmap, at, at + count) : UINT64_MAX;
    if (next == at) {
      // Those who come next need not search the same stretch.
      if (skipped)
        relaxed_store(heap.cursor, at + count, IN_DEVICE);
      *first = at;
      return true;
    }
    skipped += MIN(next, heap.granule_count) - at;
    at = next < heap.granule_count ? next : 0;
  }
  return false;
}

NOINLINE void *tomte_heap_allocate(size_t size, size_t alignment) {
  struct heap heap = heap_layout();
  uint64_t capacity = heap.granule_count * GRANULE;
  alignment = MAX(alignment, (size_t)HEAP_ALIGNMENT);
  if (alignment > capacity || size > capacity - alignment)
    return NULL;
  uint64_t count = (alignment + size + GRANULE - 1) / GRANULE;
  uint64_t first;
  if (!find_granules(heap, count, &first))
    return NULL;
  gpu_fence_device();
  char *memory = __builtin_align_up(heap.granules + first * GRANULE + HEAP_ALIGNMENT, alignment);
  ((struct block_header *)memory)[-1] = (struct block_header){first, first + count};
  return memory;
}

NOINLINE void *tomte_heap_require(size_t size) {
  void *memory = tomte_heap_allocate(size, HEAP_ALIGNMENT);
  if (!memory)
    fail_with_number("the device heap has no room for %u bytes; raise LIBOMPTARGET_HEAP_SIZE",
                     size);
  return memory;
}

NOINLINE void *tomte_heap_require_zeroed(size_t size) {
  uint64_t *words = tomte_heap_require(size);
  // memset would go byte by byte. Blocks end on a granule, so the last word is ours.
  for (size_t i = 0; i * sizeof *words < size; i++)
    __builtin_nontemporal_store(0, &words[i]);
  return words;
}

NOINLINE void tomte_heap_free(void *memory) {
  if (!memory)
    return;
  struct block_header header = ((struct block_header *)memory)[-1];
  gpu_fence_device();
  release_granules(heap_layout().bitmap, header.first_granule, header.end_granule);
}

size_t tomte_heap_usable_size(const void *memory) {
  uint64_t end = ((const struct block_header *)memory)[-1].end_granule;
  return heap_layout().granules + end * GRANULE - (const char *)memory;
}

#include "base/heap.h"

#include "base/message.h"
#include "base/race.h"
#include "os/keep_errno.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// One thread may allocate and another free, in an order that a race detector cannot see.
static void *checked(void *memory, size_t bytes) {
  race_look_again();
  if (!memory)
    message_fatal(NULL, "out of memory: the runtime could not allocate %zu bytes", bytes);
  return memory;
}

static void *allocate(size_t bytes, size_t alignment) {
  return alignment <= _Alignof(max_align_t)
             ? malloc(bytes ? bytes : 1)
             : aligned_alloc(alignment, round_up(bytes ? bytes : 1, alignment));
}

void *heap_allocate(size_t bytes, size_t alignment) {
  KEEP_ERRNO;
  race_look_away();
  return checked(allocate(bytes, alignment), bytes);
}

void *heap_allocate_zeroed(size_t bytes, size_t alignment) {
  KEEP_ERRNO;
  race_look_away();
  if (alignment <= _Alignof(max_align_t))
    return checked(calloc(1, bytes ? bytes : 1), bytes);
  void *memory = allocate(bytes, alignment);
  return checked(memory ? memset(memory, 0, bytes) : NULL, bytes);
}

void *heap_resize(void *memory, size_t bytes) {
  KEEP_ERRNO;
  race_look_away();
  return checked(realloc(memory, bytes), bytes);
}

enum { CHUNK_BYTES = 256 << 10 };

struct chunk {
  _Atomic size_t used;
};

// LeakSanitizer looks for pointers in mapped memory only where it is told to.
__attribute__((weak)) void __lsan_register_root_region(const void *start, size_t bytes);

static void *map(size_t bytes) {
  KEEP_ERRNO;
  race_look_away();
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  checked(memory == MAP_FAILED ? NULL : memory, bytes);
  if (__lsan_register_root_region)
    __lsan_register_root_region(memory, bytes);
  return memory;
}

// Of two threads that both replace a full chunk, each uses the start of its own. Untouched pages
// cost no memory.
void *heap_allocate_permanent(size_t bytes) {
  static struct chunk *_Atomic newest;
  bytes = round_up(bytes, 2 * CACHE_LINE);
  if (bytes > CHUNK_BYTES / 4)
    return map(bytes);
  struct chunk *chunk = atomic_load_explicit(&newest, memory_order_acquire);
  size_t start = chunk ? atomic_fetch_add_explicit(&chunk->used, bytes, memory_order_relaxed) : 0;
  if (!chunk || start + bytes > CHUNK_BYTES) {
    chunk = map(CHUNK_BYTES);
    start = 2 * CACHE_LINE;
    atomic_init(&chunk->used, start + bytes);
    atomic_store_explicit(&newest, chunk, memory_order_release);
  }
  return (char *)chunk + start;
}

void heap_abandon(void *memory) {
  static struct abandoned {
    struct abandoned *earlier;
    void *memory;
  } *volatile newest; // volatile, since nothing reads the list
  struct abandoned *entry = memory ? malloc(sizeof *entry) : NULL;
  if (entry) {
    *entry = (struct abandoned){newest, memory};
    newest = entry;
  }
}

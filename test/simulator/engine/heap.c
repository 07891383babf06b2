// Stands in for malloc and mmap. As in glibc, a thread takes new blocks from a chunk of its own,
// and a freed block goes to the thread that frees it.
#include "heap.h"

#include "report.h"
#include "thread.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { CHUNK_BYTES = 256 << 10, GRAIN = 16, LARGEST_EXACT_CLASS = 2048 };

// Precedes each block.
struct header {
  size_t bytes;
  void *next_free;
};

void __libc_free(void *memory);

// mmap64 is the real mmap.
void *heap_reserve(void *address, size_t bytes) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
  void *pages = mmap64(address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (pages == MAP_FAILED)
    report_failure("cannot reserve %zu GiB of addresses: %m", bytes >> 30);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return pages;
}

static char *unused_pages;

void heap_start(void) { unused_pages = heap_reserve((void *)HEAP_START, HEAP_END - HEAP_START); }

void *heap_take_pages(size_t bytes) {
  if (bytes > HEAP_END - (uintptr_t)unused_pages)
    report_failure("the program has used up the simulated memory");
  void *pages = unused_pages;
  unused_pages += roundup(bytes, PAGE_BYTES);
  return pages;
}

void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (flags & MAP_ANONYMOUS && !(flags & MAP_FIXED))
    return heap_take_pages(bytes);
  return mmap64(address, bytes, protection, flags, file, offset);
}

void *mremap(void *address, size_t old_bytes, size_t bytes, int flags, ...) {
  if (flags != MREMAP_MAYMOVE)
    report_failure("mremap is simulated only with MREMAP_MAYMOVE");
  void *moved = memcpy(heap_take_pages(bytes), address, MIN(bytes, old_bytes));
  munmap(address, old_bytes);
  return moved;
}

int munmap(void *address, size_t bytes) { return madvise(address, bytes, MADV_DONTNEED); }

static struct header *header_of(void *block) { return (struct header *)block - 1; }

static bool is_ours(const void *block) {
  return (uintptr_t)block >= HEAP_START && (uintptr_t)block < HEAP_END;
}

static size_t round_to_class(size_t bytes) {
  return bytes <= LARGEST_EXACT_CLASS ? roundup(MAX(bytes, 1), GRAIN)
                                      : (size_t)2 << (63 - __builtin_clzl(bytes - 1));
}

static void **free_list(size_t bytes) {
  return &running->free_blocks[bytes <= LARGEST_EXACT_CLASS
                                   ? bytes / GRAIN
                                   : LARGEST_EXACT_CLASS / GRAIN + (size_t)__builtin_ctzl(bytes)];
}

void *aligned_alloc(size_t alignment, size_t bytes) {
  struct thread *self = running;
  self->now += COST_MALLOC;
  alignment = MAX(alignment, GRAIN);
  bytes = round_to_class(bytes);
  void **list = free_list(bytes);
  char *block = *list;
  if (block && (uintptr_t)block % alignment == 0) {
    *list = header_of(block)->next_free;
    return block;
  }
  size_t room = sizeof(struct header) + alignment + bytes;
  if (room > (size_t)(self->chunk_end - self->chunk)) {
    self->chunk = heap_take_pages(MAX(room, CHUNK_BYTES));
    self->chunk_end = self->chunk + MAX(room, CHUNK_BYTES);
  }
  block = (char *)roundup((uintptr_t)self->chunk + sizeof(struct header), alignment);
  self->chunk = block + bytes;
  header_of(block)->bytes = bytes;
  return block;
}

void free(void *block) {
  if (!is_ours(block)) {
    __libc_free(block); // from strdup and its like
    return;
  }
  running->now += COST_MALLOC;
  void **list = free_list(header_of(block)->bytes);
  header_of(block)->next_free = *list;
  *list = block;
}

void *malloc(size_t bytes) { return aligned_alloc(GRAIN, bytes); }

void *calloc(size_t count, size_t bytes) { return memset(malloc(count * bytes), 0, count * bytes); }

int posix_memalign(void **block, size_t alignment, size_t bytes) {
  *block = aligned_alloc(alignment, bytes);
  return 0;
}

void *realloc(void *block, size_t bytes) {
  size_t old_bytes = is_ours(block) ? header_of(block)->bytes : malloc_usable_size(block);
  void *moved = malloc(bytes);
  if (block)
    memcpy(moved, block, MIN(bytes, old_bytes));
  free(block);
  return moved;
}

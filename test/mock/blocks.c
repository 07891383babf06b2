#include "blocks.h"

#include "common.h"

#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GAP_BYTES = 16 << 20, PATTERN = 0xA5 };

static void *tree;
static struct block *alive;

static int compare_ranges(const void *left, const void *right) {
  const struct block *a = left;
  const struct block *b = right;
  return (b->start + b->size <= a->start) - (a->start + a->size <= b->start);
}

struct block *block_overlapping(const void *address, size_t size) {
  if ((uintptr_t)address > UINTPTR_MAX - size)
    return NULL;
  struct block **found = (struct block **)tfind(
      &(struct block){.start = (char *)address, .size = size}, &tree, compare_ranges);
  return found ? *found : NULL;
}

struct block *block_holding(const void *address, size_t size, const char *what) {
  struct block *block = block_at(address);
  REQUIRE(block, "%s, %p, is not memory that the runtime knows", what, address);
  REQUIRE(!block->is_freed, "%s, %p, has been freed", what, address);
  REQUIRE(size <= (size_t)(block->start + block->size - (const char *)address),
          "%s, %zu bytes at %p, passes the end of its allocation", what, size, address);
  return block;
}

struct block *blocks_alive(void) { return alive; }

struct block *block_adopt(uint32_t agents, void *start, size_t size) {
  struct block *block = new_record(sizeof *block);
  *block = (struct block){.start = start, .size = size, .agents = agents, .next = alive};
  REQUIRE(*(struct block **)tsearch(block, &tree, compare_ranges) == block, "blocks overlap");
  return alive = block;
}

// Nothing can touch the gaps around a block. The one before it is wide, since the base pointer of
// an array section lies there, and must not pass for a pointer into some other block.
struct block *block_map(uint32_t agents, size_t size) {
  char *gap = mmap(NULL, GAP_BYTES + size + getpagesize(), PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(gap != MAP_FAILED && mprotect(gap + GAP_BYTES, size, PROT_READ | PROT_WRITE) == 0,
          "cannot map %zu bytes", size);
  char *start = gap + GAP_BYTES;
  struct block *block = block_adopt(agents, start, size);
  block->is_mapped = block->is_hidden = true;
  return block;
}

void block_free(struct block *block) {
  REQUIRE(block->users == 0, "%p is freed while pending work uses it", (void *)block->start);
  if (block->is_mapped) {
    madvise(block->start, block->size, MADV_DONTNEED);
    mprotect(block->start, block->size, PROT_NONE);
  }
  block->is_freed = true;
  struct block **link = &alive;
  while (*link != block)
    link = &(*link)->next;
  *link = block->next;
}

void block_forget(struct block *block) {
  block_free(block);
  tdelete(block, &tree, compare_ranges);
}

// Only the start of a large block is filled or hidden: doing it to all would slow every kernel.
static size_t watched_size(const struct block *block) {
  enum { MOST_WATCHED = 2 << 20 };
  return block->size < MOST_WATCHED ? block->size : MOST_WATCHED;
}

void block_spoil(struct block *block) { memset(block->start, PATTERN, watched_size(block)); }

void block_reveal(struct block *block, bool revealed) {
  if (!block->is_hidden || block->is_protected == !revealed)
    return;
  REQUIRE(mprotect(block->start, watched_size(block),
                   revealed ? PROT_READ | PROT_WRITE : PROT_NONE) == 0,
          "cannot protect %p", (void *)block->start);
  block->is_protected = !revealed;
}

void blocks_reveal_all(uint32_t agents) {
  for (struct block *block = alive; block; block = block->next)
    if (block->agents & agents)
      block_reveal(block, true);
}

void blocks_hide_after_work(void) {
  enum { ALWAYS_UP_TO = 256, THEN_ONE_IN = 61 };
  static uint64_t pieces;
  pieces++;
  if (pieces <= ALWAYS_UP_TO || pieces % THEN_ONE_IN == 0)
    for (struct block *block = alive; block; block = block->next)
      block_reveal(block, false);
}

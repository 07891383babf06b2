// The arena is a mapping of an empty file, whose pages give SIGBUS under any protection. Ordinary
// memory is mapped over parts of it. So one mprotect opens or closes it, and the gaps stay gaps.
#include "check/arena.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  ALIGNMENT = 256,
  GAP_PAGES = 16,
  // Each takes two of the 65530 mappings that Linux gives a process.
  MOST_ALLOCATIONS = 16384,
  FILLER = 0xa5,
};
static const size_t arena_bytes = (size_t)256 << 30;
// Addresses are used again after this many bytes. More would make each mprotect slower.
static const size_t quarantine_bytes = (size_t)128 << 20;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *_Atomic arena;
static int empty_file;
static size_t page;
static struct extents live; // by address
static char *cursor;        // where the search for room goes on
static size_t live_bytes;   // with their gaps
static unsigned users;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

__attribute__((constructor)) static void survive_fork(void) {
  pthread_atfork(lock, unlock, unlock);
}

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static struct extent pages_of(struct extent allocation) {
  size_t lead = (uintptr_t)allocation.address % page;
  return (struct extent){allocation.address - lead, round_up(lead + allocation.size, page)};
}

static char *end_of(struct extent extent) { return extent.address + extent.size; }

static int protection(void) { return users ? PROT_READ | PROT_WRITE : PROT_NONE; }

// At the matching offset, so that the kernel joins it with its neighbours.
static void restore_gap(struct extent pages) {
  if (mmap(pages.address, pages.size, protection(), MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED,
           empty_file, pages.address - arena) == MAP_FAILED)
    madvise(pages.address, pages.size, MADV_DONTNEED); // unguarded, but at least not a leak
}

static bool create(void) {
  if (!page) {
    page = sysconf(_SC_PAGESIZE);
    empty_file = memfd_create("tomte-check", MFD_CLOEXEC);
    char *memory = mmap(NULL, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE, empty_file, 0);
    if (memory == MAP_FAILED)
      say("check: warning: the host device's memory will not be guarded: %s", strerror(errno));
    else
      arena = cursor = memory;
  }
  return arena != NULL;
}

static void protect(void) {
  if (!live.count)
    return;
  char *begin = pages_of(live.items[0]).address;
  if (mprotect(begin, end_of(pages_of(live.items[live.count - 1])) - begin, protection()) != 0)
    give_up("check: cannot protect the host device's memory: %s", strerror(errno));
}

static void add_users(int change) {
  bool was_open = users > 0;
  users += change;
  if (was_open != (users > 0))
    protect();
}

// The index of the first allocation at or after the address.
static size_t index_from(const char *address) {
  size_t low = 0;
  for (size_t high = live.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (live.items[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Moves the cursor to room for the pages with a gap on each side, and returns their index.
static size_t find_room(size_t bytes) {
  size_t gap = GAP_PAGES * page;
  if ((size_t)(cursor - arena) > quarantine_bytes + 2 * (live_bytes + bytes))
    cursor = arena;
  size_t index = index_from(cursor);
  while (index < live.count && pages_of(live.items[index]).address < cursor + bytes + 2 * gap)
    cursor = end_of(pages_of(live.items[index++]));
  cursor += gap;
  return index;
}

static void *place(size_t size) {
  size_t bytes = round_up(size, page);
  size_t index = find_room(bytes);
  if (cursor + bytes >= arena + arena_bytes) {
    cursor = arena;
    return NULL;
  }
  char *pages =
      mmap(cursor, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  if (pages == MAP_FAILED) {
    restore_gap((struct extent){cursor, bytes});
    return NULL;
  }
  cursor += bytes;
  live_bytes += bytes + GAP_PAGES * page;
  struct extent allocation = {cursor - round_up(size, ALIGNMENT), size};
  memset(pages, FILLER, allocation.address - pages);
  memset(end_of(allocation), FILLER, cursor - end_of(allocation));
  (void)APPEND(&live);
  memmove(&live.items[index + 1], &live.items[index], (live.count - 1 - index) * sizeof allocation);
  live.items[index] = allocation;
  if (!users)
    mprotect(pages, bytes, PROT_NONE);
  return allocation.address;
}

void *arena_allocate(size_t size) {
  lock();
  void *address = create() && size < arena_bytes / 2 && live.count < MOST_ALLOCATIONS
                      ? place(size ? size : 1)
                      : NULL;
  unlock();
  return address;
}

static const char *find_written(const char *begin, const char *end) {
  while (begin < end && (unsigned char)*begin == FILLER)
    begin++;
  return begin < end ? begin : NULL;
}

const void *arena_release(void *address) {
  lock();
  size_t index = index_from(address);
  struct extent allocation = live.items[index];
  struct extent pages = pages_of(allocation);
  if (!users)
    mprotect(pages.address, pages.size, PROT_READ);
  const char *written = find_written(end_of(allocation), end_of(pages));
  written = written ? written : find_written(pages.address, allocation.address);
  restore_gap(pages);
  memmove(&live.items[index], &live.items[index + 1], (--live.count - index) * sizeof allocation);
  live_bytes -= pages.size + GAP_PAGES * page;
  unlock();
  return written;
}

bool arena_contains(const void *address) {
  uintptr_t begin = (uintptr_t)arena;
  return begin && (uintptr_t)address - begin < arena_bytes;
}

void arena_open(void) {
  lock();
  add_users(1);
  unlock();
}

void arena_close(void) {
  lock();
  add_users(-1);
  unlock();
}

void arena_visit(void (*visit)(struct extent allocation, void *argument), void *argument) {
  lock();
  FOR_EACH(allocation, &live) { visit(*allocation, argument); }
  unlock();
}

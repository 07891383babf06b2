// Each core keeps every line that it has used until another core writes it. A read comes from the
// nearest holder, and a write waits for the farthest. The transfers of one line happen in turn,
// except that reads of a shared line overlap.
//
// A thread does not wait for a store until its next fence or read-modify-write. It runs on past a
// load for a short while, so that several misses overlap, unless the load fetches a pointer, which
// it presumably follows, or ends a spin, whose exit the processor does not predict.
#include "caches.h"

#include "contention.h"
#include "kernel.h"
#include "spins.h"

#include <string.h>
#include <sys/param.h>

// The accesses that fit in a processor's reorder buffer.
#define OVERLAP (48 * COST_ACCESS)
// How long a core keeps a line that others are waiting for. It is enough to retry a
// compare-and-swap that has failed.
#define TENURE (8 * NS)

struct line *lines;
_Static_assert(sizeof(struct line) == LINE_BYTES, "one real miss for each access");

void caches_start(void) { lines = heap_reserve(NULL, HEAP_END / LINE_BYTES * sizeof *lines); }

void caches_mark(struct thread *thread) {
  static int latest_mark;
  thread->writer_mark = ++latest_mark;
}

void caches_finish_loads(void) {
  running->now = MAX(running->now, running->loads_done);
  running->overlap_ends = NEVER;
}

void caches_finish_all(void) {
  caches_finish_loads();
  running->now = MAX(running->now, running->stores_done);
}

void caches_check(void) {
  if (running->now > running->overlap_ends)
    caches_finish_loads();
  kernel_take_turn();
  running->check_at = MIN(running->check_at, running->overlap_ends);
}

// Books the line's next transfer, and returns when that ends. The spread of a tenth keeps threads
// from running in step.
static picoseconds book_transfer(struct line *line, bool writes) {
  struct core_set sources = line->holders;
  bool is_shared = !line->writer_mark;
  if (line->queued_writers) {
    sources = (struct core_set){0};
    core_set_add(&sources, line->last_in_queue);
    is_shared = !line->last_in_queue_writes;
  }
  picoseconds usual =
      machine.transfer[(writes ? machine_farthest : machine_nearest)(running->core, &sources)];
  picoseconds start = MAX(running->now, line->free_at);
  picoseconds end = start + usual - usual / 10 + (picoseconds)machine_random(usual / 5);
  line->free_at = is_shared && !writes ? start + COST_SHARED_READ : end;
  contention_note_transfer(line, end - running->now, line->free_at - start);
  spins_note_change(running);
  return end;
}

// Like book_transfer, but returns only when the line leaves the threads that asked before.
static picoseconds queue_for_transfer(struct line *line, bool writes) {
  picoseconds released_at = line->free_at + TENURE;
  picoseconds end = book_transfer(line, writes);
  if (released_at > running->now) {
    line->last_in_queue = running->core;
    line->last_in_queue_writes = writes;
    line->queued_writers += writes;
    running->now = MIN(released_at, end);
    kernel_take_turn();
    line->queued_writers -= writes;
  }
  return end;
}

static void add_holder(struct line *line, picoseconds arrives_at) {
  line->fetcher = running->core;
  line->fetcher_had_copy = core_set_has(&line->holders, running->core);
  line->arrives_at = arrives_at;
  core_set_add(&line->holders, running->core);
}

static void fetch_to_read(struct line *line, bool waits) {
  if (core_set_has(&line->holders, running->core))
    return;
  add_holder(line, core_set_is_empty(&line->holders) ? 0
                   : waits && line->queued_writers   ? queue_for_transfer(line, false)
                                                     : book_transfer(line, false));
  line->writer_mark = 0;
}

static struct core_set other_holders(const struct line *line) {
  struct core_set others = line->holders;
  others.words[running->core / 64] &= ~(UINT64_C(1) << running->core % 64);
  return others;
}

static bool is_held_elsewhere(const struct line *line) {
  struct core_set others = other_holders(line);
  return !core_set_is_empty(&others);
}

static void fetch_to_write(struct line *line, bool waits) {
  if (is_held_elsewhere(line))
    add_holder(line, (waits ? queue_for_transfer : book_transfer)(line, true));
  else if (core_set_is_empty(&line->holders))
    add_holder(line, 0);
  struct core_set others = other_holders(line);
  for (int core = 0; (core = core_set_take(&others)) >= 0;)
    spins_note_invalidation(core);
  line->holders = others;
  core_set_add(&line->holders, running->core);
}

static bool holds_pointer(const void *address, size_t bytes) {
  extern char __executable_start[], _end[];
  char *value = NULL;
  if (bytes == sizeof value)
    memcpy(&value, address, sizeof value);
  return ((uintptr_t)value >= HEAP_START && (uintptr_t)value < HEAP_END) ||
         (value >= __executable_start && value < _end);
}

void caches_read_slowly(struct line *line, const void *address, size_t bytes) {
  struct thread *self = running;
  if (!core_set_has(&line->holders, self->core) && !core_set_is_empty(&line->holders))
    kernel_take_turn();
  fetch_to_read(line, true);
  if (line->fetcher == self->core && !line->fetcher_had_copy && line->arrives_at > self->now) {
    self->loads_done = MAX(self->loads_done, line->arrives_at);
    if (self->has_just_paused || holds_pointer(address, bytes))
      caches_finish_loads();
    else if (self->overlap_ends == NEVER)
      self->overlap_ends = self->now + OVERLAP;
    self->has_just_paused = false;
  }
  self->check_at = MIN(self->check_at, self->overlap_ends);
}

void caches_write_slowly(struct line *line, bool waits, const void *code) {
  struct thread *self = running;
  if (is_held_elsewhere(line)) {
    caches_finish_loads();
    kernel_take_turn();
  }
  fetch_to_write(line, waits);
  line->writer_mark = self->writer_mark;
  contention_note_writer(line, code);
  // Stores become visible in order.
  self->stores_done = MAX(self->stores_done, line->arrives_at);
  line->free_at = MAX(line->free_at, self->stores_done);
}

void caches_prefetch(const void *address, bool to_write) {
  caches_spend(COST_ACCESS);
  struct line *line = caches_line(address);
  if (!line || !is_held_elsewhere(line) ||
      (!to_write && core_set_has(&line->holders, running->core)))
    return;
  kernel_take_turn();
  if (to_write) {
    fetch_to_write(line, false);
    line->writer_mark = -1; // exclusive, though no thread has written it yet
  } else {
    fetch_to_read(line, false);
  }
}

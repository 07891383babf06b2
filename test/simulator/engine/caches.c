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

// Returns when the line arrives. The spread of a tenth keeps threads from running in step.
static picoseconds transfer(struct line *line, enum distance distance, bool overlaps) {
  picoseconds usual = machine.transfer[distance];
  picoseconds start = MAX(running->now, line->free_at);
  picoseconds end = start + usual - usual / 10 + (picoseconds)machine_random(usual / 5);
  line->free_at = overlaps ? start + COST_SHARED_READ : end;
  contention_note_transfer(line, end - running->now, line->free_at - start);
  spins_note_change(running);
  return end;
}

static void fetch_to_read(struct line *line) {
  int core = running->core;
  if (!core_set_is_empty(&line->holders)) {
    line->arrives_at = transfer(line, machine_nearest(core, &line->holders), !line->writer_mark);
    line->reader = (int16_t)core;
  }
  line->writer_mark = 0;
  core_set_add(&line->holders, core);
}

static bool is_held_elsewhere(const struct line *line) {
  struct core_set others = line->holders;
  others.words[running->core / 64] &= ~(UINT64_C(1) << running->core % 64);
  return !core_set_is_empty(&others);
}

static void fetch_to_write(struct line *line) {
  int core = running->core;
  if (is_held_elsewhere(line)) {
    bool had_copy = core_set_has(&line->holders, core);
    picoseconds end = transfer(line, machine_farthest(core, &line->holders), false);
    if (!had_copy) {
      line->arrives_at = end;
      line->reader = (int16_t)core;
    }
  }
  for (int other = 0; (other = core_set_take(&line->holders)) >= 0;)
    if (other != core)
      spins_note_invalidation(other);
  core_set_add(&line->holders, core);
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
  if (!core_set_has(&line->holders, self->core)) {
    if (!core_set_is_empty(&line->holders))
      kernel_take_turn();
    if (!core_set_has(&line->holders, self->core))
      fetch_to_read(line);
  }
  if (line->reader == self->core && line->arrives_at > self->now) {
    self->loads_done = MAX(self->loads_done, line->arrives_at);
    if (self->has_just_paused || holds_pointer(address, bytes))
      caches_finish_loads();
    else if (self->overlap_ends == NEVER)
      self->overlap_ends = self->now + OVERLAP;
    self->has_just_paused = false;
  }
  self->check_at = MIN(self->check_at, self->overlap_ends);
}

void caches_write_slowly(struct line *line, const void *code) {
  struct thread *self = running;
  if (is_held_elsewhere(line)) {
    caches_finish_loads();
    kernel_take_turn();
  }
  fetch_to_write(line);
  line->writer_mark = self->writer_mark;
  line->writer_core = (int16_t)self->core;
  contention_note_writer(line, code);
  // Stores become visible in order.
  self->stores_done = line->free_at = MAX(self->stores_done, line->free_at);
}

void caches_prefetch(const void *address, bool to_write) {
  caches_spend(COST_ACCESS);
  struct line *line = caches_line(address);
  if (!line || !is_held_elsewhere(line) ||
      (!to_write && core_set_has(&line->holders, running->core)))
    return;
  kernel_take_turn();
  if (to_write) {
    fetch_to_write(line);
    line->writer_mark = -1; // exclusive, though no thread has written it yet
  } else if (!core_set_has(&line->holders, running->core)) {
    fetch_to_read(line);
  }
}

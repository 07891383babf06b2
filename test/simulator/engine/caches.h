// What the running thread's memory accesses cost. Each function comes just before the access, which
// takes effect at once: the memory itself is sequentially consistent.
#pragma once

#include "heap.h"
#include "thread.h"

struct line {
  struct core_set holders;
  picoseconds free_at;    // when its next transfer can start
  picoseconds arrives_at; // at `reader`
  int writer_mark;        // of the thread that may write it with no transfer, or 0
  int16_t writer_core;
  int16_t reader; // the core that last fetched it to read
  struct contention *contention;
};

extern struct line *lines;

void caches_start(void);
// Makes the thread's next write to each line take the slow path, which notes its writers.
void caches_mark(struct thread *thread);
// Waits for the thread's loads, or for its stores as well.
void caches_finish_loads(void);
void caches_finish_all(void);
void caches_prefetch(const void *address, bool to_write);

void caches_check(void);
void caches_read_slowly(struct line *line, const void *address, size_t bytes);
void caches_write_slowly(struct line *line, const void *code);

static inline void caches_spend(picoseconds time) {
  running->now += time;
  if (running->now > running->check_at)
    caches_check();
}

static inline struct line *caches_line(const void *address) {
  return (uintptr_t)address < HEAP_END ? &lines[(uintptr_t)address / LINE_BYTES] : NULL;
}

static inline void caches_read(const void *address, size_t bytes) {
  caches_spend(COST_ACCESS);
  struct line *line = caches_line(address);
  if (line && (!core_set_has(&line->holders, running->core) ||
               (line->arrives_at > running->now && line->reader == running->core)))
    caches_read_slowly(line, address, bytes);
}

// `code` is the instruction that writes.
static inline void caches_write(const void *address, const void *code) {
  caches_spend(COST_ACCESS);
  struct line *line = caches_line(address);
  if (line && (line->writer_mark != running->writer_mark || line->writer_core != running->core ||
               line->free_at > running->now))
    caches_write_slowly(line, code);
}

// What the running thread's memory accesses cost. The access takes effect as the function
// returns, so the memory itself is sequentially consistent.
#pragma once

#include "heap.h"
#include "thread.h"

struct line {
  struct core_set holders;
  picoseconds free_at;    // when its next transfer can start
  picoseconds arrives_at; // at the core that fetched it last
  int writer_mark;        // of the thread that may write it with no transfer; 0 if it is shared
  uint32_t contention;    // contention.c's
  uint8_t fetcher;        // that core
  bool fetcher_had_copy;
  // About the threads that wait their turn for the line.
  uint8_t last_in_queue; // the core of the latest
  bool last_in_queue_writes;
  int16_t queued_writers;
};
_Static_assert(MAX_CORES <= UINT8_MAX + 1, "a core's number fits a byte");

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
void caches_write_slowly(struct line *line, bool waits, const void *code);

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
               (line->arrives_at > running->now && line->fetcher == running->core)))
    caches_read_slowly(line, address, bytes);
}

// `code` is the instruction that writes. A read-modify-write `waits` for the line.
static inline void caches_write(const void *address, bool waits, const void *code) {
  caches_spend(COST_ACCESS);
  struct line *line = caches_line(address);
  if (line && (line->writer_mark != running->writer_mark || line->fetcher != running->core))
    caches_write_slowly(line, waits, code);
}

// The calls that -fsanitize=thread and include/instructions.h put into the simulated code.
#include "caches.h"
#include "kernel.h"
#include "spins.h"

#include <string.h>

// The instruction that made the call.
#define CALLER ((const char *)__builtin_return_address(0) - 1)

enum { ORDER_SEQ_CST = 5 };

// Each seed has its own rate of delays. They last from 1 ns to 4 ms, and the short are the
// likelier.
static __attribute__((noinline)) void shake(void) {
  enum { LONGEST_LOG = 23 };
  if (machine_random(16 << machine.seed % 8) != 0)
    return;
  uint64_t first = machine_random(LONGEST_LOG), second = machine_random(LONGEST_LOG);
  picoseconds delay = NS << (first < second ? first : second);
  kernel_spend(delay);
}

static void load(const void *address, size_t bytes) {
  if (machine.shakes)
    shake();
  caches_read(address, bytes);
}

static void write_atomically(const void *address, bool waits, const void *code) {
  if (machine.shakes)
    shake();
  caches_finish_loads();
  caches_write(address, waits, code);
}

static void store(const void *address, const void *code) { write_atomically(address, false, code); }

static void fence(void) {
  caches_finish_all();
  running->now += COST_LOCKED;
}

static void modify(const void *address, const void *code) {
  caches_finish_all();
  write_atomically(address, true, code);
  fence();
  spins_note_change(running);
}

#define MODIFICATION(bits, name, result)                                                           \
  uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *word, uint##bits##_t operand) {      \
    modify(word, CALLER);                                                                          \
    uint##bits##_t old = *word;                                                                    \
    *word = result;                                                                                \
    return old;                                                                                    \
  }

// Only a store's cost depends on its memory order, so the others leave out that argument.
#define ATOMICS(bits)                                                                              \
  uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *word) {                          \
    load(word, sizeof *word);                                                                      \
    return *word;                                                                                  \
  }                                                                                                \
  void __tsan_atomic##bits##_store(uint##bits##_t *word, uint##bits##_t value, int order) {        \
    (order == ORDER_SEQ_CST ? modify : store)(word, CALLER);                                       \
    *word = value;                                                                                 \
  }                                                                                                \
  uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                       \
      uint##bits##_t *word, uint##bits##_t expected, uint##bits##_t desired) {                     \
    modify(word, CALLER);                                                                          \
    uint##bits##_t old = *word;                                                                    \
    *word = old == expected ? desired : old;                                                       \
    return old;                                                                                    \
  }                                                                                                \
  MODIFICATION(bits, exchange, operand)                                                            \
  MODIFICATION(bits, fetch_add, old + operand)                                                     \
  MODIFICATION(bits, fetch_sub, old - operand)                                                     \
  MODIFICATION(bits, fetch_and, old &operand)                                                      \
  MODIFICATION(bits, fetch_or, old | operand)                                                      \
  MODIFICATION(bits, fetch_xor, old ^ operand)

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(int order) {
  if (order == ORDER_SEQ_CST)
    fence();
}

void __tsan_atomic_signal_fence(void) {}
void __tsan_init(void) {}

#define ACCESSES(kind, bytes)                                                                      \
  void __tsan_##kind##read##bytes(const void *address) { caches_read(address, bytes); }            \
  void __tsan_##kind##write##bytes(const void *address) { caches_write(address, false, CALLER); }

ACCESSES(, 1)
ACCESSES(, 2)
ACCESSES(, 4)
ACCESSES(, 8)
ACCESSES(, 16)
ACCESSES(unaligned_, 2)
ACCESSES(unaligned_, 4)
ACCESSES(unaligned_, 8)
ACCESSES(unaligned_, 16)

static void touch_range(const char *start, size_t bytes, bool writes, const void *code) {
  for (const char *at = start; at < start + bytes; at += LINE_BYTES - (uintptr_t)at % LINE_BYTES)
    if (writes)
      caches_write(at, false, code);
    else
      caches_read(at, 1);
}

void *__tsan_memset(void *to, int value, size_t bytes) {
  touch_range(to, bytes, true, CALLER);
  return memset(to, value, bytes);
}

void *__tsan_memmove(void *to, const void *from, size_t bytes) {
  touch_range(from, bytes, false, CALLER);
  touch_range(to, bytes, true, CALLER);
  return memmove(to, from, bytes);
}

void *__tsan_memcpy(void *to, const void *from, size_t bytes)
    __attribute__((alias("__tsan_memmove")));

void simulated_pause(void) {
  caches_finish_loads();
  spins_note_pause();
  caches_spend(COST_PAUSE);
  running->has_just_paused = true;
}

void simulated_prefetch(const void *address, int to_write) { caches_prefetch(address, to_write); }

// At 3 GHz.
unsigned long long simulated_time_stamp(void) {
  caches_spend(COST_TIME_STAMP);
  spins_note_clock_read();
  return running->now * 3 / NS;
}

void simulated_work(int64_t nanoseconds) {
  kernel_note_progress(running->now + nanoseconds * NS);
  if (nanoseconds)
    caches_finish_loads();
  spins_note_change(running);
  kernel_spend(nanoseconds * NS);
}

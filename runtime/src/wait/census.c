#include "wait/census.h"

#include "base/compiler.h"
#include "os/clock.h"
#include "os/futex.h"
#include "settings/settings.h"
#include "wait/spinner.h"

static struct {
  OWN_LINE _Atomic int awake; // with every thread of the program that is not asleep in the runtime
  _Atomic int program_threads, in_sight;
  void (*_Atomic listener)(void);
} census;

static FAST_THREAD_LOCAL enum { RUNTIME_THREAD, OUT_OF_SIGHT, IN_SIGHT } own_state;

// The program's threads that are in `awake` but do not count.
static int presumed_idle(void) {
  int threads = atomic_load_explicit(&census.program_threads, memory_order_seq_cst);
  if (LIKELY(threads <= 1))
    return 0;
  return threads - MAX(atomic_load_explicit(&census.in_sight, memory_order_seq_cst), 1);
}

// Sequentially consistent: a thread that queues work and finds no free CPU, and one that frees a
// CPU and looks for work, cannot both miss.
int census_free_cpus(void) {
  return settings.cpu_count - atomic_load_explicit(&census.awake, memory_order_seq_cst) +
         presumed_idle();
}

void census_add(int threads) {
  atomic_fetch_add_explicit(&census.awake, threads, memory_order_seq_cst);
}

void census_add_program_thread(void) {
  own_state = OUT_OF_SIGHT;
  atomic_fetch_add_explicit(&census.program_threads, 1, memory_order_seq_cst);
  census_add(1);
}

void census_remove_program_thread(void) {
  census_add(-1);
  atomic_fetch_sub_explicit(&census.program_threads, 1, memory_order_seq_cst);
  own_state = RUNTIME_THREAD;
}

// A program's only thread is the one that counts in any case.
bool census_enter_sight(void) {
  if (atomic_load_explicit(&census.program_threads, memory_order_relaxed) <= 1 ||
      own_state != OUT_OF_SIGHT)
    return false;
  own_state = IN_SIGHT;
  atomic_fetch_add_explicit(&census.in_sight, 1, memory_order_seq_cst);
  return true;
}

void census_leave_sight(bool entered) {
  if (!entered)
    return;
  own_state = OUT_OF_SIGHT;
  atomic_fetch_sub_explicit(&census.in_sight, 1, memory_order_seq_cst);
}

void census_offer_cpu(void) {
  void (*listener)(void) = atomic_load_explicit(&census.listener, memory_order_seq_cst);
  if (listener)
    listener();
}

void census_set_listener(void (*listener)(void)) {
  atomic_store_explicit(&census.listener, listener, memory_order_seq_cst);
}

void census_reset(int threads) {
  atomic_store_explicit(&census.awake, threads, memory_order_relaxed);
  atomic_store_explicit(&census.program_threads, own_state != RUNTIME_THREAD, memory_order_relaxed);
  atomic_store_explicit(&census.in_sight, own_state == IN_SIGHT, memory_order_relaxed);
}

void census_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline) {
  bool entered = census_enter_sight();
  census_add(-1);
  census_offer_cpu();
  futex_wait(word, expected, deadline);
  census_add(1);
  census_leave_sight(entered);
  spinner_note_sleep();
}

void census_futex_wait_patiently(_Atomic uint32_t *word, uint32_t expected, int64_t *patience) {
  census_futex_wait(word, expected, clock_nanoseconds() + *patience);
  *patience = MIN(2 * *patience, SECOND);
}

#include "wait/census.h"

#include "base/compiler.h"
#include "os/clock.h"
#include "os/futex.h"
#include "settings/settings.h"
#include "wait/spinner.h"

static struct {
  OWN_LINE _Atomic int awake;
  void (*_Atomic listener)(void);
} census;

// Sequentially consistent: a thread that queues work and finds no free CPU, and one that frees a
// CPU and looks for work, cannot both miss.
int census_free_cpus(void) {
  return settings.cpu_count - atomic_load_explicit(&census.awake, memory_order_seq_cst);
}

void census_add(int threads) {
  atomic_fetch_add_explicit(&census.awake, threads, memory_order_seq_cst);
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
}

void census_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline) {
  census_add(-1);
  census_offer_cpu();
  futex_wait(word, expected, deadline);
  census_add(1);
  spinner_note_sleep();
}

void census_futex_wait_patiently(_Atomic uint32_t *word, uint32_t expected, int64_t *patience) {
  census_futex_wait(word, expected, clock_nanoseconds() + *patience);
  *patience = MIN(2 * *patience, SECOND);
}

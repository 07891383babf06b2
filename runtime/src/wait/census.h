// Counts the threads that the runtime knows and that are not asleep in it, so that hidden helpers
// and their teams take only the CPUs that are left. It changes on sleeping and waking alone.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

// Negative when there are more threads awake than CPUs.
int census_free_cpus(void);

void census_add(int threads);
// Tells the listener that the caller, already subtracted, is about to sleep or end.
void census_offer_cpu(void);
void census_set_listener(void (*listener)(void));
void census_reset(int threads);

// futex_wait, counted as a sleep.
void census_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);
// The same for a sleeper whose waker may miss it. Each call lengthens `patience`, its time limit.
void census_futex_wait_patiently(_Atomic uint32_t *word, uint32_t expected, int64_t *patience);

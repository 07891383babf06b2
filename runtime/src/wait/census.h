// The census: how many threads are using a CPU, so that hidden helpers and their teams take only
// the CPUs that are left. It changes on sleeping and waking alone.
//
// A thread that the runtime started counts unless it is asleep in the runtime. The program's own
// threads may be blocked anywhere, unseen, so one of them is known only while it is "in sight":
// asleep in the runtime, or running a region on the host device. While none is in sight they
// together count as one, the thread that makes the work. Otherwise the others count for nothing,
// like threads that never called OpenMP.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Negative when there are more threads awake than CPUs.
int census_free_cpus(void);

void census_add(int threads);
// The caller is a thread of the program's own, which has come to the runtime or is ending.
void census_add_program_thread(void);
void census_remove_program_thread(void);
// Tells the listener that the caller, already subtracted, is about to sleep or end.
void census_offer_cpu(void);
void census_set_listener(void (*listener)(void));
// In the child of a fork, with 1 if the runtime knows the caller.
void census_reset(int threads);

// Around a sleep, or a region on the host device. They may nest. The first gives the argument for
// the second.
bool census_enter_sight(void);
void census_leave_sight(bool entered);

// futex_wait, counted as a sleep.
void census_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);
// The same for a sleeper whose waker may miss it. Each call lengthens `patience`, its time limit.
void census_futex_wait_patiently(_Atomic uint32_t *word, uint32_t expected, int64_t *patience);

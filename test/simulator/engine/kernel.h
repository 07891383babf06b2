// Decides which thread has each core, and runs the threads in the order of their clocks.
// All but kernel_boot act for the running thread.
#pragma once

#include "thread.h"

// Runs the first thread.
_Noreturn void kernel_boot(struct thread *first);
void kernel_start(struct thread *thread);
_Noreturn void kernel_end_thread(void);

// Returns when no other thread's clock is behind the caller's. Whatever the caller then does, up
// to its next call of the kernel, is one step to the others.
void kernel_take_turn(void);

// Lets time pass on the core, until `end`, kernel_rouse, or another thread's need of the core.
// Returns for how long the caller had the core.
picoseconds kernel_doze(picoseconds end);
void kernel_rouse(struct thread *thread);
// Keeps the core busy for that long.
void kernel_spend(picoseconds time);
// NULL for an idle core.
struct thread *kernel_thread_on(int core);

// Returns false if the deadline came first.
bool kernel_block(const void *address, picoseconds deadline);
// Returns how many threads woke.
int kernel_wake(const void *address, int most);
void kernel_yield(void);
void kernel_set_affinity(struct thread *thread, const struct core_set *allowed);

// The program is not hung, and will not be before that time.
void kernel_note_progress(picoseconds time);

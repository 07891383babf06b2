// A thread that has paused again and again with no miss holds every line that it polls. Only a
// write to one of those, or the clock, can end its spin. So it dozes until its core loses a line,
// or for a fraction of the time that it has spun so far. A wait then costs real time in proportion
// to the logarithm of its length, and a time limit is overshot by at most that fraction.
//
// It dozes only at its first pause after reading the clock. Elsewhere that would stretch a count of
// pauses, or a yield that the thread is timing.
#include "spins.h"

#include "kernel.h"

#define SHORTEST_IDLE_SPIN (500 * NS)
enum { SPIN_PER_DOZE = 4, PAUSES_OF_A_SPIN_WITHOUT_CLOCK = 4096 };

void spins_note_pause(void) {
  struct thread *self = running;
  bool may_doze = self->pauses_since_clock == 0;
  if (self->pauses_since_clock < PAUSES_OF_A_SPIN_WITHOUT_CLOCK)
    self->pauses_since_clock++;
  else
    may_doze = true;
  if (!self->idle_since)
    self->idle_since = self->now;
  picoseconds idle = self->now - self->idle_since;
  if (may_doze && idle >= SHORTEST_IDLE_SPIN && !machine.runs_polls) {
    self->skips_spin = true;
    kernel_doze(self->now + idle / SPIN_PER_DOZE);
  }
}

void spins_note_invalidation(int core) {
  struct thread *thread = kernel_thread_on(core);
  if (!thread)
    return;
  spins_note_change(thread);
  if (thread->skips_spin)
    kernel_rouse(thread);
}

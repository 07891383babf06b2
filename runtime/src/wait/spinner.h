// Lets time pass in a wait, by spinning, yielding or moving to another CPU as wait/policy.h
// decides.
//
//   struct spinner spinner = {0};
//   while (!done())
//     if (!spinner_again(&spinner))
//       sleep_until_woken();
#pragma once

#include "base/compiler.h"
#include "os/processor.h"
#include "os/thread_local.h"

#include <stdbool.h>
#include <stdint.h>

struct spinner {
  bool awaits_team; // these two are as in wait/policy.h
  bool awaits_running_thread;
  uint32_t polls;
  uint32_t yields;
  int64_t start;       // by clock_nanoseconds, or 0 before the first decision
  uint64_t spin_start; // by processor_ticks
};

// Whether another thread of the process has just had this CPU. The policy is then asked at once.
DECLARE_HOT_THREAD_LOCAL(bool, spinner_shares_cpu);
#define spinner_shares_cpu HOT_THREAD_LOCAL(spinner_shares_cpu)

// Over a microsecond. Most waits of a team that has its CPUs to itself end sooner.
enum { POLLS_PER_CLOCK_READ = 64 };

bool spinner_consult_policy(struct spinner *spinner);
// For a thread of a crowded team that may be polling in a loop of the program's own. Now and then
// this lets teammates have its CPU.
void spinner_give_way(void);
// The thread has just woken.
void spinner_note_sleep(void);

// Lets a moment pass. False when it is time to sleep.
static inline bool spinner_again(struct spinner *spinner) {
  if (UNLIKELY(++spinner->polls >= POLLS_PER_CLOCK_READ || spinner_shares_cpu))
    return spinner_consult_policy(spinner);
  processor_relax();
  return true;
}

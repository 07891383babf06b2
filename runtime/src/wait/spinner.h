// The one place that decides between spinning, yielding and sleeping.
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
  bool awaits_team; // the whole team takes part, as in a barrier
  uint32_t polls;
  uint32_t yields;
  int64_t start;
  int64_t last_look;
  int64_t last_yield;
  int64_t yield_took;
};

// Whether the latest yield let another thread run: spinning would then only keep it waiting.
DECLARE_HOT_THREAD_LOCAL(bool, spinner_shares_cpu);
#define spinner_shares_cpu HOT_THREAD_LOCAL(spinner_shares_cpu)

enum { POLLS_PER_CLOCK_READ = 64 };

bool spinner_consult_clock(struct spinner *spinner);
// The thread has just woken.
void spinner_note_sleep(void);

// Lets a moment pass. False when it is time to sleep.
static inline bool spinner_again(struct spinner *spinner) {
  if (UNLIKELY(++spinner->polls >= POLLS_PER_CLOCK_READ || spinner_shares_cpu))
    return spinner_consult_clock(spinner);
  processor_relax();
  return true;
}

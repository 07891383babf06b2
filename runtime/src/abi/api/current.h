// The calling thread's records, for routines that may be a thread's first use of the runtime.
#pragma once

#include "settings/settings.h"
#include "state/team.h"
#include "team/lifecycle.h"

#include <omp.h>

static inline struct icvs *current_icvs(void) { return &thread_current()->task->icvs; }
static inline struct member *current_member(void) { return thread_current()->member; }
static inline struct team *current_team(void) { return current_member()->team; }

static inline struct settings *loaded_settings(void) {
  if (UNLIKELY(!thread_self))
    lifecycle_start();
  return &settings;
}

// For queries. It makes no record for a thread that has none, since a program's malloc or signal
// handler may ask on any thread.
static inline const struct icvs *visible_icvs(void) {
  const struct thread *thread = thread_self;
  return LIKELY(thread) ? &thread->task->icvs : &loaded_settings()->initial_icvs;
}

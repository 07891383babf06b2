// wait/parker.h. The kernel drains the buffer of a thread that enters it, and a futex sleeper
// goes on once the word has changed. A lost wake-up shows as an invalid end state.

inline announce(parker) {
  store_relaxed(parker, 1);
#ifndef NO_FENCE_AFTER_ANNOUNCEMENT
  fence()
#endif
}

#define cancel(parker) atomic { drained; memory[parker] = 0 }
#define sleep(parker) (drained && memory[parker] == 0)

inline wake(parker) {
  if
  :: load(parker) -> cancel(parker)
  :: else
  fi
}

// Shares out work that comes in many small parts, between the threads that have it and libomp's
// hidden helpers. Whoever posts work also does parts, so it never depends on a helper that has not
// started.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { CREW_MOST_HELPERS = 7 };

struct crew_work {
  void (*run_part)(struct crew_work *, size_t part); // must not wait
  size_t parts;

  // The crew's own.
  struct crew_work *next;
  size_t taken;
  atomic_size_t unfinished;
};

// Asks for so many helpers, as far as there are CPUs. They leave soon after they run out of work.
void crew_call(size_t helpers);
size_t crew_helpers_present(void);

// Work is taken in the order of posting. The record must last until it is done.
void crew_post(struct crew_work *work);
// Of anyone's work. False if there is none left to take.
bool crew_do_part(void);

// The acquire pairs with the release in crew_do_part, and brings what the parts wrote.
static inline bool crew_is_done(const struct crew_work *work) {
  return !atomic_load_explicit(&work->unfinished, memory_order_acquire);
}

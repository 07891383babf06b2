// OMPT's events, reduced to activities that begin and end on one thread, one inside another.
// The recorder and the checker both build on this, and each defines the activity_on_* functions.
#pragma once

#include "activity/kind.h"

#include <omp-tools.h>

struct activity {
  enum activity_kind kind;
  const void *code;  // the return address of the program's call, or NULL
  uintptr_t subject; // the task or the lock; of a copy, its host address

  // Of an implicit task.
  uintptr_t team; // no other running team has the same
  unsigned number, team_size;
  bool is_marked; // by activity_on_fork

  bool is_static;  // a loop's schedule
  bool is_resumed; // an untied task goes on after a taskyield

  // Of work for a device.
  int device;
  size_t bytes;
  const char *variable;         // clang's description, or NULL
  enum activity_kind construct; // that it is part of, or ACTIVITY_NONE in a routine
  ompt_id_t *operation;         // its value comes back in the device's trace record
};

void activity_attach(ompt_function_lookup_t lookup);
// Whether the data is that of an explicit task, which will be the subject of an activity.
bool activity_is_of_task(const ompt_data_t *data);
// A kind of copy, or ACTIVITY_NONE.
enum activity_kind activity_of_data_op(ompt_target_data_op_t type, int from_device, int to_device);

// Before and after a region, on the thread that meets it. The first returns `is_marked` for the
// region's implicit tasks.
bool activity_on_fork(enum activity_kind kind, const void *code, unsigned requested_size);
void activity_on_joined(void);
void activity_on_begin(const struct activity *activity);
// Ends the thread's innermost match, with whatever is open inside it. There may be no match.
void activity_on_end(enum activity_kind kind, uintptr_t subject);
void activity_on_lock_taken(const struct activity *lock);
// A task has ended its body with its event unfulfilled (+1), or that event is fulfilled (-1).
// The two may come in either order.
void activity_on_event(const void *task_code, int change);

// Whether an open activity is a match for activity_on_end.
static inline bool activity_ends(enum activity_kind open_kind, uintptr_t open_subject,
                                 enum activity_kind kind, uintptr_t subject) {
  return open_kind == kind && (!subject || open_subject == subject);
}

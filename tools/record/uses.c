#include "record/uses.h"

#include "record/process.h"

// Even the last thread to arrive spends some time in a barrier, and a thread takes some to find its
// next task. So this much of every wait is left uncounted, which makes it the runtime's overhead.
enum { OVERHEAD_OF_WAIT_NS = 1000 };

static void switch_to(struct time_uses *uses, const struct frame *frame, int64_t now) {
  int64_t time = now - uses->since - (uses->use == USE_WAIT ? OVERHEAD_OF_WAIT_NS : 0);
  if (uses->use != USE_UNCOUNTED && time > 0)
    uses->times[uses->use] += time / uses->team_size;
  uses->since = now;
  uses->use = frame->use_divisor ? frame->use : USE_UNCOUNTED;
  uses->team_size = (int32_t)frame->use_divisor;
}

static enum time_use use_of(const struct activity *activity, const struct frame *outer) {
  enum activity_kind kind = activity->kind;
  if (activity_is_target(kind) || activity_is_copy(kind) || outer->use == USE_DEVICE)
    return USE_DEVICE;
  // Once a thread has run its share of a league's teams, it waits for the others.
  if (kind == ACTIVITY_FORK)
    return activity->construct == ACTIVITY_TEAMS ? USE_WAIT : USE_UNCOUNTED;
  return activity_is_wait(kind) ? USE_WAIT : USE_WORK;
}

// Outside regions, loops and tasks are serial time like any other code.
void uses_enter(struct recorder *recorder, struct frame *frame, const struct frame *outer,
                const struct activity *activity) {
  if (!recorder->uses &&
      !(recorder->uses = log_append_with(&recorder->log, (struct record){.type = RECORD_USES},
                                         sizeof(struct time_uses))))
    return;
  frame->use = use_of(activity, outer);
  frame->is_outermost =
      recorder->is_programs_own && !outer->use_divisor && frame->record && frame->use != USE_WORK;
  frame->use_divisor = frame->is_outermost   ? 1
                       : activity->is_marked ? activity->team_size
                                             : outer->use_divisor;
  if (frame->is_outermost) {
    recorder->uses->in_constructs.since = frame->begin;
    process_count_leaders(1, frame->begin);
  }
  switch_to(recorder->uses, frame, frame->begin);
}

void uses_leave(struct recorder *recorder, const struct frame *frame, const struct frame *outer,
                int64_t now) {
  struct time_uses *uses = recorder->uses;
  if (!uses)
    return;
  switch_to(uses, outer, now);
  if (frame->is_outermost) {
    uses->in_constructs = (struct stopwatch){stopwatch_read(uses->in_constructs, now), 0};
    process_count_leaders(-1, now);
  }
}

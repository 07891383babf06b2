// Each thread's open activities. record/spans.c or record/totals.c makes records of them.
#pragma once

#include "activity/activity.h"
#include "record/log.h"

struct frame {
  enum activity_kind kind;
  uintptr_t subject;
  const void *code;
  int64_t begin;
  struct record *record; // NULL if it is not recorded

  // The rest is for a profile.
  unsigned number, team_size; // in the thread's innermost team
  enum time_use use;
  unsigned use_divisor; // the threads among which that time is divided, or 0 if it does not count
  bool is_outermost;    // of the constructs that one of the program's own threads is in
  int64_t task_time, wait_time; // the thread's, at the beginning
  // Of a fork.
  unsigned requested_size, forked_size;
  int threads_added, threads_in_regions;
  // Of an implicit task: its work since the last barrier.
  struct phase {
    int64_t begin, task_time, wait_time, tasks;
    const void *last_code;
    enum activity_kind last_kind;
    bool was_static;
  } phase;
};

// When its thread ends it passes to a new one, so memory does not grow with the threads started.
struct recorder {
  int32_t id;
  bool is_programs_own; // and not a worker or a helper
  struct log log;
  LIST(struct frame) frames;
  struct table kernels;
  struct recorder *next_spare;

  // For a profile.
  struct table totals, known_callers;
  struct time_uses *uses;
  // Running sums. No nanosecond is in either of them twice, however activities nest.
  int64_t task_time, wait_time;
  int64_t tasks; // that have ended
};

// How frames become records.
struct recording_style {
  void (*begin_thread)(struct recorder *recorder, ompt_thread_t type);
  // The frame is the innermost. `span` describes it, unless it is NULL because of a pause.
  void (*open)(struct recorder *recorder, struct frame *frame, const struct activity *activity,
               const struct record *span);
  // It has been taken off the list.
  void (*close)(struct recorder *recorder, const struct frame *frame, int64_t now);
  void (*add_device_span)(struct recorder *recorder, const struct record *span, uint32_t weight);
  // If there is one, it takes the place of a frame for a launch on a GPU, which has its own times.
  void (*count_launch)(struct recorder *recorder, const struct record *span);
  bool has_forks;
};
extern const struct recording_style style_of_spans, style_of_totals;

void recorder_start(const struct recording_style *chosen);
void recorder_reset_in_child(void);
struct recorder *recorder_current(void);

void recorder_begin_thread(ompt_thread_t type);
// Something that a device has done, as a RECORD_SPAN. It stands for `weight` of its kind.
void recorder_add_device_span(const struct record *span, uint32_t weight);

void spans_add_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count);

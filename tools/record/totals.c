// Records for a profile: one for each construct, to which the thread keeps adding.
#include "record/callers.h"
#include "record/contents.h"
#include "record/process.h"
#include "record/recorder.h"
#include "record/uses.h"

#include <sys/param.h>

static struct total *total_of(const struct frame *frame) { return record_appendix(frame->record); }

// Counted from 1 for the outermost. At depth 0 stands an empty frame.
static struct frame *frame_at(struct recorder *recorder, size_t depth) {
  static struct frame outside = {.team_size = 1};
  return depth ? &recorder->frames.items[depth - 1] : &outside;
}

// Each stream has totals of its own. A thread's pass to the next thread with the recorder.
static struct record *find_total(struct recorder *recorder, const struct record *span) {
  uint64_t stream = span->thread >= FIRST_STREAM ? span->thread : 0;
  struct key key = {span->code, span->name, stream << 16 | span->construct << 8 | span->kind};
  struct record *record = table_get(&recorder->totals, key);
  if (record)
    return record;
  struct record header = {RECORD_TOTAL,           .kind = span->kind, .construct = span->construct,
                          .thread = span->thread, .code = span->code, .name = span->name};
  struct record *appendix = log_append_with(&recorder->log, header, sizeof(struct total));
  record = appendix ? appendix - 1 : NULL;
  table_put(&recorder->totals, key, record);
  return record;
}

static void begin_thread(struct recorder *recorder, UNUSED ompt_thread_t type) {
  callers_forget(&recorder->known_callers);
}

// The primary thread has just learnt the size of its team. The teams of a league take turns on at
// most one thread for each CPU.
static void note_team(struct frame *fork, const struct activity *member) {
  fork->forked_size = member->kind == ACTIVITY_TEAMS
                          ? MIN(member->team_size, (unsigned)process_cpus())
                          : member->team_size;
  fork->threads_added = (int)fork->forked_size - !fork->is_outermost;
  fork->threads_in_regions = process_count_threads(fork->threads_added);
}

static void end_phase(const struct recorder *recorder, const struct frame *barrier,
                      const struct phase *phase, int64_t now) {
  struct total *total = total_of(barrier);
  total->barrier.work += now - phase->begin - (recorder->wait_time - phase->wait_time);
  total->barrier.task_time += recorder->task_time - phase->task_time;
  total->barrier.tasks += recorder->tasks - phase->tasks;
  total->barrier.last_code = (uintptr_t)phase->last_code;
  total->barrier.last_kind = phase->last_kind;
  total->barrier.was_static = phase->was_static;
}

static void begin_phase(const struct recorder *recorder, struct frame *member, int64_t now) {
  member->phase = (struct phase){.begin = now,
                                 .task_time = recorder->task_time,
                                 .tasks = recorder->tasks,
                                 .wait_time = recorder->wait_time};
}

static bool is_met_by_team(enum activity_kind kind) {
  return activity_is_shared(kind) || activity_is_barrier(kind);
}

static void count(struct recorder *recorder, struct frame *frame, const struct frame *outer,
                  const struct activity *activity, struct record span) {
  if (frame->kind == ACTIVITY_FORK)
    span.name = callers_identify(&recorder->known_callers, &recorder->log, frame->code);
  else if (is_met_by_team(frame->kind))
    span.name = record_member(frame->number, frame->team_size);
  if (frame->kind == ACTIVITY_JOIN)
    span.construct = outer->kind;
  if (!(frame->record = find_total(recorder, &span)))
    return;
  struct total *total = total_of(frame);
  total->count += !activity->is_resumed;
  // In a recursion the outermost stands for all.
  if (!total->time.since)
    total->time.since = frame->begin;
  if (frame->kind == ACTIVITY_FORK)
    frame->requested_size = activity->team_size;
  if (activity_is_copy(frame->kind)) {
    total->copy.bytes += activity->bytes;
    contents_note_copy(activity, total);
  }
}

static void open_frame(struct recorder *recorder, struct frame *frame,
                       const struct activity *activity, const struct record *span) {
  struct frame *outer = frame_at(recorder, recorder->frames.count - 1);
  bool is_member = activity_is_region(frame->kind);
  frame->number = is_member ? activity->number : outer->number;
  frame->team_size = is_member ? activity->team_size : outer->team_size;
  frame->task_time = recorder->task_time;
  frame->wait_time = recorder->wait_time;
  if (span)
    count(recorder, frame, outer, activity, *span);
  uses_enter(recorder, frame, outer, activity);

  if (is_member) {
    begin_phase(recorder, frame, frame->begin);
    if (outer->kind == ACTIVITY_FORK && !outer->forked_size)
      note_team(outer, activity);
  } else if (activity_is_region(outer->kind) && activity_divides_work(frame->kind)) {
    outer->phase.last_code = frame->code;
    outer->phase.last_kind = frame->kind;
    outer->phase.was_static = activity->is_static;
  }
}

static void add_fork(const struct frame *fork, int64_t time) {
  struct total *total = total_of(fork);
  int busy = fork->threads_in_regions, cpus = process_cpus();
  total->fork.thread_time += time * fork->forked_size;
  if (busy > cpus && fork->forked_size > 1)
    total->fork.crowded_time += time;
  if (fork->forked_size == 1 && busy > 0 && 2 * busy <= cpus && fork->use != USE_DEVICE)
    total->fork.spare_time += time / busy - time / cpus;
  if (fork->forked_size == 1 && (int32_t)fork->requested_size > total->fork.most_requested)
    total->fork.most_requested = (int32_t)fork->requested_size;
}

// Tasks and waits leave out the other tasks that the thread has run meanwhile.
static void add_time(struct recorder *recorder, const struct frame *frame, int64_t now) {
  struct total *total = total_of(frame);
  int64_t time = now - frame->begin;
  if (activity_is_task(frame->kind) || activity_is_wait(frame->kind)) {
    time -= recorder->task_time - frame->task_time;
    *(activity_is_task(frame->kind) ? &recorder->task_time : &recorder->wait_time) += time;
  } else if (total->time.since != frame->begin) {
    return;
  }
  if (activity_is_shared(frame->kind))
    total->waited += recorder->wait_time - frame->wait_time;
  if (frame->kind == ACTIVITY_FORK)
    add_fork(frame, time);
  total->time.time += time;
  total->wall_time += time / frame->team_size;
  if (total->time.since == frame->begin)
    total->time.since = 0;
}

static void close_frame(struct recorder *recorder, const struct frame *frame, int64_t now) {
  struct frame *outer = frame_at(recorder, recorder->frames.count);
  if (frame->record)
    add_time(recorder, frame, now);
  uses_leave(recorder, frame, outer, now);
  recorder->tasks += activity_is_task(frame->kind);
  if (frame->threads_added)
    process_count_threads(-frame->threads_added);
  if (activity_is_barrier(frame->kind) && activity_is_region(outer->kind)) {
    if (frame->record)
      end_phase(recorder, frame, &outer->phase, now);
    begin_phase(recorder, outer, now);
  }
  if (activity_is_target(frame->kind))
    contents_end_construct(outer->kind != ACTIVITY_TARGET_TASK);
}

static void add_device_span(struct recorder *recorder, const struct record *span, uint32_t weight) {
  struct record *record = find_total(recorder, span);
  if (!record)
    return;
  struct total *total = record_appendix(record);
  total->count += weight;
  total->time.time += weight * (span->span.end - span->begin);
  total->copy.bytes += weight * span->span.bytes;
}

static void count_launch(struct recorder *recorder, const struct record *span) {
  struct record *record = find_total(recorder, span);
  if (record)
    ((struct total *)record_appendix(record))->count++;
}

const struct recording_style style_of_totals = {begin_thread,    open_frame,   close_frame,
                                                add_device_span, count_launch, .has_forks = true};

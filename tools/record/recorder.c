#include "record/recorder.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// A briefer wait for a lock found it free, and would only crowd the timeline.
enum { SHORTEST_LOCK_WAIT_NS = 1000, REMEMBERED_COPY_BITS = 12 };

struct frame {
  enum activity_kind kind;
  uintptr_t subject;
  const void *code;
  struct record *record; // may be NULL
  int64_t begin;
  int64_t task_time, wait_time; // the thread's, at the beginning
  bool is_primary;              // the thread, in its innermost team
};

struct recorder {
  int32_t id;
  struct log log;
  LIST(struct frame) frames;
  struct table totals;
  // Running sums. No nanosecond is in either of them twice, however activities nest.
  int64_t task_time, wait_time;
};

static bool keeps_totals;
static atomic_bool is_paused;
static pthread_key_t cleanup_key;
static _Thread_local struct recorder *self;

static void release(void *argument) {
  struct recorder *recorder = argument;
  log_release(&recorder->log);
  table_clear(&recorder->totals);
  free(recorder->frames.items);
  free(recorder);
  self = NULL;
}

// The runtime ends a thread's activities from a destructor too, so this one waits a round.
static void release_later(void *recorder) {
  static _Thread_local bool has_waited;
  if (has_waited)
    release(recorder);
  else
    pthread_setspecific(cleanup_key, recorder);
  has_waited = true;
}

static struct recorder *current(void) {
  if (!self) {
    self = NEW(struct recorder);
    self->id = gettid();
    pthread_setspecific(cleanup_key, self);
  }
  return self;
}

void recorder_start(bool totals) {
  keeps_totals = totals;
  pthread_key_create(&cleanup_key, release_later);
}

void recorder_pause(bool paused) { atomic_store(&is_paused, paused); }

// The parent's records are still mapped here, and must be left alone.
void recorder_reset_in_child(void) {
  pthread_setspecific(cleanup_key, NULL);
  if (self)
    release(self);
  if (log_open())
    recorder_begin_thread(ompt_thread_initial);
}

void recorder_begin_thread(ompt_thread_t type) {
  struct recorder *recorder = current();
  log_append(&recorder->log, &(struct record){RECORD_THREAD, .thread = recorder->id,
                                              .begin = now_ns(), .thread_type = type});
}

static struct record *total_for(struct recorder *recorder, const struct record *span, bool counts) {
  struct key key = {span->code, span->name,
                    (uint64_t)span->thread << 16 | span->construct << 8 | span->kind};
  struct record *total = table_get(&recorder->totals, key);
  if (!total) {
    total = log_append(&recorder->log,
                       &(struct record){RECORD_TOTAL, .kind = span->kind,
                                        .construct = span->construct, .thread = span->thread,
                                        .code = span->code, .name = span->name});
    table_put(&recorder->totals, key, total);
  }
  if (total) {
    total->total.count += counts;
    total->total.bytes += span->span.bytes;
  }
  return total;
}

// Whether the same bytes have gone the same way lately.
static bool is_repeat(const struct activity *copy) {
  static _Atomic uint64_t recent[1 << REMEMBERED_COPY_BITS];
  uint64_t hash =
      table_hash((struct key){copy->subject, copy->bytes, copy->device << 8 | copy->kind});
  return atomic_exchange_explicit(&recent[hash >> (64 - REMEMBERED_COPY_BITS)], hash,
                                  memory_order_relaxed) == hash;
}

static struct record *open_record(struct recorder *recorder, const struct activity *activity,
                                  const struct frame *frame) {
  struct record span = {
      RECORD_SPAN,
      .kind = activity->kind,
      .construct = activity->construct,
      .thread = recorder->id,
      .begin = frame->begin,
      .code = (uintptr_t)frame->code,
      .name = activity->variable ? log_know_name(&recorder->log, activity->variable) : 0,
      .span = {.subject = activity->subject, .bytes = activity->bytes}};
  // What the device's own record of the operation lacks.
  if (activity->operation)
    *activity->operation = activity->kind == ACTIVITY_KERNEL ? span.code : span.name;
  if (!keeps_totals)
    return log_append(&recorder->log, &span);
  // A construct that the whole team meets is counted once.
  bool by_team = activity_is_shared(frame->kind) || frame->kind == ACTIVITY_BARRIER ||
                 frame->kind == ACTIVITY_JOIN;
  struct record *total = total_for(recorder, &span, frame->is_primary || !by_team);
  if (total && !total->begin)
    total->begin = frame->begin;
  if (total && activity_is_copy(activity->kind))
    total->total.repeats += is_repeat(activity);
  return total;
}

void activity_on_begin(const struct activity *activity) {
  struct recorder *recorder = current();
  const void *code = activity->code;
  const struct frame *outer =
      recorder->frames.count ? &recorder->frames.items[recorder->frames.count - 1] : NULL;
  // After a tail call the enclosing construct is the nearest thing known.
  if (!log_know_code(&recorder->log, code))
    code = outer ? outer->code : NULL;
  bool is_primary = activity->kind == ACTIVITY_PARALLEL || activity->kind == ACTIVITY_TEAMS
                        ? activity->number == 0
                        : activity->kind == ACTIVITY_INITIAL || !outer || outer->is_primary;
  struct frame *frame = APPEND(&recorder->frames);
  *frame = (struct frame){activity->kind,      activity->subject,   code,      NULL, now_ns(),
                          recorder->task_time, recorder->wait_time, is_primary};
  if (activity->kind != ACTIVITY_INITIAL && !atomic_load_explicit(&is_paused, memory_order_relaxed))
    frame->record = open_record(recorder, activity, frame);
}

// Tasks and waits leave out the other tasks that the thread has run meanwhile.
static void add_to_total(struct recorder *recorder, const struct frame *frame, int64_t now) {
  struct record *record = frame->record;
  int64_t time = now - frame->begin;
  if (activity_is_task(frame->kind) || activity_is_wait(frame->kind)) {
    time -= recorder->task_time - frame->task_time;
    *(activity_is_task(frame->kind) ? &recorder->task_time : &recorder->wait_time) += time;
  } else if (activity_is_shared(frame->kind)) {
    record->total.waited += recorder->wait_time - frame->wait_time;
  }
  record->total.time += time;
  if (record->begin == frame->begin)
    record->begin = 0;
}

static void close_frame(struct recorder *recorder, const struct frame *frame, int64_t now) {
  if (keeps_totals) {
    add_to_total(recorder, frame, now);
    return;
  }
  frame->record->span.end = now;
  if (activity_is_lock(frame->kind) && now - frame->begin < SHORTEST_LOCK_WAIT_NS)
    log_take_back(&recorder->log, frame->record);
}

void activity_on_end(enum activity_kind kind, uintptr_t subject) {
  struct recorder *recorder = current();
  const struct frame *frames = recorder->frames.items;
  size_t depth = recorder->frames.count;
  while (depth && !activity_ends(frames[depth - 1].kind, frames[depth - 1].subject, kind, subject))
    depth--;
  for (int64_t now = now_ns(); depth && recorder->frames.count >= depth;) {
    const struct frame *frame = &frames[--recorder->frames.count];
    if (frame->record)
      close_frame(recorder, frame, now);
  }
}

void activity_on_lock_taken(UNUSED const struct activity *lock) {}
void activity_on_event(UNUSED const void *task_code, UNUSED int change) {}

void recorder_add_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count) {
  struct recorder *recorder = current();
  if (atomic_load_explicit(&is_paused, memory_order_relaxed) || !activity_is_of_task(task))
    return;
  struct record record = {RECORD_DEPENDENCE, .thread = recorder->id, .begin = now_ns(),
                          .dependence = {.task = (uintptr_t)task}};
  for (size_t depth = recorder->frames.count; depth-- > 0 && !record.dependence.parent;)
    if (activity_has_children(recorder->frames.items[depth].kind))
      record.dependence.parent = recorder->frames.items[depth].begin;
  for (int index = 0; index < count; index++) {
    record.dependence.address = dependences[index].variable.value;
    record.dependence.type = dependences[index].dependence_type;
    log_append(&recorder->log, &record);
  }
}

void recorder_add_device_span(const struct record *span) {
  struct recorder *recorder = current();
  struct record *total = NULL;
  if (!keeps_totals)
    log_append(&recorder->log, span);
  else if ((total = total_for(recorder, span, true)))
    total->total.time += span->span.end - span->begin;
}

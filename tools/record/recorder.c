#include "record/recorder.h"

#include "record/devices.h"
#include "record/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static const struct recording_style *style;
static pthread_key_t cleanup_key;
static _Thread_local struct recorder *self;

static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static struct recorder *spares;

static void release(void) {
  if (self->frames.count)
    activity_on_end(self->frames.items[0].kind, self->frames.items[0].subject);
  pthread_mutex_lock(&spares_lock);
  self->next_spare = spares;
  spares = self;
  pthread_mutex_unlock(&spares_lock);
  self = NULL;
}

// The runtime ends a thread's activities from a destructor too, so this one waits a round.
static void release_later(void *recorder) {
  static _Thread_local bool has_waited;
  if (has_waited)
    release();
  else
    pthread_setspecific(cleanup_key, recorder);
  has_waited = true;
}

static __attribute__((noinline)) struct recorder *adopt(void) {
  pthread_mutex_lock(&spares_lock);
  self = spares ? spares : NEW(struct recorder);
  spares = self->next_spare;
  pthread_mutex_unlock(&spares_lock);
  self->id = gettid();
  self->is_programs_own = false;
  pthread_setspecific(cleanup_key, self);
  return self;
}

struct recorder *recorder_current(void) { return self ? self : adopt(); }

void recorder_start(const struct recording_style *chosen) {
  style = chosen;
  pthread_key_create(&cleanup_key, release_later);
}

// The parent's recorders point into its file, which is still mapped here. They stay reachable, for
// the sake of leak checkers.
void recorder_reset_in_child(void) {
  static LIST(struct recorder *) inherited;
  *APPEND(&inherited) = self;
  *APPEND(&inherited) = spares;
  self = spares = NULL;
  spares_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  pthread_setspecific(cleanup_key, NULL);
}

void recorder_begin_thread(ompt_thread_t type) {
  struct recorder *recorder = recorder_current();
  recorder->is_programs_own = type == ompt_thread_initial;
  style->begin_thread(recorder, type);
}

// Also stores the name or the kernel in OMPT's id for the operation. The device's own record of it
// brings that id back.
static struct record span_of(struct recorder *recorder, const struct activity *activity,
                             const void *code, int64_t begin) {
  struct record span = {
      RECORD_SPAN,
      .kind = activity->kind,
      .construct = activity->construct,
      .thread = recorder->id,
      .begin = begin,
      .code = (uintptr_t)code,
      .name = activity->variable ? log_know_name(&recorder->log, activity->variable) : 0,
      .span = {.subject = activity->subject,
               .bytes = activity->bytes,
               .is_resumed = activity->is_resumed}};
  if (activity->kind == ACTIVITY_KERNEL)
    *activity->operation = devices_describe_kernel(recorder, &span);
  else if (activity->operation)
    *activity->operation = span.name;
  return span;
}

void activity_on_begin(const struct activity *activity) {
  struct recorder *recorder = recorder_current();
  const void *code = activity->code;
  // After a tail call the enclosing construct is the nearest thing known.
  if (!log_know_code(&recorder->log, code))
    code = recorder->frames.count ? recorder->frames.items[recorder->frames.count - 1].code : NULL;
  if (activity->kind == ACTIVITY_KERNEL && style->count_launch && !process_is_paused() &&
      devices_launch_is_for_gpu()) {
    struct record span = span_of(recorder, activity, code, 0);
    style->count_launch(recorder, &span);
    return;
  }
  struct frame *frame = APPEND(&recorder->frames);
  *frame = (struct frame){activity->kind, activity->subject, code, .begin = now_ns()};
  if (activity->kind == ACTIVITY_INITIAL || process_is_paused()) {
    style->open(recorder, frame, activity, NULL);
    return;
  }
  struct record span = span_of(recorder, activity, code, frame->begin);
  style->open(recorder, frame, activity, &span);
}

void activity_on_end(enum activity_kind kind, uintptr_t subject) {
  struct recorder *recorder = recorder_current();
  const struct frame *frames = recorder->frames.items;
  size_t depth = recorder->frames.count;
  while (depth && !activity_ends(frames[depth - 1].kind, frames[depth - 1].subject, kind, subject))
    depth--;
  if (!depth)
    return;
  for (int64_t now = now_ns(); recorder->frames.count >= depth;)
    style->close(recorder, &frames[--recorder->frames.count], now);
}

// The mark makes each member's time count towards the wall time. It is for a parallel region that
// is the outermost construct of one of the program's own threads. A league's threads and their
// waits are hidden from tools, so there the thread that meets it stands for all.
bool activity_on_fork(enum activity_kind kind, const void *code, unsigned requested_size) {
  if (!style->has_forks)
    return false;
  activity_on_begin(
      &(struct activity){ACTIVITY_FORK, code, .team_size = requested_size, .construct = kind});
  return kind == ACTIVITY_PARALLEL && self->frames.items[self->frames.count - 1].is_outermost;
}

void activity_on_joined(void) {
  if (style->has_forks)
    activity_on_end(ACTIVITY_FORK, 0);
}

void activity_on_lock_taken(UNUSED const struct activity *lock) {}
void activity_on_event(UNUSED const void *task_code, UNUSED int change) {}

void recorder_add_device_span(const struct record *span, uint32_t weight) {
  style->add_device_span(recorder_current(), span, weight);
}

// Records for a trace: one for each activity.
#include "record/process.h"
#include "record/recorder.h"

// A briefer wait for a lock found it free, and would only crowd the timeline.
enum { SHORTEST_LOCK_WAIT_NS = 1000 };

static void begin_thread(struct recorder *recorder, ompt_thread_t type) {
  log_append(&recorder->log, &(struct record){RECORD_THREAD, .thread = recorder->id,
                                              .begin = now_ns(), .thread_type = type});
}

static void open_span(struct recorder *recorder, struct frame *frame,
                      UNUSED const struct activity *activity, const struct record *span) {
  frame->record = span ? log_append(&recorder->log, span) : NULL;
}

static void close_span(struct recorder *recorder, const struct frame *frame, int64_t now) {
  if (!frame->record)
    return;
  frame->record->span.end = now;
  if (activity_is_lock(frame->kind) && now - frame->begin < SHORTEST_LOCK_WAIT_NS)
    log_take_back(&recorder->log, frame->record);
}

static void add_device_span(struct recorder *recorder, const struct record *span,
                            UNUSED uint32_t weight) {
  log_append(&recorder->log, span);
}

const struct recording_style style_of_spans = {begin_thread, open_span, close_span, add_device_span,
                                               .has_forks = false};

void spans_add_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count) {
  struct recorder *recorder = recorder_current();
  if (process_is_paused() || !activity_is_of_task(task))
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

#include "report/trace.h"

#include "activity/kind.h"
#include "report/arrows.h"
#include "report/json.h"

#include <omp-tools.h>
#include <string.h>

struct writer {
  yajl_gen json;
  FILE *out;
  struct process *process;
  int64_t origin;
  uint64_t arrows;
  struct table named_threads;
  int workers, helpers, initial_threads;
};

static void begin_event(struct writer *writer, const char *phase, const char *name, int thread) {
  yajl_gen_map_open(writer->json);
  json_text_field(writer->json, "ph", phase);
  json_text_field(writer->json, "name", name);
  json_number_field(writer->json, "pid", writer->process->id);
  json_number_field(writer->json, "tid", thread);
}

static void begin_arguments(struct writer *writer) {
  json_text(writer->json, "args");
  yajl_gen_map_open(writer->json);
}

// One event to a line, for grep.
static void end_event(struct writer *writer) {
  yajl_gen_map_close(writer->json);
  fputc('\n', writer->out);
}

// Frees the name.
static void write_name(struct writer *writer, const char *what, int thread, char *name) {
  begin_event(writer, "M", what, thread);
  begin_arguments(writer);
  json_text_field(writer->json, "name", name);
  yajl_gen_map_close(writer->json);
  end_event(writer);
  free(name);
}

static char *name_of_thread(struct writer *writer, const struct record *record) {
  if (record->thread >= FIRST_STREAM)
    return new_text("device %d stream %d", (record->thread - FIRST_STREAM) / STREAMS_PER_DEVICE,
                    (record->thread - FIRST_STREAM) % STREAMS_PER_DEVICE);
  int type = record->type == RECORD_THREAD ? record->thread_type : ompt_thread_initial;
  if (type == ompt_thread_worker)
    return new_text("worker %d", ++writer->workers);
  if (type == ompt_thread_other)
    return new_text("helper %d", ++writer->helpers);
  return writer->initial_threads++ ? new_text("initial thread %d", writer->initial_threads)
                                   : new_text("initial thread");
}

static void introduce_thread(struct writer *writer, const struct record *record) {
  struct key key = {record->thread, 0, 0};
  if (table_get(&writer->named_threads, key))
    return;
  table_put(&writer->named_threads, key, writer);
  write_name(writer, "thread_name", record->thread, name_of_thread(writer, record));
}

static const char *category_of(enum activity_kind kind) {
  if (activity_is_wait(kind))
    return "wait";
  if (activity_is_task(kind))
    return "task";
  if (activity_is_copy(kind))
    return "transfer";
  if (kind == ACTIVITY_KERNEL)
    return "kernel";
  return activity_is_target(kind) ? "target" : "region";
}

static int64_t end_of(const struct writer *writer, const struct record *span) {
  return span->span.end ? span->span.end : writer->process->end;
}

static void write_span(struct writer *writer, const struct record *span) {
  const char *place = recording_place(writer->process, span->code, span->begin)->label;
  const char *variable = recording_variable(writer->process, span);
  const char *detail = variable ? variable : span->code ? place : "";
  char *name = new_text("%s%s%s", activity_name(span->kind), *detail ? " " : "", detail);
  begin_event(writer, "X", name, span->thread);
  free(name);
  json_text_field(writer->json, "cat", category_of(span->kind));
  json_thousandths_field(writer->json, "ts", span->begin - writer->origin);
  json_thousandths_field(writer->json, "dur", end_of(writer, span) - span->begin);
  begin_arguments(writer);
  if (activity_is_copy(span->kind)) {
    json_number_field(writer->json, "bytes", (int64_t)span->span.bytes);
    json_text_field(writer->json, "at", place);
  }
  const struct kernel_shape *largest =
      span->span.teams ? recording_kernel(writer->process, span->code) : NULL;
  if (largest) {
    struct kernel_shape shape = *largest;
    shape.teams = span->span.teams;
    json_shape_fields(writer->json, &shape);
  }
  if (!span->span.end) {
    json_text(writer->json, "unfinished");
    yajl_gen_bool(writer->json, true);
  }
  yajl_gen_map_close(writer->json);
  end_event(writer);
}

// Perfetto attaches each end to the span that began last on the track, even if that has ended. So
// both have the time at which their span begins. It then draws from the end of the first span.
static void write_arrow_end(struct writer *writer, const char *phase, const struct record *span) {
  begin_event(writer, phase, "dependence", span->thread);
  json_text_field(writer->json, "cat", "dependence");
  json_text_field(writer->json, "bp", "e");
  json_number_field(writer->json, "id", (int64_t)writer->arrows);
  json_thousandths_field(writer->json, "ts", span->begin - writer->origin);
  end_event(writer);
}

static void write_arrow(const struct record *from, const struct record *to, void *argument) {
  struct writer *writer = argument;
  writer->arrows++;
  write_arrow_end(writer, "s", from);
  write_arrow_end(writer, "f", to);
}

static void write_process(struct writer *writer, struct process *process) {
  writer->process = process;
  writer->workers = writer->helpers = writer->initial_threads = 0;
  write_name(writer, "process_name", process->id,
             process->rank < 0 ? new_text("%s", process->name)
                               : new_text("%s, rank %d", process->name, process->rank));
  FOR_EACH(item, &process->records) {
    introduce_thread(writer, *item);
    if ((*item)->type == RECORD_SPAN)
      write_span(writer, *item);
  }
  arrows_visit(process, write_arrow, writer);
  table_clear(&writer->named_threads);
}

void trace_write(FILE *out, struct process *processes, size_t count) {
  struct writer writer = {json_begin(out), out, .origin = count ? processes->begin : 0};
  yajl_gen_map_open(writer.json);
  json_text_field(writer.json, "displayTimeUnit", "ns");
  json_text(writer.json, "traceEvents");
  yajl_gen_array_open(writer.json);
  for (size_t index = 0; index < count; index++)
    write_process(&writer, &processes[index]);
  yajl_gen_array_close(writer.json);
  end_event(&writer);
  yajl_gen_free(writer.json);
}

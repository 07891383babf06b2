// A profile for programs. docs/profiling.md lists the fields.
#include "report/json.h"
#include "report/profile.h"

#include <math.h>

static void begin_list(yajl_gen json, const char *key) {
  json_text(json, key);
  yajl_gen_array_open(json);
}

static void write_place(yajl_gen json, const struct place *place) {
  json_text_field(json, "place", place->label);
  json_text_field(json, "function", place->function);
  json_text_field(json, "file", place->path);
  if (place->line)
    json_number_field(json, "line", place->line);
}

static void write_callers(yajl_gen json, const struct row *row) {
  begin_list(json, "callers");
  FOR_EACH(caller, &row->callers) {
    yajl_gen_map_open(json);
    json_text_field(json, "function", caller->name);
    json_number_field(json, "count", (int64_t)caller->count);
    json_number_field(json, "time_ns", caller->time);
    yajl_gen_map_close(json);
  }
  yajl_gen_array_close(json);
}

static void write_row(yajl_gen json, const struct row *row) {
  yajl_gen_map_open(json);
  json_text_field(json, "construct", activity_name(row->kind));
  write_place(json, row->place);
  json_number_field(json, "count", (int64_t)row->count);
  json_number_field(json, "time_ns", row->time);
  json_number_field(json, "thread_time_ns", row->thread_time);
  if (activity_is_shared(row->kind))
    json_number_field(json, "waited_ns", row->waited);
  if (activity_is_shared(row->kind) || activity_is_barrier(row->kind))
    json_thousandths_field(json, "imbalance", (int64_t)(1000 * row_imbalance(row)));
  if (activity_is_region(row->kind))
    write_callers(json, row);
  json_text_field(json, "variable", row->variable);
  if (activity_is_copy(row->kind))
    json_number_field(json, "bytes", (int64_t)row->bytes);
  if (row->shape)
    json_shape_fields(json, row->shape);
  yajl_gen_map_close(json);
}

static void write_finding(yajl_gen json, const struct finding *finding) {
  yajl_gen_map_open(json);
  json_text_field(json, "topic", finding->topic);
  write_place(json, finding->place);
  json_number_field(json, "saving_ns", finding->saving);
  json_text_field(json, "problem", finding->problem);
  json_text_field(json, "advice", finding->advice);
  yajl_gen_map_close(json);
}

static void write_profile(yajl_gen json, const struct profile *profile) {
  const struct process *process = profile->process;
  yajl_gen_map_open(json);
  json_text_field(json, "program", process->name);
  json_number_field(json, "pid", process->id);
  if (process->rank >= 0)
    json_number_field(json, "rank", process->rank);
  json_number_field(json, "cpus", process->times->cpus);
  json_number_field(json, "wall_ns", profile->wall_time);
  json_number_field(json, "without_cpu_ns", process->times->without_cpu);
  json_text(json, "parts_ns");
  yajl_gen_map_open(json);
  for (int part = 0; part < PARTS; part++)
    json_number_field(json, part_names[part], profile->parts[part]);
  yajl_gen_map_close(json);
  json_thousandths_field(json, "speedup_with_twice_the_cores",
                         (int64_t)(1000 * profile_speedup(profile, 2)));
  json_thousandths_field(json, "speedup_at_most",
                         (int64_t)(1000 * profile_speedup(profile, INFINITY)));
  begin_list(json, "rows");
  FOR_EACH(row, &profile->rows) { write_row(json, row); }
  yajl_gen_array_close(json);
  begin_list(json, "findings");
  FOR_EACH(finding, &profile->findings) { write_finding(json, finding); }
  yajl_gen_array_close(json);
  yajl_gen_map_close(json);
}

void profile_write_json(FILE *out, struct process *processes, size_t count) {
  yajl_gen json = json_begin(out);
  yajl_gen_config(json, yajl_gen_beautify, 1);
  yajl_gen_map_open(json);
  begin_list(json, "processes");
  for (size_t index = 0; index < count; index++) {
    struct profile profile = profile_of(&processes[index]);
    write_profile(json, &profile);
    profile_free(&profile);
  }
  yajl_gen_array_close(json);
  yajl_gen_map_close(json);
  yajl_gen_free(json);
}

// Target constructs and routines reach a tool through the EMI callbacks, the plain ones and the
// device's trace. A deferred construct belongs to a target task, which a helper may run.
// UNSUPPORTED: !clang-22
// RUN: %compile
// RUN: %run emi | FileCheck %s
// RUN: %run plain | FileCheck %s
#include "check.h"

#include <omp-tools.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { N = 1 << 16, ROUNDS = 3 };
static int data[N];
static bool is_quiet;

static ompt_function_lookup_t lookup, device_lookup;
static ompt_device_t *traced;
#define OMPT(name) ((ompt_##name##_t)lookup("ompt_" #name))
#define DEVICE(name) ((ompt_##name##_t)device_lookup("ompt_" #name))
#define SET(event) OMPT(set_callback)(ompt_callback_##event, (ompt_callback_t)on_##event)
#define SAY(...) (is_quiet ? 0 : printf(__VA_ARGS__))

static _Atomic ompt_id_t ids;
static int loads;

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_id_t id, const void *code) {
  uint64_t current_device;
  ompt_id_t current, operation;
  CHECK(OMPT(get_target_info)(&current_device, &current, &operation));
  CHECK(current == id && current_device == (uint64_t)device && task && code);
  SAY("%s %d\n", endpoint == ompt_scope_begin ? "begin" : "end", kind);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                          const void *code) {
  CHECK_EQUAL(target->value != 0, endpoint == ompt_scope_end);
  CHECK_EQUAL(target_task ? target_task->value : 0, kind >= ompt_target_nowait);
  if (endpoint == ompt_scope_begin)
    target->value = ++ids;
  on_target(kind, endpoint, device, task, target->value, code);
}

// The asynchronous form of each kind is 16 more.
static void on_target_data_op(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t type,
                              void *from, int from_device, void *to, int to_device, size_t bytes,
                              const void *code) {
  static const char *const names[] = {"", "alloc", "to", "from", "delete", "associate", "part"};
  CHECK(id && code);
  SAY("%s %zu: %s -> %s\n", names[type % 16], bytes,
      from_device == omp_get_initial_device() ? (from == data ? "data" : "host") : "device",
      to_device == omp_get_initial_device() ? (to == data ? "data" : "host") : "device");
}

static void on_target_data_op_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task,
                                  ompt_data_t *target, ompt_id_t *id, ompt_target_data_op_t type,
                                  void *from, int from_device, void *to, int to_device,
                                  size_t bytes, const void *code) {
  if (endpoint == ompt_scope_begin)
    *id = ++ids;
  else
    on_target_data_op(target->value, *id, type, from, from_device, to, to_device, bytes, code);
}

static void on_target_submit(ompt_id_t target, ompt_id_t id, unsigned teams) {
  CHECK(target && id);
  SAY("kernel of %u teams\n", teams);
}

static void on_target_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id,
                                 unsigned teams) {
  if (endpoint == ompt_scope_begin)
    *id = ++ids;
  else
    on_target_submit(target->value, *id, teams);
}

static void on_target_map(ompt_id_t target, unsigned count, void **hosts, void **devices,
                          size_t *sizes, unsigned *flags, const void *code) {
  CHECK(count == 1 && hosts[0] == data && devices[0] && devices[0] != data);
  SAY("map %zu, flags %#x\n", sizes[0], flags[0] & ~ompt_target_map_flag_implicit);
}

static void on_target_map_emi(ompt_data_t *target, unsigned count, void **hosts, void **devices,
                              size_t *sizes, unsigned *flags, const void *code) {
  on_target_map(target->value, count, hosts, devices, sizes, flags, code);
}

static void on_device_initialize(int number, const char *type, ompt_device_t *device,
                                 ompt_function_lookup_t given, const char *documentation) {
  traced = device;
  device_lookup = given;
  SAY("initialize %d\n", number);
}

static void on_device_load(int number, const char *file, int64_t offset, void *file_address,
                           size_t bytes, void *host, void *device, uint64_t module) {
  CHECK(bytes && host);
  loads++;
}

static void on_device_finalize(int number) { printf("finalize %d\n", number); }

static void on_thread_begin(ompt_thread_t type, ompt_data_t *thread) { thread->value = type; }

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code) {
  task->value = (flags & ompt_task_target) != 0;
}

static atomic_int started_on_helpers, completed;

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  if (status == ompt_task_switch && next->value)
    started_on_helpers += OMPT(get_thread_data)()->value == ompt_thread_other;
  if (status == ompt_task_complete || status == ompt_task_late_fulfill)
    completed += (int)prior->value;
}

static void constructs(void) {
  // CHECK: initialize 0
  // CHECK-NEXT: begin 2
  // CHECK-NEXT: alloc 64: data -> device
  // CHECK-NEXT: to 64: data -> device
  // CHECK-NEXT: map 64, flags 0x1
  // CHECK-NEXT: end 2
#pragma omp target enter data map(to : data[ : 16])
  // CHECK-NEXT: begin 1
  // CHECK-NEXT: map 64, flags 0x3
  // CHECK-NEXT: kernel of 3 teams
  // CHECK-NEXT: end 1
#pragma omp target teams num_teams(3) map(data[ : 16])
  data[omp_get_team_num()] = 1;
  // CHECK-NEXT: begin 4
  // CHECK-NEXT: from 8: device -> data
  // CHECK-NEXT: end 4
#pragma omp target update from(data[ : 2])
  // CHECK-NEXT: begin 11
  // CHECK-NEXT: from 64: device -> data
  // CHECK-NEXT: map 64, flags 0x2
  // CHECK-NEXT: delete 64: device -> data
  // CHECK-NEXT: end 11
#pragma omp target exit data map(from : data[ : 16]) nowait
  while (!completed) {
  }
#pragma omp taskwait
  CHECK(loads == 1 && started_on_helpers == 1 && completed == 1 && data[2] == 1);
}

static void routines(void) {
  // CHECK-NEXT: alloc 32: host -> device
  // CHECK-NEXT: to 32: data -> device
  // CHECK-NEXT: associate 32: data -> device
  // CHECK-NEXT: part 0: data -> device
  // CHECK-NEXT: delete 0: device -> host
  void *memory = omp_target_alloc(32, 0);
  omp_target_memcpy(memory, data, 32, 0, 0, 0, omp_get_initial_device());
  omp_target_associate_ptr(data, memory, 32, 0, 0);
  omp_target_disassociate_ptr(data, 0);
  omp_target_free(memory, 0);
}

static struct interval {
  double begin, end;
} steps[3 * ROUNDS];
static int step_count;

static void on_buffer_request(int device, ompt_buffer_t **buffer, size_t *bytes) {
  *buffer = malloc(*bytes = 4 * sizeof(ompt_record_ompt_t));
}

static void note_step(const ompt_record_ompt_t *record) {
  const ompt_record_target_data_op_t *copy = &record->record.target_data_op;
  bool is_kernel = record->type == ompt_callback_target_submit;
  CHECK(is_kernel || record->type == ompt_callback_target_data_op);
  if (!is_kernel &&
      (copy->optype == ompt_target_data_alloc || copy->optype == ompt_target_data_delete))
    return;
  CHECK(step_count < 3 * ROUNDS && is_kernel == (step_count % 3 == 1) && record->target_id);
  CHECK(is_kernel ? record->record.target_kernel.granted_num_teams == 2
                  : copy->bytes == sizeof data);
  steps[step_count++] = (struct interval){
      DEVICE(translate_time)(traced, record->time),
      DEVICE(translate_time)(traced,
                             is_kernel ? record->record.target_kernel.end_time : copy->end_time)};
}

static void on_buffer_complete(int device, ompt_buffer_t *buffer, size_t bytes,
                               ompt_buffer_cursor_t cursor, int is_owned) {
  for (bool more = bytes > 0; more;
       more = DEVICE(advance_buffer_cursor)(traced, buffer, bytes, cursor, &cursor)) {
    CHECK_EQUAL(DEVICE(get_record_type)(buffer, cursor), ompt_record_ompt);
    note_step(DEVICE(get_record_ompt)(buffer, cursor));
  }
  if (is_owned)
    free(buffer);
}

static void add_one(void) {
#pragma omp target teams distribute parallel for num_teams(2) map(data)
  for (int i = 0; i < N; i++)
    data[i]++;
}

// Each round's copy, kernel and copy lie in that order between the host's clock readings. A GPU's
// clock is matched to the host's only to within a round trip.
static void trace(void) {
  const double slack = 200e-6;
  is_quiet = true;
  CHECK(DEVICE(get_device_num_procs)(traced) > 0);
  CHECK_EQUAL(DEVICE(set_trace_ompt)(traced, 1, ompt_callback_target_data_op), ompt_set_always);
  CHECK_EQUAL(DEVICE(set_trace_ompt)(traced, 1, ompt_callback_target_submit), ompt_set_always);
  CHECK_EQUAL(DEVICE(set_trace_ompt)(traced, 1, ompt_callback_flush), ompt_set_never);
  CHECK(DEVICE(start_trace)(traced, on_buffer_request, on_buffer_complete));
  for (int round = 0; round < ROUNDS; round++) {
    double begin = omp_get_wtime();
    add_one();
    double end = omp_get_wtime();
    CHECK(DEVICE(flush_trace)(traced) && step_count == 3 * round + 3);
    for (const struct interval *step = &steps[3 * round]; step < steps + step_count; step++) {
      CHECK(begin - slack < step->begin && step->begin < step->end && step->end < end + slack);
      printf("round %d: %.1f to %.1f of %.1f us\n", round, (step->begin - begin) * 1e6,
             (step->end - begin) * 1e6, (end - begin) * 1e6);
      CHECK(step == &steps[3 * round] || step[-1].begin < step->begin);
    }
    CHECK(DEVICE(pause_trace)(traced, 1));
    add_one();
    CHECK(DEVICE(pause_trace)(traced, 0));
  }
  CHECK(DEVICE(stop_trace)(traced));
  add_one();
  CHECK(step_count == 3 * ROUNDS && data[N - 1] == 2 * ROUNDS + 1);
  // CHECK-COUNT-9: round
  // CHECK-NEXT: finalize 0
}

int main(int count, char **arguments) {
  omp_get_num_threads();
  if (strcmp(arguments[1], "emi") == 0)
    SET(target_emi), SET(target_data_op_emi), SET(target_submit_emi), SET(target_map_emi);
  else
    SET(target), SET(target_data_op), SET(target_submit), SET(target_map);
  constructs();
  routines();
  trace();
}

static int initialize(ompt_function_lookup_t given, int initial_device, ompt_data_t *tool) {
  lookup = given;
  SET(thread_begin), SET(task_create), SET(task_schedule);
  SET(device_initialize), SET(device_load), SET(device_finalize);
  return 1;
}

static void finalize(ompt_data_t *tool) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize, ompt_data_none};
  return &tool;
}

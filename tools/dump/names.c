#include "dump/names.h"

#include <stdio.h>

// A list ends with a NULL text.
struct name {
  unsigned value;
  const char *text;
};

static const char *find(const struct name *names, unsigned value) {
  while (names->text && names->value != value)
    names++;
  return names->text ? names->text : "unknown";
}

static struct flag_names join(const struct name *names, unsigned flags) {
  struct flag_names joined = {"none"};
  for (size_t length = 0; names->text; names++)
    if (flags & names->value)
      length += snprintf(joined.text + length, sizeof joined.text - length, "%s%s",
                         length ? "|" : "", names->text);
  return joined;
}

// N(x) pairs the constant whose name is PREFIX(x) with "x".
#define N(x) {(unsigned)PREFIX(x), #x}
#define NAMES(...) ((const struct name[]){__VA_ARGS__, {0, NULL}})

#define PREFIX(x) ompt_scope_##x
const char *name_of_endpoint(ompt_scope_endpoint_t endpoint) {
  return find(NAMES(N(begin), N(end), N(beginend)), endpoint);
}

#undef PREFIX
#define PREFIX(x) ompt_thread_##x
const char *name_of_thread(ompt_thread_t type) {
  return find(NAMES(N(initial), N(worker), N(other), N(unknown)), type);
}

#undef PREFIX
#define PREFIX(x) ompt_work_##x
const char *name_of_work(ompt_work_t type) {
  return find(NAMES(N(loop), N(sections), N(single_executor), N(single_other), N(workshare),
                    N(distribute), N(taskloop), N(scope), N(workdistribute), N(loop_static),
                    N(loop_dynamic), N(loop_guided), N(loop_other)),
              type);
}

#undef PREFIX
#define PREFIX(x) ompt_dispatch_##x
const char *name_of_dispatch(ompt_dispatch_t kind) {
  return find(
      NAMES(N(iteration), N(section), N(ws_loop_chunk), N(taskloop_chunk), N(distribute_chunk)),
      kind);
}

#undef PREFIX
#define PREFIX(x) ompt_task_##x
const char *name_of_task_status(ompt_task_status_t status) {
  return find(NAMES(N(complete), N(yield), N(cancel), N(detach), N(early_fulfill), N(late_fulfill),
                    N(switch), {ompt_taskwait_complete, "taskwait_complete"}),
              status);
}

#undef PREFIX
#define PREFIX(x) ompt_dependence_type_##x
const char *name_of_dependence(ompt_dependence_type_t type) {
  return find(NAMES(N(in), N(out), N(inout), N(mutexinoutset), N(source), N(sink), N(inoutset),
                    N(out_all_memory), N(inout_all_memory)),
              type);
}

#undef PREFIX
#define PREFIX(x) ompt_sync_region_##x
const char *name_of_sync_region(ompt_sync_region_t kind) {
  return find(NAMES(N(barrier), N(barrier_implicit), N(barrier_explicit), N(barrier_implementation),
                    N(taskwait), N(taskgroup), N(reduction), N(barrier_implicit_workshare),
                    N(barrier_implicit_parallel), N(barrier_teams)),
              kind);
}

#undef PREFIX
#define PREFIX(x) ompt_mutex_##x
const char *name_of_mutex(ompt_mutex_t kind) {
  return find(NAMES(N(lock), N(test_lock), N(nest_lock), N(test_nest_lock), N(critical), N(atomic),
                    N(ordered)),
              kind);
}

#undef PREFIX
#define PREFIX(x) ompt_##x
const char *name_of_target(ompt_target_t kind) {
  return find(NAMES(N(target), N(target_enter_data), N(target_exit_data), N(target_update),
                    N(target_nowait), N(target_enter_data_nowait), N(target_exit_data_nowait),
                    N(target_update_nowait)),
              kind);
}

#undef PREFIX
#define PREFIX(x) ompt_target_data_##x
const char *name_of_data_op(ompt_target_data_op_t type) {
  return find(NAMES(N(alloc), N(transfer_to_device), N(transfer_from_device), N(delete),
                    N(associate), N(disassociate), N(transfer), N(memset), N(transfer_rect),
                    N(alloc_async), N(transfer_to_device_async), N(transfer_from_device_async),
                    N(delete_async), N(transfer_async), N(memset_async), N(transfer_rect_async)),
              type);
}

#undef PREFIX
#define PREFIX(x) ompt_parallel_##x
struct flag_names names_of_parallel_flags(unsigned flags) {
  return join(NAMES(N(team), N(league), N(invoker_program), N(invoker_runtime)), flags);
}

#undef PREFIX
#define PREFIX(x) ompt_task_##x
struct flag_names names_of_task_flags(unsigned flags) {
  return join(NAMES(N(initial), N(implicit), N(explicit), N(target), N(taskwait), N(undeferred),
                    N(untied), N(final), N(mergeable), N(merged)),
              flags);
}

#undef PREFIX
#define PREFIX(x) ompt_cancel_##x
struct flag_names names_of_cancel_flags(unsigned flags) {
  return join(NAMES(N(parallel), N(sections), N(loop), N(taskgroup), N(activated), N(detected),
                    N(discarded_task)),
              flags);
}

#undef PREFIX
#define PREFIX(x) ompt_target_map_flag_##x
struct flag_names names_of_map_flags(unsigned flags) {
  return join(NAMES(N(to), N(from), N(alloc), N(release), N(delete), N(implicit), N(always),
                    N(present), N(close), N(shared)),
              flags);
}

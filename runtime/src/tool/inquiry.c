// A tool may call these from a signal handler, on any thread: they take no lock, allocate nothing,
// and never make the caller known to the runtime.
#include "tool/inquiry.h"

#include "settings/settings.h"
#include "state/devices.h"
#include "tool/mutexes.h"
#include "tool/records.h"

#include <sched.h>

enum { NO_SUCH_LEVEL = 0, INFORMATION_GIVEN = 2 };

const struct device_tool_hooks *_Atomic tool_device_hooks;

static bool is_event(ompt_callbacks_t event) { return event > 0 && (int)event < CALLBACK_COUNT; }

static ompt_set_result_t ompt_set_callback(ompt_callbacks_t event, ompt_callback_t callback) {
  if (!is_event(event))
    return ompt_set_error;
  SHOW(tool_callbacks[event], callback);
  return ompt_set_always;
}

static int ompt_get_callback(ompt_callbacks_t event, ompt_callback_t *callback) {
  ompt_callback_t registered = is_event(event) ? PEEK(tool_callbacks[event]) : NULL;
  if (registered)
    *callback = registered;
  return registered != NULL;
}

static int ompt_enumerate_states(int current, int *next, const char **next_name) {
#define STATE(name)                                                                                \
  {                                                                                                \
    ompt_state_##name, "ompt_state_" #name                                                         \
  }
  static const struct {
    int state;
    const char *name;
  } states[] = {STATE(undefined),
                STATE(work_serial),
                STATE(work_parallel),
                STATE(work_reduction),
                STATE(wait_barrier_implicit_parallel),
                STATE(wait_barrier_implicit_workshare),
                STATE(wait_barrier_explicit),
                STATE(wait_barrier_implementation),
                STATE(wait_barrier_teams),
                STATE(wait_taskwait),
                STATE(wait_taskgroup),
                STATE(wait_lock),
                STATE(wait_critical),
                STATE(wait_atomic),
                STATE(wait_ordered),
                STATE(wait_target),
                STATE(wait_target_map),
                STATE(wait_target_update),
                STATE(idle),
                STATE(overhead)};
  for (size_t i = 1; i < sizeof states / sizeof states[0]; i++) {
    if (states[i - 1].state == current) {
      *next = states[i].state;
      *next_name = states[i].name;
      return true;
    }
  }
  return false;
}

static int ompt_enumerate_mutex_impls(int current, int *next, const char **next_name) {
  if (current != ompt_mutex_impl_none)
    return false;
  *next = MUTEX_IMPLEMENTATION;
  *next_name = "tomte_spin_then_futex";
  return true;
}

static ompt_data_t *ompt_get_thread_data(void) { return tool_self ? &tool_self->data : NULL; }

static struct tool_task *task_if_any(void) { return tool_self ? current_task() : NULL; }

static int ompt_get_state(ompt_wait_id_t *wait_id) {
  const struct tool_task *task = task_if_any();
  if (wait_id)
    *wait_id = task ? PEEK(task->wait_id) : ompt_wait_id_none;
  if (!task)
    return tool_self ? ompt_state_idle : ompt_state_undefined;
  ompt_state_t state = PEEK(task->state);
  bool is_work = state == ompt_state_work_serial || state == ompt_state_work_parallel;
  return is_work && task->own.frame.enter_frame.ptr ? ompt_state_overhead : (int)state;
}

static int ompt_get_parallel_info(int level, ompt_data_t **parallel_data, int *team_size) {
  const struct tool_task *task = level < 0 ? NULL : task_if_any();
  for (; task && level > 0; level--)
    task = PEEK(task->region)->encountering;
  if (!task)
    return NO_SUCH_LEVEL;
  if (parallel_data)
    *parallel_data = region_data(task);
  if (team_size)
    *team_size = PEEK(PEEK(task->region)->size);
  return INFORMATION_GIVEN;
}

// The task whose frames are next on the stack, or would be if the region had one thread.
static struct tool_task *enclosing_task(const struct tool_task *task) {
  return PEEK(task->parent) ? PEEK(task->below) : PEEK(task->region)->encountering;
}

static int ompt_get_task_info(int level, int *flags, ompt_data_t **task_data, ompt_frame_t **frame,
                              ompt_data_t **parallel_data, int *thread_num) {
  struct tool_task *task = level < 0 ? NULL : task_if_any();
  for (; task && level > 0; level--)
    task = enclosing_task(task);
  if (!task)
    return NO_SUCH_LEVEL;
  if (flags)
    *flags =
        PEEK(task->flags) | (PEEK(task->flags) & ompt_task_implicit ? ompt_task_undeferred : 0);
  if (task_data)
    *task_data = &task->own.data;
  if (frame)
    *frame = &task->own.frame;
  if (parallel_data)
    *parallel_data = region_data(task);
  if (thread_num)
    *thread_num = PEEK(task->flags) & ompt_task_initial ? 0 : PEEK(task->number);
  return INFORMATION_GIVEN;
}

// A task's data is one block, so there is never another.
static int ompt_get_task_memory(void **address, size_t *size, int block) {
  const struct tool_task *task = task_if_any();
  bool exists = task && block == 0 && task->own.bytes;
  *address = exists ? task->own.memory : NULL;
  *size = exists ? task->own.bytes : 0;
  return false;
}

static int ompt_get_num_procs(void) { return places_process_cpu_count(); }
static int ompt_get_proc_id(void) { return sched_getcpu(); }

static int ompt_get_place_proc_ids(int place, int room, int *ids) {
  const struct cpu_mask *mask = places_mask(place);
  if (!mask)
    return 0;
  int count = 0;
  FOR_EACH_CPU(cpu, mask) {
    if (count < room)
      ids[count] = cpu;
    count++;
  }
  return count;
}

static struct placement current_placement(void) {
  const struct member *member = thread_self ? thread_self->member : NULL;
  return member ? member->placement : (struct placement){.place = -1};
}

static int ompt_get_place_num(void) { return current_placement().place; }

static int ompt_get_partition_place_nums(int room, int *places) {
  struct placement placement = current_placement();
  for (int i = 0; i < MIN(room, placement.count); i++)
    places[i] = (placement.first + i) % places_count();
  return placement.count;
}

static int ompt_get_target_info(uint64_t *device, ompt_id_t *target_id, ompt_id_t *host_op_id) {
  const struct device_tool_hooks *hooks = PEEK(tool_device_hooks);
  return hooks && hooks->get_target_info(device, target_id, host_op_id);
}

// Each thread counts in a range of its own. A handler may interrupt any step.
static uint64_t ompt_get_unique_id(void) {
  enum { RANGE_BITS = 40 };
  static _Atomic uint64_t ranges;
  static FAST_THREAD_LOCAL _Atomic uint64_t latest;
  uint64_t none = 0;
  if (!atomic_load_explicit(&latest, memory_order_relaxed))
    atomic_compare_exchange_strong_explicit(
        &latest, &none,
        (atomic_fetch_add_explicit(&ranges, 1, memory_order_relaxed) + 1) << RANGE_BITS,
        memory_order_relaxed, memory_order_relaxed);
  return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}

static const void *tomte_get_body(void) {
  const struct tool_task *task = task_if_any();
  return task && return_address_of(task) ? task->own.construct_body : NULL;
}

static const char *tomte_get_variable(void) {
  const struct device_tool_hooks *hooks = PEEK(tool_device_hooks);
  return hooks ? hooks->get_variable() : NULL;
}

static bool tomte_get_kernel(struct tool_kernel *kernel) {
  const struct device_tool_hooks *hooks = PEEK(tool_device_hooks);
  return hooks && hooks->get_kernel(kernel);
}

static int tomte_get_cpu_count(void) { return settings.cpu_count; }

ompt_interface_fn_t inquiry_lookup(const char *name) {
  static const struct tool_entry entries[] = {
      TOOL_ENTRY(ompt_set_callback),
      TOOL_ENTRY(ompt_get_callback),
      TOOL_ENTRY(ompt_enumerate_states),
      TOOL_ENTRY(ompt_enumerate_mutex_impls),
      TOOL_ENTRY(ompt_get_thread_data),
      TOOL_ENTRY(ompt_get_state),
      TOOL_ENTRY(ompt_get_parallel_info),
      TOOL_ENTRY(ompt_get_task_info),
      TOOL_ENTRY(ompt_get_task_memory),
      TOOL_ENTRY(ompt_get_num_procs),
      TOOL_ENTRY(ompt_get_proc_id),
      {"ompt_get_num_places", (ompt_interface_fn_t)places_count},
      TOOL_ENTRY(ompt_get_place_proc_ids),
      TOOL_ENTRY(ompt_get_place_num),
      TOOL_ENTRY(ompt_get_partition_place_nums),
      {"ompt_get_num_devices", (ompt_interface_fn_t)devices_count},
      TOOL_ENTRY(ompt_get_target_info),
      TOOL_ENTRY(ompt_get_unique_id),
      TOOL_ENTRY(tomte_get_body),
      TOOL_ENTRY(tomte_get_variable),
      TOOL_ENTRY(tomte_get_kernel),
      TOOL_ENTRY(tomte_get_cpu_count),
      {0}};
  return tool_entry_find(entries, name);
}

const tool_callback_slot *inquiry_connect_devices(const struct device_tool_hooks *hooks) {
  SHOW(tool_device_hooks, hooks);
  return tool_callbacks;
}

// The body of a target task makes its one call from code that the compiler generated, so the
// construct is where the task was created.
struct tool_context tool_current_context(void) {
  struct tool_task *task = current_task();
  if (PEEK(task->flags) & ompt_task_target)
    return (struct tool_context){PEEK(task->origin.return_address), &PEEK(task->parent)->own.data,
                                 &task->own.data};
  return (struct tool_context){return_address_of(task), &task->own.data, NULL};
}

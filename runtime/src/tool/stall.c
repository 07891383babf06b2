// No thread is stopped for the report, so one that is running may be shown in a mixture of states.
#include "tool/stall.h"

#include "tool/records.h"
#include "tool/tasks.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

// A stack that is being changed may seem to have a loop.
enum { DEEPEST_STACK = 100000, MOST_NAMED = 8 };

#define READ(field) INSPECT(inspector, field)
#define PRINT(...) fprintf(inspector->out, __VA_ARGS__)

#define FOR_EACH_THREAD(thread)                                                                    \
  for (const struct tool_thread *thread = INSPECT_VARIABLE(inspector, tool_threads); thread;       \
       thread = READ((thread)->next))                                                              \
    if (READ((thread)->type) && READ((thread)->type) != ompt_thread_unknown)

void stall_print_site(const struct inspector *inspector, const char *location,
                      const void *return_address) {
  char text[PATH_MAX];
  int file_end = 0, line_start = 0;
  inspect_text(inspector, location, text, sizeof text);
  (void)sscanf(text, ";%*[^;]%n;%*[^;];%n", &file_end, &line_start);
  long line = line_start ? strtol(text + line_start, NULL, 10) : 0;
  if (line > 0) {
    PRINT("%.*s:%ld", file_end - 1, text + 1, line);
    return;
  }
  text[0] = '\0';
  if (return_address)
    inspector->name_code((const char *)return_address - 1, text, sizeof text);
  PRINT("%s", text[0] ? text : "an unknown place");
}

static void print_at(const struct inspector *inspector, const struct site *site) {
  PRINT(" at ");
  stall_print_site(inspector, READ(site->location), READ(site->return_address));
}

static void print_holder(const struct inspector *inspector, ompt_wait_id_t mutex) {
  FOR_EACH_THREAD(thread) {
    for (int slot = 0; slot < READ(thread->held_count); slot++) {
      if (READ(thread->held[slot].id) == mutex) {
        PRINT("    held by thread %d, which took it", READ(thread->gtid));
        print_at(inspector, &thread->held[slot].site);
        PRINT("\n");
      }
    }
  }
}

// Whether `task`, somewhere on the stack of `thread`, has to go on before `waiter` can.
static bool holds_up(const struct inspector *inspector, const struct tool_task *waiter,
                     const struct tool_thread *thread, const struct tool_task *task) {
  ompt_state_t state = READ(waiter->state);
  if (state == ompt_state_wait_taskwait)
    return READ(task->parent) == waiter;
  if (state == ompt_state_wait_taskgroup)
    return (uintptr_t)READ(task->group) == READ(waiter->wait_id);
  // The end of a region is not the same barrier as any other.
  bool is_there = task == READ(thread->current) && READ(task->wait_id) == READ(waiter->wait_id) &&
                  (READ(task->state) == ompt_state_wait_barrier_implicit_parallel) ==
                      (state == ompt_state_wait_barrier_implicit_parallel);
  return READ(task->region) == READ(waiter->region) && !is_there;
}

static bool thread_holds_up(const struct inspector *inspector, const struct tool_task *waiter,
                            const struct tool_thread *thread) {
  const struct tool_task *task = READ(thread->current);
  for (int depth = 0; task && depth < DEEPEST_STACK; depth++, task = READ(task->below))
    if (holds_up(inspector, waiter, thread, task))
      return true;
  return false;
}

static void print_awaited_threads(const struct inspector *inspector,
                                  const struct tool_task *waiter) {
  int count = 0;
  FOR_EACH_THREAD(thread) {
    if (thread_holds_up(inspector, waiter, thread) && count++ < MOST_NAMED)
      PRINT("%s thread %d", count == 1 ? "    held up by" : ",", READ(thread->gtid));
  }
  if (count > MOST_NAMED)
    PRINT(" and %d more", count - MOST_NAMED);
  if (count)
    PRINT("\n");
}

static const char *describe(ompt_state_t state) {
  static const char *const texts[] = {
      [ompt_state_work_serial] = "works",
      [ompt_state_work_parallel] = "works",
      [ompt_state_work_reduction] = "combines a reduction",
      [ompt_state_wait_barrier_implicit_parallel] = "waits at the end of the region",
      [ompt_state_wait_barrier_implicit_workshare] = "waits at the end of the construct",
      [ompt_state_wait_barrier_explicit] = "waits at the barrier",
      [ompt_state_wait_barrier_implementation] = "waits at the barrier",
      [ompt_state_wait_barrier_teams] = "waits at the end of the teams",
      [ompt_state_wait_taskwait] = "waits for child tasks",
      [ompt_state_wait_taskgroup] = "waits for the taskgroup",
      [ompt_state_wait_lock] = "waits for the lock",
      [ompt_state_wait_critical] = "waits for the critical section",
      [ompt_state_wait_atomic] = "waits for the atomic construct",
      [ompt_state_wait_ordered] = "waits for an earlier iteration",
      [ompt_state_wait_target] = "waits for the target region",
      [ompt_state_wait_target_map] = "waits for the device to map data",
      [ompt_state_wait_target_update] = "waits for the device to copy data",
      [ompt_state_idle] = "is idle"};
  return (size_t)state < sizeof texts / sizeof texts[0] && texts[state] ? texts[state]
                                                                        : "is in an unknown state";
}

static void print_context(const struct inspector *inspector, const struct tool_task *task) {
  const struct tool_region *region = READ(task->region);
  if (READ(task->parent)) {
    PRINT("    in the task created");
    print_at(inspector, &task->origin);
    PRINT("\n");
  }
  if (READ(region->flags) && !(READ(task->flags) & ompt_task_target)) {
    PRINT("    number %d of %d in the region", READ(task->number), READ(region->size));
    print_at(inspector, &region->site);
    PRINT("\n");
  } else if (!READ(region->flags) && READ(region->site.return_address)) {
    PRINT("    in the target region");
    print_at(inspector, &region->site);
    PRINT("\n");
  }
}

static void print_thread(const struct inspector *inspector, const struct tool_thread *thread) {
  static const char *const types[] = {[0] = "ended",
                                      [ompt_thread_initial] = "initial",
                                      [ompt_thread_worker] = "worker",
                                      [ompt_thread_other] = "helper",
                                      [ompt_thread_unknown] = "starting"};
  const struct tool_task *task = READ(thread->current);
  ompt_state_t state = task ? READ(task->state) : ompt_state_idle;
  PRINT("  thread %d (%s, LWP %d", READ(thread->gtid),
        types[MIN((unsigned)READ(thread->type), (unsigned)ompt_thread_unknown)],
        READ(thread->system_id));
  if (READ(thread->first_data))
    PRINT(", OMPT id %" PRIu64, READ(thread->first_data));
  PRINT(") %s", describe(state));
  if (state == ompt_state_wait_lock)
    PRINT(" %#" PRIx64, READ(task->wait_id));
  if (state_is_wait(state))
    print_at(inspector, &task->call);
  PRINT("\n");
  if (state >= ompt_state_wait_mutex && state < ompt_state_wait_target)
    print_holder(inspector, READ(task->wait_id));
  else if (state_is_wait(state) && state < ompt_state_wait_mutex)
    print_awaited_threads(inspector, task);
  if (task)
    print_context(inspector, task);
}

// In the order of their numbers, whatever that of the records.
void stall_print_threads(const struct inspector *inspector) {
  for (int previous = -1;;) {
    const struct tool_thread *next = NULL;
    int lowest = INT32_MAX;
    FOR_EACH_THREAD(thread) {
      int gtid = READ(thread->gtid);
      if (gtid > previous && gtid < lowest) {
        next = thread;
        lowest = gtid;
      }
    }
    if (!next)
      return;
    print_thread(inspector, next);
    previous = lowest;
  }
}

void stall_print_events(const struct inspector *inspector) {
  int count = 0;
  for (const struct tool_task *task = INSPECT_VARIABLE(inspector, tool_unfulfilled.first); task;
       task = READ(task->next)) {
    if (count++ >= MOST_NAMED)
      continue;
    PRINT("  the event of the task created");
    print_at(inspector, &task->origin);
    PRINT(" is not fulfilled\n");
  }
  if (count > MOST_NAMED)
    PRINT("  nor are %d more events\n", count - MOST_NAMED);
}

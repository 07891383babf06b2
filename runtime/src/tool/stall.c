// Nothing is stopped for the report, so threads that are not stalled may appear as they never were.
// gdb/tomte.py writes the same report from outside the process, and a test compares the two.
#include "tool/stall.h"

#include "tool/inquiry.h"
#include "tool/records.h"
#include "tool/tasks.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A stack that is being changed may seem to have a loop.
enum { DEEPEST_STACK = 100000, MOST_NAMED = 8 };

#define FOR_EACH_THREAD(thread)                                                                    \
  for (const struct tool_thread *thread = PEEK(tool_threads); thread; thread = (thread)->next)     \
    if (PEEK((thread)->type) && PEEK((thread)->type) != ompt_thread_unknown)

struct code_query {
  FILE *out;
  uintptr_t address;
};

static int print_if_inside(struct dl_phdr_info *file, UNUSED size_t size, void *argument) {
  const struct code_query *query = argument;
  uintptr_t offset = query->address - file->dlpi_addr;
  for (int i = 0; i < file->dlpi_phnum; i++) {
    const ElfW(Phdr) *part = &file->dlpi_phdr[i];
    if (part->p_type == PT_LOAD && offset - part->p_vaddr < part->p_memsz) {
      fprintf(query->out, "%s+%#" PRIxPTR,
              *file->dlpi_name ? file->dlpi_name : program_invocation_name, offset);
      return true;
    }
  }
  return false;
}

// Not dladdr, which waits for a dlopen that may be the very thing that hangs.
void stall_print_site(FILE *out, const char *location, const void *return_address) {
  int file_end = 0, line_start = 0;
  if (location)
    (void)sscanf(location, ";%*[^;]%n;%*[^;];%n", &file_end, &line_start);
  long line = line_start ? strtol(location + line_start, NULL, 10) : 0;
  if (line > 0)
    fprintf(out, "%.*s:%ld", file_end - 1, location + 1, line);
  else if (!return_address || !dl_iterate_phdr(print_if_inside, &(struct code_query){
                                                   out, (uintptr_t)return_address - 1}))
    fputs("an unknown place", out);
}

static void print_at(FILE *out, const struct site *site) {
  fputs(" at ", out);
  stall_print_site(out, PEEK(site->location), PEEK(site->return_address));
}

static void print_holder(FILE *out, ompt_wait_id_t mutex) {
  FOR_EACH_THREAD(thread) {
    for (int slot = 0; slot < PEEK(thread->held_count); slot++) {
      if (PEEK(thread->held[slot].id) == mutex) {
        fprintf(out, "    held by thread %d, which took it", PEEK(thread->gtid));
        print_at(out, &thread->held[slot].site);
        fputc('\n', out);
      }
    }
  }
}

// Whether `task`, somewhere on the stack of `thread`, has to go on before `waiter` can.
static bool holds_up(const struct tool_task *waiter, const struct tool_thread *thread,
                     const struct tool_task *task) {
  ompt_state_t state = PEEK(waiter->state);
  if (state == ompt_state_wait_taskwait)
    return PEEK(task->parent) == waiter;
  if (state == ompt_state_wait_taskgroup)
    return (uintptr_t)PEEK(task->group) == PEEK(waiter->wait_id);
  // The end of a region is not the same barrier as any other.
  bool is_there = task == PEEK(thread->current) && PEEK(task->wait_id) == PEEK(waiter->wait_id) &&
                  (PEEK(task->state) == ompt_state_wait_barrier_implicit_parallel) ==
                      (state == ompt_state_wait_barrier_implicit_parallel);
  return PEEK(task->region) == PEEK(waiter->region) && !is_there;
}

static bool thread_holds_up(const struct tool_task *waiter, const struct tool_thread *thread) {
  const struct tool_task *task = PEEK(thread->current);
  for (int depth = 0; task && depth < DEEPEST_STACK; depth++, task = PEEK(task->below))
    if (holds_up(waiter, thread, task))
      return true;
  return false;
}

static void print_awaited_threads(FILE *out, const struct tool_task *waiter) {
  int count = 0;
  FOR_EACH_THREAD(thread) {
    if (thread_holds_up(waiter, thread) && count++ < MOST_NAMED)
      fprintf(out, "%s thread %d", count == 1 ? "    held up by" : ",", PEEK(thread->gtid));
  }
  if (count > MOST_NAMED)
    fprintf(out, " and %d more", count - MOST_NAMED);
  if (count)
    fputc('\n', out);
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
  return texts[state];
}

static void print_context(FILE *out, const struct tool_task *task) {
  const struct tool_region *region = PEEK(task->region);
  if (PEEK(task->parent)) {
    fputs("    in the task created", out);
    print_at(out, &task->origin);
    fputc('\n', out);
  }
  if (PEEK(region->flags) && !(PEEK(task->flags) & ompt_task_target)) {
    fprintf(out, "    number %d of %d in the region", PEEK(task->number), PEEK(region->size));
    print_at(out, &region->site);
    fputc('\n', out);
  }
}

static void print_thread(FILE *out, const struct tool_thread *thread) {
  static const char *const types[] = {[0] = "ended",
                                      [ompt_thread_initial] = "initial",
                                      [ompt_thread_worker] = "worker",
                                      [ompt_thread_other] = "helper",
                                      [ompt_thread_unknown] = "starting"};
  const struct tool_task *task = PEEK(thread->current);
  ompt_state_t state = task ? PEEK(task->state) : ompt_state_idle;
  fprintf(out, "  thread %d (%s, LWP %d", PEEK(thread->gtid), types[PEEK(thread->type)],
          PEEK(thread->system_id));
  if (PEEK(thread->first_data))
    fprintf(out, ", OMPT id %" PRIu64, PEEK(thread->first_data));
  fprintf(out, ") %s", describe(state));
  if (state == ompt_state_wait_lock)
    fprintf(out, " %#" PRIx64, PEEK(task->wait_id));
  if (state_is_wait(state))
    print_at(out, &task->call);
  fputc('\n', out);
  if (state >= ompt_state_wait_mutex && state < ompt_state_wait_target)
    print_holder(out, PEEK(task->wait_id));
  else if (state_is_wait(state) && state < ompt_state_wait_mutex)
    print_awaited_threads(out, task);
  if (task)
    print_context(out, task);
}

// In the order of their numbers, whatever that of the records.
static void print_threads(FILE *out) {
  for (int previous = -1;;) {
    const struct tool_thread *next = NULL;
    int lowest = INT32_MAX;
    FOR_EACH_THREAD(thread) {
      int gtid = PEEK(thread->gtid);
      if (gtid > previous && gtid < lowest) {
        next = thread;
        lowest = gtid;
      }
    }
    if (!next)
      return;
    print_thread(out, next);
    previous = lowest;
  }
}

struct event_list {
  FILE *out;
  int count;
};

static void print_event(const struct tool_task *task, void *argument) {
  struct event_list *list = argument;
  if (list->count++ >= MOST_NAMED)
    return;
  fputs("  the event of the task created", list->out);
  print_at(list->out, &task->origin);
  fputs(" is not fulfilled\n", list->out);
}

// Not through stderr, whose lock a stalled thread may hold.
void stall_report(const char *cause) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    return;
  fprintf(out, "tomte: stall report for process %d: %s\n", getpid(), cause);
  print_threads(out);
  struct event_list events = {out, 0};
  tool_list_events(print_event, &events);
  if (events.count > MOST_NAMED)
    fprintf(out, "  nor are %d more events\n", events.count - MOST_NAMED);
  const struct device_tool_hooks *devices = PEEK(tool_device_hooks);
  if (devices)
    devices->report_streams(out);
  if (fclose(out) == 0)
    (void)dprintf(STDERR_FILENO, "%s", text);
  free(text);
}

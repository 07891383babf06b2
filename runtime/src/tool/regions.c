#include "tool/regions.h"

#include "base/heap.h"
#include "tool/order.h"
#include "tool/records.h"
#include "tool/waits.h"
#include "tool/work.h"

static struct tool_region *new_region(int flags, int size) {
  struct tool_region *region = tool_self->free_regions;
  if (region)
    tool_self->free_regions = region->next_free;
  else
    region = HEAP_NEW(struct tool_region);
  region->data = (ompt_data_t)ompt_data_none;
  region->encountering = current_task();
  region->team = NULL;
  SHOW(region->flags, flags);
  SHOW(region->size, size);
  site_copy(&region->site, region->encountering ? &region->encountering->call : &(struct site){0});
  return region;
}

static void free_region(struct tool_region *region) {
  region->next_free = tool_self->free_regions;
  tool_self->free_regions = region;
}

static struct tool_region *begin_region(int kind, int size) {
  struct tool_task *task = current_task();
  int flags = kind | (task->own.program_runs_region ? ompt_parallel_invoker_program
                                                    : ompt_parallel_invoker_runtime);
  struct tool_region *region = new_region(flags, size);
  NOTIFY(parallel_begin, &task->own.data, &task->own.frame, &region->data, size, flags,
         return_address_of(task));
  order_release(&region->fork);
  return region;
}

static void end_region(struct tool_region *region) {
  order_acquire(&region->join);
  NOTIFY(parallel_end, &region->data, &region->encountering->own.data, PEEK(region->flags),
         PEEK(region->site.return_address));
  free_region(region);
}

static void begin_task(struct tool_region *region, int number, int flags) {
  struct tool_task *task = tool_self->free_tasks;
  if (task)
    tool_self->free_tasks = task->next;
  else
    task = HEAP_NEW(struct tool_task);
  task_record_clear(task);
  task->own.next_barrier = &region->barriers[0];
  if ((PEEK(region->flags) & ompt_parallel_invoker_program) && current_task())
    task_set_program_frame(task);
  SHOW(task->region, region);
  SHOW(task->number, number);
  SHOW(task->flags, flags);
  site_copy(&task->origin, &region->site);
  task_push(task);
  order_acquire(&region->fork);
  NOTIFY(implicit_task, ompt_scope_begin, &region->data, &task->own.data, PEEK(region->size),
         PEEK(region->flags) ? number : 1, flags);
}

// The specification passes NULL for the region. But no other event ends an initial task's implicit
// region, so libomp passes it here, and Archer 14 relies on that.
void tool_report_implicit_task_end(void) {
  struct tool_task *task = current_task();
  struct tool_region *region = PEEK(task->region);
  int flags = PEEK(task->flags);
  bool is_implicit = !PEEK(region->flags);
  NOTIFY(implicit_task, ompt_scope_end, is_implicit ? &region->data : NULL, &task->own.data,
         flags & ompt_task_initial ? 0 : PEEK(region->size), is_implicit ? 1 : PEEK(task->number),
         flags);
}

void tool_implicit_task_end(void) {
  struct tool_task *task = current_task();
  struct tool_region *region = PEEK(task->region);
  tool_work_end();
  tool_report_implicit_task_end();
  order_release(&region->join);
  task_pop();
  task->next = tool_self->free_tasks;
  tool_self->free_tasks = task;
  if (!PEEK(region->flags))
    free_region(region);
}

static void begin_final_barrier(ompt_sync_region_t kind) {
  struct tool_task *task = current_task();
  // The body has returned, even if it was the program that called it.
  task->own.frame = NO_FRAMES;
  task->own.barrier_kind = kind;
  site_copy(&task->call, &task->origin);
  tool_barrier_begin();
}

static void end_final_barrier(void) {
  tool_barrier_end(false);
  tool_implicit_task_end();
}

void tool_parallel_begin(int requested_size) {
  tool_self->forking = begin_region((int)ompt_parallel_team, requested_size);
}

static void run_worker(struct thread *thread, void *const *words) {
  struct tool_region *region = words[0];
  begin_task(region, thread->member->number, ompt_task_implicit);
  region->body.run(thread, region->body.words);
  begin_final_barrier(ompt_sync_region_barrier_implicit_parallel);
}

static void finish_member(UNUSED struct thread *thread, UNUSED void *const *words) {
  end_final_barrier();
}

const struct region *tool_parallel_fork(struct team *team, const struct region *body) {
  struct tool_region *region = tool_self->forking;
  if (!region)
    return body;
  region->team = team;
  SHOW(region->size, team->size);
  if (body)
    region->body = *body;
  region->wrapper = (struct region){run_worker, {region}};
  return &region->wrapper;
}

void tool_parallel_enter(void) {
  struct tool_region *region = tool_self->forking;
  tool_self->forking = NULL;
  if (region)
    begin_task(region, 0, ompt_task_implicit);
}

const struct region *tool_parallel_join(const struct team *team) {
  struct tool_region *region = PEEK(current_task()->region);
  if (region->team != team)
    return NULL;
  begin_final_barrier(ompt_sync_region_barrier_implicit_parallel);
  region->wrapper = (struct region){finish_member, {region}};
  return &region->wrapper;
}

void tool_parallel_end(const struct region *finish) { end_region(finish->words[0]); }

struct tool_region *tool_league_begin(int size) { return begin_region(ompt_parallel_league, size); }

void tool_league_end(struct tool_region *league) { end_region(league); }

void tool_league_step(int number, int size) {
  struct tool_region *league = number ? PEEK(current_task()->region) : tool_league_begin(size);
  if (number) {
    tool_initial_join_begin();
    tool_initial_join_end();
  }
  if (number < size)
    tool_initial_task_begin(league, number);
  else
    end_region(league);
}

void tool_initial_task_begin(struct tool_region *league, int number) {
  begin_task(league ? league : new_region(0, 1), number, ompt_task_initial);
}

void tool_initial_join_begin(void) {
  bool in_league = PEEK(PEEK(current_task()->region)->flags) & ompt_parallel_league;
  begin_final_barrier(in_league ? ompt_sync_region_barrier_teams
                                : ompt_sync_region_barrier_implicit_parallel);
}

void tool_initial_join_end(void) { end_final_barrier(); }

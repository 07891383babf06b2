#include "tool/tasks.h"

#include "base/heap.h"
#include "tool/order.h"
#include "tool/records.h"

#include <stdlib.h>

_Static_assert(sizeof(struct tool_task) + sizeof(void *) <= TOOL_TASK_BYTES, "it has room");

struct tool_event_list tool_unfulfilled;

static struct tool_task *record_of(struct task *task) { return (struct tool_task *)(task + 1); }

void tool_task_allocate(struct task *task, size_t data_bytes) {
  struct tool_task *record = record_of(task);
  task_record_clear(record);
  record->link = NULL;
  record->own.memory = task->data;
  record->own.bytes = data_bytes;
  site_set(&record->origin, NULL, NULL);
}

void tool_task_declare(struct task *task, int flags) {
  record_of(task)->own.declared_flags |= flags;
}

int tool_task_declared(struct task *task) { return record_of(task)->own.declared_flags; }

void tool_task_set_chunk(struct task *task, uint64_t start, uint64_t iterations) {
  record_of(task)->own.chunk = (ompt_dispatch_chunk_t){start, iterations};
}

// Neither compiler tells `out` from `inout`.
static void notify_dependences(struct tool_task *record, struct dependence_list dependences) {
  static const ompt_dependence_type_t types[] = {
      [DEPEND_IN] = ompt_dependence_type_in,
      [DEPEND_OUT] = ompt_dependence_type_inout,
      [DEPEND_INOUTSET] = ompt_dependence_type_inoutset,
      [DEPEND_MUTEXINOUTSET] = ompt_dependence_type_mutexinoutset,
      [DEPEND_ALL_MEMORY] = ompt_dependence_type_out_all_memory};
  if (!PEEK(tool_callbacks[ompt_callback_dependences]))
    return;
  ompt_dependence_t few[16], *items = few;
  if (dependences.count > sizeof few / sizeof few[0])
    items = heap_allocate(dependences.count * sizeof *items, _Alignof(ompt_dependence_t));
  for (size_t i = 0; i < dependences.count; i++) {
    struct dependence item = dependences.items[i];
    void *address = item.kind == DEPEND_ALL_MEMORY ? NULL : (void *)item.address;
    items[i] = (ompt_dependence_t){{.ptr = address}, types[item.kind]};
  }
  NOTIFY(dependences, &record->own.data, items, (int)dependences.count);
  if (items != few)
    free(items);
}

static struct dependence_list duplicate(struct dependence_list list) {
  struct dependence *items = heap_allocate(list.count * sizeof *items, _Alignof(struct dependence));
  // Not memcpy, whose writes the detector would see.
  for (size_t i = 0; i < list.count; i++)
    items[i] = (struct dependence){list.items[i].address, list.items[i].kind};
  return (struct dependence_list){items, list.count};
}

static int flags_of(const struct task *task, int declared, bool undeferred) {
  int flags = declared & (ompt_task_target | ompt_task_taskwait) ? 0 : ompt_task_explicit;
  return flags | declared | (undeferred ? ompt_task_undeferred : 0) |
         (task->flags & TASK_FINAL ? ompt_task_final : 0);
}

void tool_task_create(struct task *task, struct dependence_list dependences, bool undeferred) {
  struct tool_task *record = record_of(task);
  struct tool_task *parent = current_task();
  if (PEEK(record->flags))
    return;
  int flags = flags_of(task, record->own.declared_flags, undeferred);
  record->own.next_barrier = parent->own.next_barrier;
  SHOW(record->parent, parent);
  SHOW(record->region, PEEK(parent->region));
  SHOW(record->group, task->group);
  SHOW(record->flags, flags);
  site_copy(&record->origin, &parent->call);
  NOTIFY(task_create, &parent->own.data, &parent->own.frame, &record->own.data, flags,
         dependences.count != 0, return_address_of(parent));
  if (dependences.count)
    notify_dependences(record, dependences);
  if (dependences.count && order_is_annotated)
    record->own.dependences = duplicate(dependences);
  order_release(&record->start);
}

void tool_task_predecessors(struct task *task, struct task *const *predecessors, size_t count) {
  for (size_t i = 0; i < count; i++)
    NOTIFY(task_dependence, &record_of(predecessors[i])->own.data, &record_of(task)->own.data);
}

void tool_task_yield(void) { current_task()->own.is_yielding = true; }

void tool_task_suspend(struct task *task) {
  struct tool_task *record = record_of(task);
  record->own.frame = NO_FRAMES;
  NOTIFY(task_schedule, &record->own.data, ompt_task_yield, &PEEK(record->below)->own.data);
  order_release(&record->start);
  task_pop();
}

void tool_task_start(struct task *task, int cancellation) {
  struct tool_task *record = record_of(task);
  struct tool_task *prior = current_task();
  tool_task_create(task, (struct dependence_list){0}, true);
  order_acquire(&record->start);
  order_acquire_dependences(PEEK(record->parent), record->own.dependences);
  SHOW(record->number, PEEK(prior->number));
  task_push(record);
  if (PEEK(record->flags) & ompt_task_taskwait)
    return;
  NOTIFY(task_schedule, &prior->own.data,
         prior->own.is_yielding ? ompt_task_yield : ompt_task_switch, &record->own.data);
  prior->own.is_yielding = false;
  if (cancellation)
    NOTIFY(cancel, &record->own.data, cancellation | ompt_cancel_discarded_task, NULL);
  else if (record->own.chunk.iterations)
    NOTIFY(dispatch, region_data(record), &record->own.data, ompt_dispatch_taskloop_chunk,
           (ompt_data_t){.ptr = &record->own.chunk});
}

void tool_task_start_in_program(struct task *task) {
  task_set_program_frame(record_of(task));
  tool_task_start(task, 0);
}

// The end of the body and the release of a hold may come at the same time. Under the lock, the
// tool hears either `early_fulfill` and then `complete`, or `detach` and then `late_fulfill`.
void tool_task_end(struct task *task, bool is_cancelled) {
  struct tool_task *record = record_of(task);
  record->own.frame = NO_FRAMES;
  if (record->own.has_holds)
    mutex_lock(&record->own.hold_lock);
  record->own.has_ended = true;
  if (PEEK(record->flags) & ompt_task_taskwait)
    NOTIFY(task_schedule, &record->own.data, ompt_taskwait_complete, NULL);
  else
    NOTIFY(task_schedule, &record->own.data,
           record->own.holds ? ompt_task_detach
           : is_cancelled    ? ompt_task_cancel
                             : ompt_task_complete,
           &PEEK(record->below)->own.data);
  if (record->own.has_holds) {
    order_release(&record->end);
    mutex_unlock(&record->own.hold_lock);
  }
  task_pop();
}

void tool_task_complete(struct task *task) {
  struct tool_task *record = record_of(task);
  if (!order_is_annotated)
    return;
  struct tool_task *parent = PEEK(record->parent);
  if (record->own.has_holds)
    order_acquire(&record->end);
  order_release_dependences(parent, record->own.dependences);
  free((void *)record->own.dependences.items);
  order_release(&parent->children);
  order_release(record->own.next_barrier);
  if (PEEK(record->group))
    order_release(PEEK(record->group));
}

void tool_task_hold(struct task *task) {
  struct tool_task *record = record_of(task);
  mutex_lock(&record->own.hold_lock);
  record->own.has_holds = true;
  record->own.holds++;
  mutex_unlock(&record->own.hold_lock);
}

void tool_task_await_event(struct task *task) {
  struct tool_task *record = record_of(task);
  mutex_lock(&tool_unfulfilled.lock);
  record->link = &tool_unfulfilled.first;
  if ((record->next = tool_unfulfilled.first))
    record->next->link = &record->next;
  tool_unfulfilled.first = record;
  mutex_unlock(&tool_unfulfilled.lock);
}

static void unlist_event(struct tool_task *record) {
  mutex_lock(&tool_unfulfilled.lock);
  if (record->link && (*record->link = record->next))
    record->next->link = record->link;
  record->link = NULL;
  mutex_unlock(&tool_unfulfilled.lock);
}

void tool_task_release_hold(struct task *task, bool is_event) {
  struct tool_task *record = record_of(task);
  if (is_event)
    unlist_event(record);
  mutex_lock(&record->own.hold_lock);
  if (--record->own.holds == 0 && record->own.has_ended)
    NOTIFY(task_schedule, &record->own.data, ompt_task_late_fulfill, NULL);
  else if (is_event)
    NOTIFY(task_schedule, &record->own.data, ompt_task_early_fulfill, NULL);
  order_release(&record->end);
  mutex_unlock(&record->own.hold_lock);
}

void tool_forget_events(void) { tool_unfulfilled.lock = (struct mutex){0}; }

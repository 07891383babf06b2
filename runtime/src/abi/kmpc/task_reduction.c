#include "abi/kmpc/kmpc.h"
#include "base/message.h"
#include "task/reduction.h"
#include "task/taskwait.h"

struct kmpc_reduction_item {
  void *shared;
  void *original;
  size_t bytes;
  void (*initialise)(void *copy, void *original);
  void (*finalise)(void *copy);
  void (*combine)(void *into, void *from);
  uint32_t flags;
};

// Before clang 11 an item had no original, and its initialiser ignores the second argument.
struct kmpc_old_reduction_item {
  void *shared;
  size_t bytes;
  void (*initialise)(void *copy, void *original);
  void (*finalise)(void *copy);
  void (*combine)(void *into, void *from);
  uint32_t flags;
};

static struct task_reduction_item decode_item(const struct kmpc_reduction_item *item) {
  enum { VARIABLE_LENGTH = 1 };
  return (struct task_reduction_item){.shared = item->shared,
                                      .original = item->original ? item->original : item->shared,
                                      .bytes = item->bytes,
                                      .initialise = item->initialise,
                                      .finalise = item->finalise,
                                      .combine = item->combine,
                                      .needs_length =
                                          item->initialise && (item->flags & VARIABLE_LENGTH)};
}

EXPORT void *__kmpc_taskred_init(UNUSED int32_t gtid, int32_t count,
                                 const struct kmpc_reduction_item *given) {
  struct task_reduction_item *items = task_reductions_begin(thread_self, count);
  for (int32_t i = 0; i < count; i++)
    items[i] = decode_item(&given[i]);
  return thread_self->task->group;
}

EXPORT void *__kmpc_task_reduction_init(UNUSED int32_t gtid, int32_t count,
                                        const struct kmpc_old_reduction_item *given) {
  struct task_reduction_item *items = task_reductions_begin(thread_self, count);
  for (const struct kmpc_old_reduction_item *old = given; old < given + count; old++)
    *items++ = decode_item(&(struct kmpc_reduction_item){
        old->shared, NULL, old->bytes, old->initialise, old->finalise, old->combine, old->flags});
  return thread_self->task->group;
}

// reduction(task, ...): each thread gathers its own tasks into its private variable, and the
// ordinary reduction that follows combines those.
EXPORT void *__kmpc_taskred_modifier_init(CALL_SITE, UNUSED int32_t is_worksharing, int32_t count,
                                          const struct kmpc_reduction_item *given) {
  ENTRY_SCOPE(AT_IDENT);
  taskgroup_begin(thread_current())->implicit = true;
  return __kmpc_taskred_init(gtid, count, given);
}

EXPORT void *__kmpc_task_reduction_modifier_init(CALL_SITE, UNUSED int32_t is_worksharing,
                                                 int32_t count,
                                                 const struct kmpc_old_reduction_item *given) {
  ENTRY_SCOPE(AT_IDENT);
  taskgroup_begin(thread_current())->implicit = true;
  return __kmpc_task_reduction_init(gtid, count, given);
}

EXPORT void __kmpc_task_reduction_modifier_fini(CALL_SITE, UNUSED int32_t is_worksharing) {
  ENTRY(taskgroup_end(thread_self), AT_IDENT);
}

EXPORT void *__kmpc_task_reduction_get_th_data(UNUSED int32_t gtid, struct taskgroup *group,
                                               void *item) {
  struct thread *thread = thread_current();
  void *copy = task_reductions_copy(thread, group ? group : thread->task->group, item);
  if (!copy)
    message_fatal(NULL, "in_reduction: no enclosing construct reduces the variable at %p", item);
  return copy;
}

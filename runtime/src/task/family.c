#include "task/family.h"

#include "task/dependence_table.h"
#include "task/record.h"
#include "task/tally.h"

static void expect_children(struct task *parent, int64_t deque_floor, uint64_t posts_rejected) {
  if (parent->flags & TASK_HAS_CHILDREN)
    return;
  parent->flags |= TASK_HAS_CHILDREN;
  parent->deque_floor = deque_floor;
  tally_init(&parent->tally);
  parent->table = NULL;
  parent->posts_rejected = posts_rejected;
}

// A taskgroup counts the tasks created directly in it. Their descendants keep those live.
static void enter_scope(struct task *task, struct task *parent) {
  struct taskgroup *group = task->group;
  task->scope = group && group->owner == parent ? &group->tally : &parent->tally;
  task->scope->owed += TALLY_LIVE;
}

void family_count(struct thread *thread, struct task *task) {
  struct member *member = thread->member;
  struct task *parent = task_parent(task);
  assert(parent == thread->task && !(task->flags & TASK_COUNTED));
  expect_children(parent, deque_bottom(&member->deque), posted_count(&member->team->posted));
  parent->tally.owed += TALLY_INCOMPLETE;
  enter_scope(task, parent);
  task->flags |= TASK_COUNTED;
  task_set_team(task, member->team);
  if (thread->small_tasks.free)
    task_prefetch(thread->small_tasks.free);

  // From here on the team's waiting threads look for tasks. Whatever publishes this task orders
  // the store before it.
  _Atomic uint64_t *task_phase = &member->team->task_phase;
  if (atomic_load_explicit(task_phase, memory_order_relaxed) < member->position.phase)
    atomic_store_explicit(task_phase, member->position.phase, memory_order_seq_cst);
}

// Returns whether the tally's task must now be retired.
static bool settle(const struct thread *thread, const struct task *owner, struct tally *tally,
                   uint64_t amount) {
  if (!thread || thread->task != owner)
    return tally_settle(tally, amount);
  tally->owed -= amount;
  return false;
}

// Takes `amount` off a scope that `owner` has. Retires the ancestors that waited for nothing else.
static void leave_scope(struct thread *thread, struct task *owner, struct tally *scope,
                        uint64_t amount) {
  for (; settle(thread, owner, scope, amount); amount = TALLY_LIVE) {
    struct task *retired = owner;
    owner = task_parent(retired);
    scope = retired->scope;
    task_free(thread, retired);
  }
}

// The task and all its descendants are complete.
static void retire(struct thread *thread, struct task *task, uint64_t amount) {
  struct task *parent = task_parent(task);
  struct tally *scope = task->scope;
  task_free(thread, task);
  leave_scope(thread, parent, scope, amount);
}

void family_report_slowly(struct thread *thread, struct completions *unreported) {
  struct completions batch = *unreported;
  *unreported = (struct completions){0};
  struct task *parent = task_parent(batch.newest);
  struct tally *scope = batch.newest->scope;
  slab_put_foreign(&batch.newest->home->small_tasks, &batch.newest->block, &batch.oldest->block,
                   batch.count);
  uint64_t amount = batch.count * (TALLY_INCOMPLETE + TALLY_LIVE);
  if (scope != &parent->tally) {
    settle(thread, parent, &parent->tally, batch.count * TALLY_INCOMPLETE);
    amount = batch.count * TALLY_LIVE;
  }
  leave_scope(thread, parent, scope, amount);
}

static void keep_unreported(struct completions *unreported, struct task *task) {
  assert(!unreported->count || task->scope == unreported->newest->scope);
  if (unreported->count++)
    task->block.next = &unreported->newest->block;
  else
    unreported->oldest = task;
  unreported->newest = task;
}

// A task keeps its ancestors' records, so a chain of tasks that each create the next would keep
// them all. One generation in so many therefore moves, as it ends, to its nearest unfinished
// ancestor.
enum { GENERATIONS_PER_MOVE = 128 };

static struct {
  OWN_LINE _Atomic uint64_t count;
} moves;

static NOINLINE void skip_ended_ancestors(struct thread *thread, struct task *task) {
  struct task *old_parent = task_parent(task), *parent = old_parent;
  struct tally *old_scope = task->scope;
  for (; tally_has_ended(&parent->tally); parent = task_parent(parent))
    task->scope = parent->scope;
  if (parent == old_parent)
    return;
  tally_add_live(task->scope);
  atomic_store_explicit(&task->parent, parent, memory_order_relaxed);
  atomic_fetch_add_explicit(&moves.count, 1, memory_order_release);
  atomic_thread_fence(memory_order_release); // keeps the count ahead of the frees
  leave_scope(thread, old_parent, old_scope, TALLY_LIVE);
}

void family_complete(struct thread *thread, struct task *task, struct completions *unreported) {
  struct task *parent = task_parent(task);
  bool has_heirs = false;
  if (task->flags & TASK_HAS_CHILDREN) {
    if (task->table)
      dependence_table_free(task->table);
    has_heirs = tally_outstanding(&task->tally) != 0;
  }

  if (!(task->flags & TASK_COUNTED)) {
    if (!has_heirs) {
      task_free(thread, task);
      return;
    }
    expect_children(parent, task->deque_floor, task->posts_rejected);
    enter_scope(task, parent);
  } else {
    if (unreported && !has_heirs && task->home != thread &&
        !(task->flags & (TASK_LARGE | TASK_DATA_ON_HEAP))) {
      keep_unreported(unreported, task);
      return;
    }
    if (!has_heirs && task->scope == &parent->tally) {
      retire(thread, task, TALLY_INCOMPLETE + TALLY_LIVE);
      return;
    }
    settle(thread, parent, &parent->tally, TALLY_INCOMPLETE);
  }
  if (has_heirs && UNLIKELY(task_depth(task) % GENERATIONS_PER_MOVE == 0))
    skip_ended_ancestors(thread, task);
  if (!has_heirs || tally_end(&task->tally))
    retire(thread, task, TALLY_LIVE);
}

static bool walk_up_to(const struct task *task, const struct task *ancestor) {
  uint32_t ancestor_depth = task_depth(ancestor);
  for (uint32_t depth = UINT32_MAX; task && task != ancestor; task = task_parent(task)) {
    uint32_t next_depth = task_depth(task);
    if (next_depth <= ancestor_depth || next_depth >= depth)
      return false;
    depth = next_depth;
  }
  return task != NULL;
}

// A walk that overlaps a move may have passed through records that were freed under it.
bool family_descends_from(const struct task *task, const struct task *ancestor) {
  for (;;) {
    uint64_t moves_before = atomic_load_explicit(&moves.count, memory_order_acquire);
    bool descends = walk_up_to(task, ancestor);
    atomic_thread_fence(memory_order_acquire); // pairs with skip_ended_ancestors
    if (atomic_load_explicit(&moves.count, memory_order_relaxed) == moves_before)
      return descends;
  }
}

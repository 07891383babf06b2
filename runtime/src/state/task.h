// The record of a task, implicit or explicit. task/ has the behaviour.
//
// A task stays on one thread for as long as it has unfinished children; see task/yield.h for when
// it may move. So an explicit task's record comes from the slab of its parent's thread.
#pragma once

#include "base/slab.h"
#include "settings/icvs.h"
#include "wait/mutex.h"

// Counts unfinished children; task/tally.h has the protocol.
struct tally {
  uint64_t owed;
  _Atomic uint64_t settled;
  struct parker *_Atomic waiter;
};

// From a slab, since a child may read the tally just after the group has ended.
struct taskgroup {
  struct slab_block block;
  struct taskgroup *outer;
  struct task *owner;
  struct task_reductions *reductions; // task/reduction.h
  uintptr_t *compiled_reductions;     // gcc's, which compiled code lays out and combines
  atomic_bool cancelled;
  bool implicit; // opened by the runtime for reductions alone, and invisible to `cancel`
  _Alignas(CACHE_LINE) struct tally tally;
};

enum task_flag {
  // Set before the task is submitted.
  TASK_IMPLICIT = 1 << 0,
  TASK_FINAL = 1 << 1,
  TASK_TAKES_GTID = 1 << 2, // the entry is clang's entry(gtid, data), not gcc's entry(data)
  TASK_HAS_DESTRUCTOR = 1 << 3,
  TASK_HAS_PRIORITY = 1 << 4,
  TASK_DETACHED = 1 << 5,     // completion waits for `holds`
  TASK_TARGET = 1 << 6,       // a deferred target task, run by a hidden helper
  TASK_ASYNCHRONOUS = 1 << 7, // a target task whose device may work while the host goes on
  TASK_DATA_ON_HEAP = 1 << 8,
  TASK_LARGE = 1 << 9,         // from the slab of large tasks
  TASK_MUST_RUN = 1 << 10,     // cancellation does not discard it
  TASK_OBSERVED = 1 << 18,     // the record of tool/tasks.h follows this one
  TASK_POOL = 1 << 19,         // a free agent may run it
  TASK_AMID_POOL = 1 << 20,    // it or an ancestor has threadset(omp_pool)
  TASK_NEEDS_NUMBER = 1 << 21, // a thread of the team has to run it, even if it is undeferred
  TASK_ONLY_SUBMITS = 1 << 30, // its front end has stated BODY_ONLY_SUBMITS
  TASK_UNTIED = 1 << 22,
  TASK_INHERITED = TASK_FINAL | TASK_AMID_POOL,
  // Set on submission.
  TASK_COUNTED = 1 << 11,   // in its parent's tally
  TASK_DEPENDENT = 1 << 12, // the dependence fields are valid
  TASK_AWAITED = 1 << 13,   // its creator runs it once it is ready
  TASK_EXCLUSIVE = 1 << 14, // has mutexinoutset dependences
  // Set by the thread that runs it.
  TASK_HAS_CHILDREN = 1 << 15,  // the fields about children are valid
  TASK_HAS_NEXT_PART = 1 << 16, // clang cuts an untied task into parts, one call each
  TASK_YIELDED = 1 << 23,       // an untied task has passed a taskyield in this part
};

// "A successor waits for the task on whose list this is." The successor owns it, and keeps its own
// address in the last word of the edge's cache line.
struct edge {
  struct edge *next;
};

enum { INLINE_EDGES = 4 };

union task_entry {
  void (*plain)(void *data);
  int32_t (*with_gtid)(int32_t gtid, void *data);
  const void *address;
};

// A place in an inbox, for a task or a helper's job.
struct inbox_link {
  struct inbox_link *next;
};

struct task {
  // Written for every task. Thieves read `parent` and `depth` of tasks that they do not own yet.
  union {
    struct slab_block block;
    struct inbox_link link;
    struct task *newer; // among the posted tasks
  };
  struct task *_Atomic parent;
  _Atomic uint32_t depth; // greater than the parent's; 0 for an implicit task
  uint32_t flags;
  struct taskgroup *group; // the innermost
  union task_entry entry;
  void *data;
  uint32_t children_since_wait; // since it last waited for any, modulo 2^32
  int32_t priority;             // with TASK_HAS_PRIORITY
  union task_entry destructor;
  struct icvs icvs;
  struct thread *home; // constant: whose slab this is from

  // For tasks that are counted.
  struct tally *scope;     // counts this task until its descendants are complete too
  _Atomic uintptr_t venue; // see task_team
  union {
    int64_t deque_floor;  // what this thread has queued from here on descends from this task
    uint64_t post_number; // until it starts, if it is posted
  };

  // About its children, which write here when they finish on other threads.
  _Alignas(CACHE_LINE) struct tally tally;
  union {
    struct dependence_table *table; // of the children
    struct task *older;             // until it starts, if it is posted
  };
  uint64_t posts_rejected;     // none of them descends from this task; see state/posted_tasks.h
  struct mutex exclusion_lock; // of the children

  // For tasks with the flag that calls for them.
  _Atomic int32_t holds;
  struct exclusions *exclusions;
  struct device_work *device_work; // with TASK_ASYNCHRONOUS, and NULL for any other dependent task

  // For dependent tasks; task/graph.h has the protocol.
  _Alignas(CACHE_LINE) uint64_t serial;
  struct edge *_Atomic successors;
  _Atomic uint32_t blockers;
  uint32_t edge_count;
  union {
    struct edge inline_edges[INLINE_EDGES];
    void *edge_memory; // for more than that
  };
  struct task *self; // constant: the word before any task's data points to the task
};
_Static_assert(sizeof(struct task) == 4 * CACHE_LINE, "grouped by writer and by use");

static inline struct task *task_parent(const struct task *task) {
  return atomic_load_explicit(&task->parent, memory_order_relaxed);
}

// `venue` is the team's address, plus one for a pool task. Thieves read it as they do `parent`.
static inline struct team *task_team(const struct task *task) {
  return (struct team *)(atomic_load_explicit(&task->venue, memory_order_relaxed) & ~(uintptr_t)1);
}

static inline bool task_is_in_pool(const struct task *task) {
  return atomic_load_explicit(&task->venue, memory_order_relaxed) & 1;
}

static inline void task_set_team(struct task *task, const struct team *team) {
  atomic_store_explicit(&task->venue, (uintptr_t)team | ((task->flags & TASK_POOL) != 0),
                        memory_order_relaxed);
}

static inline uint32_t task_depth(const struct task *task) {
  return atomic_load_explicit(&task->depth, memory_order_relaxed);
}

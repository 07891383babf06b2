// The records of a team and of its members. team/ has the behaviour.
//
// A team belongs to its primary thread, and keeps its workers between regions. Teams and members
// are recycled and never freed: a worker may still be reading them after the join.
#pragma once

#include "base/deque.h"
#include "settings/places.h"
#include "state/inbox.h"
#include "state/posted_tasks.h"
#include "state/task.h"
#include "state/thread.h"
#include "state/workshare.h"

#include <sys/queue.h>

// The number of the team of a league that may combine its reduction next.
struct turn {
  _Atomic int team_number;
  struct event has_moved;
};

// An initial thread and all the teams nested in it.
struct contention_group {
  int device;            // -1 on the host
  void *region_argument; // libomptarget's, in a region on the host device
  int team_number;
  int league_size;
  struct turn *reduction_turn; // shared by the teams of a league, until this one has had it
  bool shares_cpus;            // default teams shrink to the free CPUs
  int default_team_size;       // nthreads-var as the group began
  _Atomic int workers;         // counted only under a thread limit
};

// What each member of a team runs. `words` mean something to `run` alone.
enum { REGION_WORDS = 5, MORE_REGION_WORDS = 64 };
struct region {
  void (*run)(struct thread *thread, void *const *words);
  void *words[REGION_WORDS];
};

// Where a member stands in the sequence of constructs that its whole team goes through.
struct team_position {
  uint64_t phase; // grows at each barrier and each fork
  uint32_t singles;
  uint16_t workshares;
  uint16_t team_size;
};

// Everything that a worker needs to start, in the one line that it polls.
struct go_line {
  _Atomic uint64_t phase;
  uint32_t singles;
  uint16_t workshares;
  uint16_t team_size; // 0 sends the worker away
  struct region region;
};
_Static_assert(sizeof(struct go_line) == CACHE_LINE, "one miss for a fork");
_Static_assert(MAX_TEAM_SIZE <= UINT16_MAX, "fits the go line");

// Forks, barriers, joins and reductions all follow one tree; see state/tree.h.
enum { TREE_RADIX = 4 };

// A node of the tree at which threads meet; team/barrier.c has the protocol.
struct gate {
  _Atomic uint32_t word;
  // At the barrier's root: the single constructs claimed. The last to arrive has the line.
  _Atomic uint32_t singles;
  // At the join's root, since the join most often comes next.
  struct mutex reduction_lock;
  OWN_LINE struct parker *_Atomic sleepers[TREE_RADIX];
};

// How a member treats the tasks that it creates; task/pace.h has the policy. All zero is valid.
struct pace {
  // The verdict that stands, by the length of the deque.
  uint32_t queues_below;
  uint32_t runs_from;
  uint32_t runs_for; // this many lengths
  uint8_t queue_doublings;
  uint8_t backlog_doublings;
  bool was_filled_by_one;
  int64_t bottom_when_full;
  int64_t reverses_above; // see queue_pop
};

struct member {
  // Constant while the member has a thread.
  struct team *team;
  struct thread *thread;
  int number;

  // Only the member's thread uses these.
  OWN_LINE struct team_position position;
  struct pace pace;
  struct domain *domain; // NULL until it has looked for tasks in a large team
  struct placement placement;
  struct mutex *reduction_lock; // held between the two halves of a reduction
  void *loop_memory;            // gcc's scratch memory for the current construct
  // Which words its worksharing constructs use; loop/workshare.h has the protocol.
  uint64_t counted_phase;
  int constructs_left;     // in the rings or the block, during that phase
  uint16_t rings_ready_at; // the construct whose zeroing it has done last
  struct block_row *block; // the team's row, then each member's; NULL while the rings serve
  void *block_memory;
  struct loop loop;
  struct doacross doacross;

  OWN_LINE struct go_line go;
  OWN_LINE struct gate barrier_gate;
  OWN_LINE struct gate join_gate;
  OWN_LINE void *_Atomic reduction_data;
  struct parker *_Atomic sleeps_on; // these three are for task/sleepers.h
  _Atomic uint32_t sleeping_members;
  const struct task *_Atomic sleeps_in; // NULL if it takes any task
  _Atomic int last_victim;     // whose deque it tries first; set by itself, and by whoever wakes it
  struct event iteration_done; // for ordered and doacross loops, chosen by iteration
  struct ring claims;
  struct deque deque;
  struct task implicit_task;
};

enum { DOMAIN_HASH_BITS = 6 };

struct member_list {
  int capacity;
  struct member *_Atomic members[];
};

struct team {
  // Written by the primary between regions, and only if they change.
  struct member_list *_Atomic list;
  struct member *primary;
  struct member *outer; // the primary's place in the enclosing team; NULL for an initial team
  struct contention_group *contention_group;
  int size;
  int level;
  int active_level;
  enum proc_bind proc_bind;
  // gcc's code made the region. Its tasks are queued even in a team of one, and chains of dependent
  // tasks take turns.
  bool follows_libgomp;
  struct placement primary_placement;
  uint64_t float_mode;         // of the primary at the fork, or NO_FLOAT_MODE if each keeps its own
  const int32_t *nested_sizes; // what is left of a num_threads list for teams inside it, or NULL
  struct icvs icvs;

  // Only the primary uses these.
  OWN_LINE struct team *next_spare;
  struct member *interrupted_member; // what the primary goes back to
  struct task *interrupted_task;
  bool is_solo;        // never has workers
  int counted_workers; // in contention_group
  void *region_memory; // freed at the join
  struct contention_group own_group;

  // Other leaders may take its idle workers; team/pool.c has the protocol.
  _Atomic int thread_count; // members that have a thread, in this region or not
  _Atomic int reserved;     // members that nobody may take
  atomic_bool lends;        // it reserves its workers only for the length of a region
  int adapted_count;        // members whose threads have got the CPUs of the present leader
  struct team *next_in_pool;

  // Read by every waiting thread, and seldom written.
  OWN_LINE _Atomic uint64_t task_phase; // the latest phase in which a task was deferred
  _Atomic uint64_t cancelled_phase;     // in which the region was cancelled, or 0
  _Atomic uint64_t cancelled_workshare_phase;
  const struct member *_Atomic main_producer; // may queue more tasks; see task/pace.c
  _Atomic uint64_t sleeping_groups;
  _Atomic int agents; // free agents that are its guests; task/free_agents.c has the protocol
  _Atomic int agent_allowance;

  // Words of the region that the go line has no room for.
  OWN_LINE void *more_words[MORE_REGION_WORDS];

  // Lists of the domains of task/domain.h, by a hash of their cache.
  OWN_LINE struct domain *_Atomic domains[1 << DOMAIN_HASH_BITS];

  OWN_LINE struct posted_tasks posted;
  struct inbox yielded; // tasks that have made way for others; see task/yield.h and search.c
  OWN_LINE struct gate barrier_root;
  void *copyprivate_data;
  OWN_LINE struct gate join_root;
  OWN_LINE struct mutex memory_lock;
  LIST_HEAD(, team_memory) memory;
  struct ring progress;
};

// Both loads pair with team_add_member.
static inline struct member *team_member(const struct team *team, int number) {
  struct member_list *list = atomic_load_explicit(&team->list, memory_order_acquire);
  return atomic_load_explicit(&list->members[number], memory_order_acquire);
}

// NULL for a number that the team has never had.
static inline struct member *team_member_if_any(const struct team *team, int number) {
  return number < atomic_load_explicit(&team->list, memory_order_acquire)->capacity
             ? team_member(team, number)
             : NULL;
}

static inline int member_team_size(const struct member *member) {
  return member->position.team_size;
}

// Whether the member's ordinary tasks run as they are created, for want of any other thread.
static inline bool member_runs_tasks_alone(const struct member *member) {
  return member_team_size(member) == 1 && !member->team->follows_libgomp;
}

static inline void team_set_follows_libgomp(struct team *team, bool follows) {
  if (UNLIKELY(team->follows_libgomp != follows)) {
    team->follows_libgomp = follows;
    team->primary->pace = (struct pace){0};
  }
}

static inline bool team_is_cancelled(const struct team *team) {
  return atomic_load_explicit(&team->cancelled_phase, memory_order_seq_cst) != 0;
}

// The member at `level` from which this one descends, or NULL.
const struct member *member_ancestor(const struct member *member, int level);

// A team whose only member so far is `primary`.
struct team *team_create(struct thread *primary);
// The member with the next number, which the team may have had before, run by `thread`.
struct member *team_add_member(struct team *team, struct thread *thread);

// Makes `member` the thread's place, and starts its implicit task.
static inline void member_begin(struct member *member, const struct icvs *icvs) {
  member->implicit_task.icvs = *icvs;
  atomic_signal_fence(memory_order_release); // a signal handler may ask about the new place
  member->thread->member = member;
  member->thread->task = &member->implicit_task;
}

// A team of one that interrupts the thread's task. The caller sets its place in the nest.
struct team *team_take_solo(struct thread *thread);
// Makes the thread an initial thread, in a contention group of its own, which is returned.
struct contention_group *team_begin_initial(struct thread *thread, const struct icvs *icvs);
// Goes back to the interrupted task, and keeps the team for later.
void team_end(struct thread *thread);

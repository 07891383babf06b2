// A combining tree (state/tree.h). At each node is a gate, where up to TREE_RADIX siblings meet.
//
// A thread arrives only when all the tasks that descend from its implicit task are complete. So
// when everyone has arrived there are no tasks left, and nothing has to count them team-wide. It
// goes on running other threads' tasks while it waits.
//
// A gate's word is a generation and, below it, a count. The additions of one round sum to exactly
// GENERATION, so the last of them opens the gate and leaves the count at zero, whatever the size
// of the team. At an inner gate each arrival adds one. The last to arrive goes on to the parent
// gate for all of them, and adds the remainder once that has opened. At the root, the first
// sibling's arrival includes the remainder, so the last arrival opens it with no further step.
//
// Every addition is sequentially consistent. The chain of them orders what any thread did before
// the barrier with what any thread does after it, and pairs with the announcement of a sleeper,
// which first stores its parker in the gate so that the opener can wake it.
//
// In a crowded team, each step down the tree would wait for a thread to get a CPU. So there the
// last to arrive opens an inner gate before it goes on, and everyone watches the root. Only
// sleepers are still woken down the tree.
//
// The join has gates of its own, since a cancelled region may leave the barrier's half full.
#include "team/barrier.h"

#include "loop/workshare.h"
#include "state/tree.h"
#include "task/scheduler.h"
#include "task/tally.h"
#include "task/taskwait.h"
#include "tool/waits.h"

enum { GENERATION = 1 << 8 };

// A gate that has yet to open. It has opened once its generation differs from this one.
struct watch {
  const struct gate *gate;
  uint32_t generation;
};

// One thread's stop at one gate. Its seat is its position among the siblings there.
struct visit {
  const struct team *team;
  struct gate *gate;
  struct watch watch;
  int seat;
  int siblings;
  bool is_root;
};

static uint32_t add_to(struct gate *gate, uint32_t amount) {
  return atomic_fetch_add_explicit(&gate->word, amount, memory_order_seq_cst);
}

static void wake_sleepers(struct gate *gate) {
  for (int seat = 0; seat < TREE_RADIX; seat++) {
    // Nobody removes a parker after the sleep, so most of these calls find the thread awake.
    struct parker *parker = atomic_load_explicit(&gate->sleepers[seat], memory_order_seq_cst);
    if (UNLIKELY(parker))
      parker_wake(parker);
  }
}

static void leave_parker(void *argument, struct parker *parker) {
  struct visit *visit = argument;
  atomic_store_explicit(&visit->gate->sleepers[visit->seat], parker, memory_order_seq_cst);
}

// For a gate that cannot open without the caller, which has not arrived yet.
static struct watch start_watch(const struct gate *gate) {
  return (struct watch){gate, atomic_load_explicit(&gate->word, memory_order_relaxed) / GENERATION};
}

static bool has_opened(const void *argument) {
  const struct watch *watch = &((const struct visit *)argument)->watch;
  return atomic_load_explicit(&watch->gate->word, memory_order_acquire) / GENERATION !=
         watch->generation;
}

static bool has_opened_or_is_cancelled(const void *argument) {
  return has_opened(argument) || team_is_cancelled(((const struct visit *)argument)->team);
}

// An inner gate lives in the member of its second sibling, which is second at no other gate.
ALWAYS_INLINE struct visit locate(struct member *member, int stride, bool join) {
  struct team *team = member->team;
  int size = member_team_size(member);
  int first = tree_first_sibling(member->number, stride);
  struct visit visit = {.team = team,
                        .seat = (member->number - first) >> __builtin_ctz(stride),
                        .siblings = tree_sibling_count(first, stride, size),
                        .is_root = stride * TREE_RADIX >= size};
  if (visit.is_root) {
    visit.gate = join ? &team->join_root : &team->barrier_root;
  } else if (visit.siblings > 1) {
    struct member *keeper = team_member(team, first + stride);
    visit.gate = join ? &keeper->join_gate : &keeper->barrier_gate;
  }
  return visit;
}

// Returns whether the caller is the last.
ALWAYS_INLINE bool arrive(struct visit *visit) {
  uint32_t amount = visit->is_root && visit->seat == 0 ? GENERATION - (visit->siblings - 1) : 1;
  uint32_t word = add_to(visit->gate, amount);
  visit->watch = (struct watch){visit->gate, word / GENERATION};
  return (word + amount) % GENERATION == (visit->is_root ? 0 : (uint32_t)visit->siblings);
}

static void open_inner(const struct visit *visit) {
  add_to(visit->gate, GENERATION - visit->siblings);
}

ALWAYS_INLINE void finish_own_tasks(struct thread *thread) {
  const struct member *member = thread->member;
  if (atomic_load_explicit(&member->team->task_phase, memory_order_relaxed) >=
      member->position.phase)
    taskwait_in_barrier(thread);
}

static bool leave_cancelled(struct member *member) {
  // The canceller may have passed a barrier whose opening this thread has not seen.
  member->position.phase =
      atomic_load_explicit(&member->team->cancelled_phase, memory_order_relaxed);
  return true;
}

// Returns whether the region is cancelled.
ALWAYS_INLINE bool await_opening(struct thread *thread, struct visit *visit) {
  scheduler_wait_for_team(thread, has_opened_or_is_cancelled, leave_parker, visit);
  return team_is_cancelled(visit->team);
}

// Passes the gates from `stride` up, and then lets go of those who wait where this thread was last.
// `root` is NULL unless the team is crowded.
static bool climb(struct thread *thread, int stride, const struct watch *root) {
  struct visit visit = locate(thread->member, stride, false);
  if (!visit.gate)
    return climb(thread, stride * TREE_RADIX, root);
  if (!arrive(&visit)) {
    if (root)
      visit.watch = *root;
    return await_opening(thread, &visit);
  }
  if (!visit.is_root) {
    if (root)
      open_inner(&visit);
    if (climb(thread, stride * TREE_RADIX, root))
      return true;
    if (!root)
      open_inner(&visit);
  }
  wake_sleepers(visit.gate);
  return false;
}

static bool climb_tree(struct thread *thread) {
  if (!tree_is_crowded(member_team_size(thread->member)))
    return climb(thread, 1, NULL);
  struct watch root = start_watch(&thread->member->team->barrier_root);
  return climb(thread, 1, &root);
}

// A tree with one gate.
ALWAYS_INLINE bool meet_at_root(struct thread *thread, struct member *member) {
  struct visit visit = {.team = member->team,
                        .gate = &member->team->barrier_root,
                        .seat = member->number,
                        .siblings = member_team_size(member),
                        .is_root = true};
  if (!arrive(&visit))
    return await_opening(thread, &visit);
  wake_sleepers(visit.gate);
  return false;
}

ALWAYS_INLINE bool pass(struct thread *thread) {
  struct member *member = thread->member;
  finish_own_tasks(thread);
  int size = member_team_size(member);
  if (size > 1 && (size <= TREE_RADIX ? meet_at_root(thread, member) : climb_tree(thread)))
    return leave_cancelled(member);
  member->position.phase++;
  return false;
}

static HOOK bool pass_observed(struct thread *thread) {
  tool_barrier_begin();
  bool cancelled = pass(thread);
  tool_barrier_end(cancelled);
  return cancelled;
}

bool barrier_wait(struct thread *thread) { return OBSERVED ? pass_observed(thread) : pass(thread); }

void barrier_join(struct thread *thread) {
  struct member *member = thread->member;
  workshare_leave_block(member);
  finish_own_tasks(thread);
  int size = member_team_size(member);
  if (size == 1)
    return;
  struct visit root = {.gate = &member->team->join_root};
  if (member->number == 0 && size > TREE_RADIX)
    root.watch = start_watch(root.gate);

  for (int stride = 1; stride < size; stride *= TREE_RADIX) {
    struct visit visit = locate(member, stride, true);
    if (!visit.gate)
      continue;
    bool is_last = arrive(&visit);
    if (visit.is_root)
      root.watch = visit.watch;
    if (!is_last)
      break;
    if (!visit.is_root) {
      open_inner(&visit);
    } else if (member->number == 0) {
      return;
    } else {
      wake_sleepers(visit.gate);
    }
  }
  if (member->number == 0)
    scheduler_wait_for_team(thread, has_opened, leave_parker, &root);
}

void barrier_reset(struct team *team) {
  atomic_store_explicit(&team->barrier_root.word, 0, memory_order_relaxed);
  for (int number = 0; number < team->size; number++)
    atomic_store_explicit(&team_member(team, number)->barrier_gate.word, 0, memory_order_relaxed);
}

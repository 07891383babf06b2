// A worker waits on the go line of its member. Its parent in the tree writes the region there, then
// the new phase with release order, then fences and wakes the worker if it sleeps. The line is
// written again only after the join, which the worker reaches after it has copied the line.
//
// In a crowded team the primary writes every line, children before their parents, and the parents
// only wake sleepers.
#include "team/worker.h"

#include "base/message.h"
#include "memory/threadprivate.h"
#include "os/float_mode.h"
#include "settings/settings.h"
#include "state/affinity_display.h"
#include "state/tree.h"
#include "task/dependence_table.h"
#include "task/scheduler.h"
#include "team/barrier.h"
#include "tool/threads.h"
#include "wait/census.h"
#include "wait/neighbours.h"

#include <errno.h>
#include <string.h>

static void write_go_line(struct member *worker, struct team_position position,
                          const struct region *region) {
  worker->go.singles = position.singles;
  worker->go.workshares = position.workshares;
  worker->go.team_size = position.team_size;
  worker->go.region = *region;
  atomic_store_explicit(&worker->go.phase, position.phase, memory_order_release);
}

// The largest subtrees first: they have the longest way to go.
void worker_release_children(const struct member *member, const struct region *region) {
  int size = member_team_size(member);
  bool relays = size <= TREE_RADIX || !tree_is_crowded(size);
  if (!relays && member->number == 0)
    for (int number = size - 1; number > 0; number--)
      write_go_line(team_member(member->team, number), member->position, region);
  for (int stride = tree_own_stride(member->number, size) / TREE_RADIX; stride;
       stride /= TREE_RADIX) {
    int count = tree_sibling_count(member->number, stride, size);
    struct thread *children[TREE_RADIX];
    for (int i = 1; i < count; i++) {
      struct member *child = team_member(member->team, member->number + i * stride);
      children[i] = child->thread;
      if (relays)
        write_go_line(child, member->position, region);
    }
    // Pairs with parker_announce.
    atomic_thread_fence(memory_order_seq_cst);
    for (int i = 1; i < count; i++)
      parker_wake(&children[i]->parker);
  }
}

static void take_place(struct member *member) {
  const struct team *team = member->team;
  member->placement =
      places_assign(team->primary_placement, team->proc_bind, team->size, member->number);
  int place = member->placement.place;
  if (place >= 0 && place != member->thread->bound_place) {
    places_bind_thread(place);
    member->thread->bound_place = place;
  }
}

void worker_enter_region(struct member *member) {
  const struct team *team = member->team;
  member_begin(member, &team->icvs);
  if (member_team_size(member) > 1)
    neighbours_own_seat = (struct seat){team, member->number, member_team_size(member)};
  if (UNLIKELY(team->proc_bind != BIND_FALSE))
    take_place(member);
  else
    member->placement = team->primary_placement;
  if (UNLIKELY(settings.display_affinity))
    affinity_display_if_changed();
}

static bool is_released(const void *argument) {
  const struct member *member = argument;
  // The misses on these then overlap with the one on the go line.
  __builtin_prefetch(member->team->more_words);
  __builtin_prefetch((const char *)member->team->more_words + CACHE_LINE);
  return atomic_load_explicit(&member->go.phase, memory_order_acquire) > member->position.phase;
}

static void *worker_main(void *argument) {
  struct member *member = argument;
  struct thread *thread = thread_self = member->thread;
  thread->member = member;
  thread->task = &member->implicit_task;
  spinner_shares_cpu = true; // see worker_hire
  OBSERVE(tool_thread_begin(ompt_thread_worker));
  for (;;) {
    // Until the others have reached the join, their tasks are this thread's to run too.
    scheduler_wait_for_team(thread, is_released, NULL, member);
    const struct go_line *go = &member->go;
    member->position =
        (struct team_position){atomic_load_explicit(&go->phase, memory_order_relaxed), go->singles,
                               go->workshares, go->team_size};
    if (!go->team_size)
      break;
    struct region region = go->region;
    if (member->number % TREE_RADIX == 0)
      worker_release_children(member, &region);
    worker_enter_region(member);
    float_mode_set(member->team->float_mode);
    region.run(thread, region.words);
    barrier_join(thread);
  }
  // The table refers to this thread's task records, and the member's next thread may be another.
  if (member->implicit_task.table)
    dependence_table_free(member->implicit_task.table);
  member->implicit_task.table = NULL;
  threadprivate_release(thread);
  message_forget_last_error();
  OBSERVE(tool_thread_end());
  // A destructor of the program's thread-local data that calls the runtime starts afresh.
  thread_self = NULL;
  thread->member = NULL;
  thread->task = NULL;
  census_add(-1);
  return NULL;
}

static bool hire_one(struct team *team, int size) {
  struct thread *thread = thread_acquire();
  struct member *member = team_add_member(team, thread);
  // In no phase that has tasks, and before the next.
  member->position = (struct team_position){.phase = team->primary->position.phase, .team_size = 1};
  int error = thread_start(thread, worker_main, member);
  if (!error)
    return true;
  team->thread_count--;
  thread_release(thread);
  message_warn(NULL,
               "cannot create a thread (%s), so a team has %d threads instead of %d; check "
               "`ulimit -u`, `ulimit -v` and OMP_STACKSIZE",
               strerror(error), team->thread_count, size);
  return false;
}

int worker_hire(struct team *team, int size) {
  team->primary->position.phase++;
  while (team->thread_count < size && hire_one(team, size)) {
  }
  // The kernel may have left a new thread on its creator's CPU. The first yield will tell.
  spinner_shares_cpu = true;
  return MIN(size, team->thread_count);
}

int worker_count_awake(const struct team *team) {
  int awake = 0;
  for (int number = 1; number < team->thread_count; number++)
    awake += !parker_is_asleep(&team_member(team, number)->thread->parker);
  return awake;
}

// A thread ends sooner than a CPU that has gone idle wakes up.
static void await_end(const struct thread *worker) {
  for (struct spinner spinner = {0}; pthread_tryjoin_np(worker->handle, NULL) == EBUSY;)
    if (!spinner_again(&spinner)) {
      pthread_join(worker->handle, NULL);
      return;
    }
}

static void dismiss(struct team *team) {
  struct team_position end = {.phase = ++team->primary->position.phase};
  for (int number = 1; number < team->thread_count; number++) {
    struct member *member = team_member(team, number);
    write_go_line(member, end, &(struct region){0});
    atomic_thread_fence(memory_order_seq_cst);
    parker_wake(&member->thread->parker);
  }
  while (team->thread_count > 1) {
    struct thread *worker = team_member(team, --team->thread_count)->thread;
    await_end(worker);
    worker_dismiss_all(worker);
    thread_release(worker);
  }
}

void worker_dismiss_all(struct thread *leader) {
  for (struct team *team = leader->spare_teams; team; team = team->next_spare)
    dismiss(team);
}

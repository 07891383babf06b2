// Between regions a worker polls one cache line of its member, the go line. Its parent in the tree
// writes the region there, then the new phase with release order, then fences and wakes the worker
// if it sleeps. The line is written again only after the join, which the worker reaches after it
// has copied the line.
//
// In a crowded team the primary writes every line, children before their parents, and the parents
// only wake sleepers.
//
// To send an idle worker away, whoever has taken it out of its team writes a team size of 0 and the
// phase UINT64_MAX. The worker sets the phase to 0 when it has done with the member, which is then
// vacant and may get another thread.
#include "team/worker.h"

#include "base/message.h"
#include "loop/workshare.h"
#include "memory/threadprivate.h"
#include "os/float_mode.h"
#include "os/signals.h"
#include "settings/settings.h"
#include "state/affinity_display.h"
#include "state/tree.h"
#include "task/dependence_table.h"
#include "task/scheduler.h"
#include "team/barrier.h"
#include "tool/threads.h"
#include "wait/census.h"
#include "wait/neighbours.h"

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
    neighbours_own_seat = (struct seat){team, member->number, member_team_size(member),
                                        tree_is_crowded(member_team_size(member))};
  if (UNLIKELY(team->proc_bind != BIND_FALSE))
    take_place(member);
  else
    member->placement = team->primary_placement;
  if (UNLIKELY(settings.display_affinity))
    affinity_display_if_changed();
}

static bool is_released(const void *argument) {
  const struct member *member = argument;
  // Fetch the region's further words now, so that their cache misses overlap with the go line's.
  __builtin_prefetch(member->team->more_words);
  __builtin_prefetch((const char *)member->team->more_words + CACHE_LINE);
  return atomic_load_explicit(&member->go.phase, memory_order_acquire) > member->position.phase;
}

static void follow_leader(struct thread *thread, const struct team *team) {
  if (UNLIKELY(thread->has_new_leader)) {
    thread->has_new_leader = false;
    float_mode_set(thread->leaders_float_mode);
    signals_restore(&thread->signals);
  }
  float_mode_set(team->float_mode);
}

// Returns the member that the worker is sent to, or NULL if it is to end.
static struct member *serve(struct thread *thread, struct member *member) {
  for (;;) {
    // Until the others have reached the join, their tasks are this thread's to run too.
    scheduler_wait_for_team(thread, is_released, NULL, member);
    const struct go_line *go = &member->go;
    if (UNLIKELY(!go->team_size))
      return go->region.words[0];
    member->position =
        (struct team_position){atomic_load_explicit(&go->phase, memory_order_relaxed), go->singles,
                               go->workshares, go->team_size};
    workshare_begin_region(member);
    struct region region = go->region;
    if (member->number % TREE_RADIX == 0)
      worker_release_children(member, &region);
    worker_enter_region(member);
    follow_leader(thread, member->team);
    region.run(thread, region.words);
    barrier_join(thread);
  }
}

static void occupy(struct thread *thread, struct member *member) {
  thread->member = member;
  thread->task = &member->implicit_task;
}

static struct event vacancy;

static void vacate(struct member *member) {
  // The table refers to this thread's task records.
  if (member->implicit_task.table)
    dependence_table_free(member->implicit_task.table);
  member->implicit_task.table = NULL;
  // Pairs with is_vacant.
  atomic_store_explicit(&member->go.phase, 0, memory_order_seq_cst);
  event_notify(&vacancy);
}

static bool is_vacant(const void *argument) {
  const struct member *member = argument;
  return atomic_load_explicit(&member->go.phase, memory_order_seq_cst) == 0;
}

static void *worker_main(void *argument) {
  struct member *member = argument;
  struct thread *thread = member->thread;
  occupy(thread, member);
  thread_begin_self(thread);
  OBSERVE(tool_thread_begin(ompt_thread_worker));
  for (struct member *next; (next = serve(thread, member)); member = next) {
    occupy(thread, next);
    vacate(member);
  }
  if (!thread_exit_has_begun())
    threadprivate_release(thread);
  message_forget_last_error();
  OBSERVE(tool_thread_end());
  // A destructor of the program's thread-local data that calls the runtime starts afresh.
  thread_end_self();
  vacate(member);
  thread->member = NULL;
  thread->task = NULL;
  census_add(-1);
  return NULL;
}

void worker_await_vacancy(const struct team *team) {
  const struct member *next = team_member_if_any(team, worker_thread_count(team));
  if (next)
    event_wait(&vacancy, WAKER_FENCES, is_vacant, next);
}

struct member *worker_add_member(struct team *team, struct thread *thread) {
  struct member *member = team_add_member(team, thread);
  assert(is_vacant(member));
  // The primary has just stepped to a phase without tasks. The fork's will be later still.
  member->position = (struct team_position){.phase = team->primary->position.phase, .team_size = 1};
  member->implicit_task.icvs = team->interrupted_task->icvs;
  return member;
}

int worker_start(struct member *member) {
  return thread_start(member->thread, worker_main, member);
}

void worker_send(struct member *from, struct member *to) {
  struct thread *thread = from->thread;
  assert(!is_vacant(from) && (!to || to->thread == thread));
  write_go_line(from, (struct team_position){.phase = UINT64_MAX}, &(struct region){NULL, {to}});
  // Pairs with parker_announce.
  atomic_thread_fence(memory_order_seq_cst);
  parker_wake(&thread->parker);
}

int worker_count_awake(const struct team *team) {
  int awake = 0;
  for (int number = worker_thread_count(team) - 1; number > 0; number--)
    awake += !parker_is_asleep(&team_member(team, number)->thread->parker);
  return awake;
}

// The pool is a ring of all the teams that have ever had a worker. An idle worker stays in its
// team, so a team that finds its workers still there forks without the pool's lock.
//
// The members from `reserved` up to `thread_count` may be taken, the last one first.
//
// Primary: raises `reserved`, then reads `thread_count`.
// Taker:   with the lock, lowers `thread_count`, then reads `reserved`, and undoes it if need be.
//
// All four steps are sequentially consistent, so at least one sees the other. A primary that finds
// too few threads passes through the lock. After that no taker touches the team until `reserved`
// falls again, and the primary adds members without the lock. test/models/pool.pml checks this.
#include "team/pool.h"

#include "base/heap.h"
#include "base/message.h"
#include "os/cpus.h"
#include "os/float_mode.h"
#include "settings/settings.h"
#include "team/reaper.h"
#include "team/worker.h"
#include "wait/neighbours.h"

#include <string.h>

static struct {
  OWN_LINE struct mutex lock;
  struct team *next_to_ask; // NULL if the ring is empty
} pool;

#define ASSERT_LOCKED() assert(atomic_load_explicit(&pool.lock.state, memory_order_relaxed))

static struct team *next_in_round(const struct team *team) {
  return team->next_in_pool == pool.next_to_ask ? NULL : team->next_in_pool;
}

static int reserved(const struct team *team) {
  return atomic_load_explicit(&team->reserved, memory_order_seq_cst);
}

// The member of the team's last worker, unless that is reserved or its number is below `kept`.
static struct member *take_last(struct team *team, int kept) {
  ASSERT_LOCKED();
  // In this order, since the count may change for as long as all members are reserved.
  int first = reserved(team);
  int last = worker_thread_count(team) - 1;
  if (last < MAX(first, kept))
    return NULL;
  atomic_store_explicit(&team->thread_count, last, memory_order_seq_cst);
  if (last >= reserved(team))
    return team_member(team, last);
  atomic_store_explicit(&team->thread_count, last + 1, memory_order_seq_cst);
  return NULL;
}

static struct member *take_any(void) {
  mutex_lock(&pool.lock);
  struct member *taken = NULL;
  struct team *team = pool.next_to_ask;
  while (team && !(taken = take_last(team, 1)))
    team = next_in_round(team);
  if (taken)
    pool.next_to_ask = team;
  mutex_unlock(&pool.lock);
  return taken;
}

// The CPUs that a leader's workers are to have. Masks are told apart by their hashes.
struct leaders_cpus {
  uint64_t hash;           // 0 if workers are to be left alone
  uint64_t inherited_hash; // of the leader's own mask, which a new thread starts with
  struct cpu_mask mask;
};

static uint64_t hash_of(const struct cpu_mask *mask) {
  uint64_t hash = 0;
  for (int i = 0; i < MAX_CPUS / CPUS_PER_WORD; i++)
    hash = hash_address((void *)(hash ^ mask->words[i]), 63) + 1;
  return hash;
}

// libgomp's workers inherit the CPUs of a leader that has pinned itself, and libomp's get all the
// process's. Under a binding policy each worker binds itself.
static void read_leaders_cpus(struct leaders_cpus *cpus) {
  cpus->hash = cpus->inherited_hash = 0;
  if (settings.initial_icvs.proc_bind != BIND_FALSE || settings.leaves_masks_alone)
    return;
  cpus_get_affinity(&cpus->mask);
  cpus->hash = cpus->inherited_hash = hash_of(&cpus->mask);
  if (thread_self->clauses.is_from_clang &&
      cpu_mask_is_narrower(&cpus->mask, places_process_mask())) {
    cpus->mask = *places_process_mask();
    cpus->hash = hash_of(&cpus->mask);
  }
}

static void pass_on_cpus(const struct leaders_cpus *cpus, struct thread *worker) {
  if (cpus->hash && worker->cpus_hash != cpus->hash)
    neighbours_give_mask(worker->handle, &cpus->mask);
  worker->cpus_hash = cpus->hash;
}

// Gives an idle worker what a new thread would have inherited from the caller.
static void adapt_to_leader(const struct leaders_cpus *cpus, struct thread *worker) {
  pass_on_cpus(cpus, worker);
  worker->leaders_float_mode = float_mode_get();
  pthread_sigmask(SIG_SETMASK, NULL, &worker->signals);
  worker->has_new_leader = true;
}

// Returns 0 or an errno value.
static int add_worker(struct team *team, const struct leaders_cpus *cpus) {
  // Before taking: two teams could each wait for a worker that the other has yet to send on.
  worker_await_vacancy(team);
  struct member *taken = take_any();
  struct thread *thread = taken ? taken->thread : thread_acquire();
  struct member *member = worker_add_member(team, thread);
  thread->idle_phase = 0;
  if (taken) {
    adapt_to_leader(cpus, thread);
    worker_send(taken, member);
    return 0;
  }
  thread->cpus_hash = cpus->inherited_hash;
  int error = worker_start(member);
  if (error) {
    atomic_fetch_sub_explicit(&team->thread_count, 1, memory_order_relaxed);
    thread_release(thread);
  } else {
    pass_on_cpus(cpus, thread);
  }
  return error;
}

static bool keeps_workers(const struct team *team) {
  int enclosing_teams = 0;
  while (team->interrupted_member) {
    team = team->interrupted_member->team;
    enclosing_teams += !team->is_solo;
  }
  return enclosing_teams < MAX(settings.lasting_team_levels, 1) &&
         team->primary->thread->is_initial;
}

// Takes the lock even for a team that is in the ring already, to wait out any taker.
static void enter_ring(struct team *team) {
  mutex_lock(&pool.lock);
  if (!team->next_in_pool) {
    struct team *before = pool.next_to_ask ? pool.next_to_ask : (pool.next_to_ask = team);
    team->next_in_pool = before->next_in_pool;
    before->next_in_pool = team;
  }
  mutex_unlock(&pool.lock);
}

// Brings the team up to `size` threads, or as near as it can. Returns how many it has.
static NOINLINE int hire(struct team *team, int size) {
  assert(reserved(team) == size && team->primary->thread == thread_self);
  bool lends = !keeps_workers(team);
  atomic_store_explicit(&team->lends, lends, memory_order_relaxed);
  enter_ring(team);
  struct leaders_cpus cpus;
  read_leaders_cpus(&cpus);
  int count = MIN(worker_thread_count(team), size);
  for (int number = MAX(team->adapted_count, 1); number < count; number++)
    adapt_to_leader(&cpus, team_member(team, number)->thread);
  team->primary->position.phase++;
  int error = 0;
  while (count < size && !(error = add_worker(team, &cpus)))
    count++;
  if (error) {
    message_warn(NULL,
                 "cannot create a thread (%s), so a team has %d threads instead of %d; check "
                 "`ulimit -u`, `ulimit -v` and OMP_STACKSIZE",
                 strerrordesc_np(error), count, size);
    atomic_store_explicit(&team->reserved, count, memory_order_seq_cst);
  }
  team->adapted_count = MAX(team->adapted_count, count);
  if (lends)
    reaper_request();
  return count;
}

int pool_reserve_more(struct team *team, int size) {
  atomic_store_explicit(&team->reserved, size, memory_order_seq_cst);
  return size <= worker_thread_count(team) && size <= team->adapted_count ? size : hire(team, size);
}

void pool_lend_all(struct thread *leader) {
  for (struct team *team = leader->spare_teams; team; team = team->next_spare) {
    team->adapted_count = 0;
    atomic_store_explicit(&team->lends, true, memory_order_relaxed);
    pool_end_region(team);
  }
}

// How many members to keep: up to the last that is reserved, or has had a region since the previous
// call.
static int count_recently_busy(const struct team *team) {
  ASSERT_LOCKED();
  int count = reserved(team);
  for (int number = count; number < worker_thread_count(team); number++) {
    const struct member *member = team_member(team, number);
    uint64_t phase = atomic_load_explicit(&member->go.phase, memory_order_relaxed);
    if (member->thread->idle_phase != phase)
      count = number + 1;
    member->thread->idle_phase = phase;
  }
  return count;
}

static bool end_workers(bool spares_recently_busy) {
  struct thread *ending = NULL;
  bool any_left = false;
  mutex_lock(&pool.lock);
  for (struct team *team = pool.next_to_ask; team; team = next_in_round(team)) {
    int kept = spares_recently_busy ? count_recently_busy(team) : 1;
    for (struct member *member; (member = take_last(team, kept));) {
      member->thread->next_free = ending;
      ending = member->thread;
      worker_send(member, NULL);
    }
    bool lends = atomic_load_explicit(&team->lends, memory_order_relaxed);
    any_left |= worker_thread_count(team) > (lends ? 1 : reserved(team));
  }
  mutex_unlock(&pool.lock);
  while (ending) {
    struct thread *thread = ending;
    ending = thread->next_free;
    thread_join(thread, NO_DEADLINE);
    pool_lend_all(thread);
    any_left |= thread->spare_teams && settings.lasting_team_levels > 1;
    thread_release(thread);
  }
  return any_left;
}

bool pool_end_idle(void) { return end_workers(false); }
bool pool_end_long_idle(void) { return end_workers(true); }

void pool_forget(void) {
  memset(&pool, 0, sizeof pool);
  neighbours_forget_moves();
}

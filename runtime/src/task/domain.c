#include "task/domain.h"

#include "base/heap.h"
#include "os/keep_errno.h"
#include "os/processor.h"
#include "os/sandbox.h"
#include "os/topology.h"
#include "settings/settings.h"
#include "task/grain.h"

#include <sched.h>
#include <stdlib.h>

// For each CPU: 0 until it is known, and then 1 more than the name of its cache. Threads that race
// to fill in an entry store the same value.
SELDOM_USED static _Atomic uint16_t known_caches[MAX_CPUS];

static NOINLINE int read_cache_of(int cpu) {
  KEEP_ERRNO;
  struct cpu_mask sharers, node;
  cpu_mask_fill(&sharers);
  // A filter that came after the runtime's start might end the process for opening a file.
  if (settings.started_in_sandbox || !sandbox_filters_system_calls()) {
    topology_group("", TOPOLOGY_LAST_CACHE, cpu, &sharers);
    topology_group("", TOPOLOGY_NUMA_DOMAIN, cpu, &node);
    cpu_mask_intersect(&sharers, &node);
  }
  int cache = cpu_mask_next(&sharers, 0);
  FOR_EACH_CPU(sharer, &sharers) {
    atomic_store_explicit(&known_caches[sharer], cache + 1, memory_order_relaxed);
  }
  return cache;
}

static int own_cache(void) {
  if (settings.cpu_count <= DOMAIN_SIZE)
    return 0;
  int cpu = (int)((unsigned)sched_getcpu() % MAX_CPUS);
  int known = atomic_load_explicit(&known_caches[cpu], memory_order_relaxed);
  return known ? known - 1 : read_cache_of(cpu);
}

static bool replace_seat(struct domain *domain, int occupant, int replacement) {
  for (int i = 0; i < DOMAIN_SIZE; i++) {
    int found = atomic_load_explicit(&domain->seats[i], memory_order_relaxed);
    if (found == occupant &&
        atomic_compare_exchange_strong_explicit(&domain->seats[i], &found, replacement,
                                                memory_order_relaxed, memory_order_relaxed))
      return true;
  }
  return false;
}

static struct domain *create(int cache) {
  struct domain *domain = HEAP_NEW(struct domain);
  domain->cache = cache;
  for (int i = 0; i < DOMAIN_SIZE; i++)
    atomic_init(&domain->seats[i], EMPTY_SEAT);
  return domain;
}

// Appends one if the list ends here.
static struct domain *follow(struct domain *_Atomic *link, int cache) {
  struct domain *found = atomic_load_explicit(link, memory_order_acquire);
  if (found)
    return found;
  struct domain *created = create(cache);
  if (atomic_compare_exchange_strong_explicit(link, &found, created, memory_order_release,
                                              memory_order_acquire))
    return created;
  free(created);
  return found;
}

static NOINLINE void take_seat(struct member *member, int cache) {
  if (member->domain)
    replace_seat(member->domain, member->number, EMPTY_SEAT);
  struct domain *domain = follow(
      &member->team->domains[hash_address((void *)(intptr_t)cache, DOMAIN_HASH_BITS)], cache);
  while (domain->cache != cache || !replace_seat(domain, EMPTY_SEAT, member->number))
    domain = follow(&domain->next, cache);
  member->domain = domain;
}

struct domain *domain_of(struct member *member) {
  assert(member->thread == thread_self);
  int cache = own_cache();
  if (UNLIKELY(!member->domain || member->domain->cache != cache))
    take_seat(member, cache);
  return member->domain;
}

// A scout that has been preempted is replaced after this many moves of a task. A much shorter time
// would let scouts that queue for one line be joined by ever more.
enum { LONGEST_SCOUTING = 1024 };

bool domain_begin_scouting(struct domain *domain) {
  uint64_t next = atomic_load_explicit(&domain->next_scouting, memory_order_relaxed);
  uint64_t now = processor_ticks();
  return now >= next &&
         atomic_compare_exchange_strong_explicit(&domain->next_scouting, &next,
                                                 now + LONGEST_SCOUTING * grain_move_cost(),
                                                 memory_order_relaxed, memory_order_relaxed);
}

void domain_end_scouting(struct domain *domain, enum scouting outcome, int team_size) {
  uint64_t move = grain_move_cost();
  uint64_t pause = atomic_load_explicit(&domain->pause, memory_order_relaxed);
  pause = outcome == SCOUT_LOST_RACE    ? MIN(2 * pause + move, team_size * move)
          : outcome == SCOUT_FOUND_TASK ? pause / 2
                                        : MAX(pause / 2, move);
  atomic_store_explicit(&domain->pause, pause, memory_order_relaxed);
  atomic_store_explicit(&domain->next_scouting, processor_ticks() + pause, memory_order_relaxed);
}

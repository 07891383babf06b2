// Each CPU has a slot with the seat of the last thread seen there. Only threads on that CPU use it,
// and a stale or torn entry is one bad guess.
#include "wait/neighbours.h"

#include "os/clock.h"
#include "os/cpus.h"
#include "os/sandbox.h"
#include "settings/settings.h"

#include <limits.h>
#include <sched.h>
#include <string.h>

enum {
  CPU_SLOTS = 1024,
  LOOK_INTERVAL = 1 * MILLISECOND,
  // With a thread for each CPU. In a denser team each sleeps less often, and moves come sooner.
  SLEEP_INTERVAL = 1 * MILLISECOND,
  MOVE_INTERVAL = 20 * MILLISECOND,
  // The context switches then take a sixth of the time.
  LONGEST_TURN_WORTH_A_MOVE = 10 * MICROSECOND,
};

SELDOM_USED static struct cpu_slot {
  _Alignas(CACHE_LINE) const void *_Atomic team;
  _Atomic int number;
  _Atomic uint32_t turns;
  _Atomic int64_t next_move;
} cpu_slots[CPU_SLOTS];

DEFINE_HOT_THREAD_LOCAL(neighbours_own_seat);
static FAST_THREAD_LOCAL struct {
  int teammate; // its number, which may be the thread's own
  int64_t next_sleep;
  // Since the last look.
  int64_t since;
  uint32_t own_turns;
  uint32_t first_turn;
  const struct cpu_slot *slot;
} self;

static struct cpu_slot *slot_of(int cpu) { return &cpu_slots[(unsigned)cpu % CPU_SLOTS]; }

static int teammate_seen_on(int cpu) {
  const struct cpu_slot *slot = slot_of(cpu);
  return atomic_load_explicit(&slot->team, memory_order_relaxed) == neighbours_own_seat.team
             ? atomic_load_explicit(&slot->number, memory_order_relaxed)
             : INT_MAX;
}

static bool is_another_member(int number) {
  return number < neighbours_own_seat.team_size && number != neighbours_own_seat.number;
}

static void leave_seat_in(struct cpu_slot *slot) {
  atomic_store_explicit(&slot->team, neighbours_own_seat.team, memory_order_relaxed);
  atomic_store_explicit(&slot->number, neighbours_own_seat.number, memory_order_relaxed);
}

void neighbours_leave_cpu(void) { leave_seat_in(slot_of(sched_getcpu())); }

void neighbours_return_to_cpu(void) {
  int cpu = sched_getcpu();
  _Atomic uint32_t *turns = &slot_of(cpu)->turns;
  atomic_store_explicit(turns, atomic_load_explicit(turns, memory_order_relaxed) + 1,
                        memory_order_relaxed);
  self.own_turns++;
  self.teammate = teammate_seen_on(cpu);
  leave_seat_in(slot_of(cpu));
}

bool neighbours_include_teammate(void) { return is_another_member(self.teammate); }

int neighbours_team_density(void) {
  return (neighbours_own_seat.team_size - 1) / settings.cpu_count + 1;
}

// The kernel moves a thread at once when its mask excludes its CPU. The mask is put back unless
// someone else has set it meanwhile.
static NOINLINE bool move_away(bool avoids_teammates) {
  if (sandbox_filters_system_calls())
    return false;
  struct cpu_mask allowed, wanted, found;
  cpus_get_affinity(&allowed);
  wanted = allowed;
  int here = sched_getcpu();
  FOR_EACH_CPU(cpu, &allowed) {
    int seen = teammate_seen_on(cpu);
    if (cpu == here || (avoids_teammates && is_another_member(seen) && seen != self.teammate))
      cpu_mask_remove(&wanted, cpu);
  }
  if (cpu_mask_count(&wanted) == 0 || cpus_set_affinity(&wanted) != 0)
    return false;
  cpus_get_affinity(&found);
  if (memcmp(&found, &wanted, sizeof found) == 0)
    cpus_set_affinity(&allowed);
  return true;
}

// Whether the CPU does little but switch, among clearly more threads than its share: by a
// sixteenth and half a thread.
static bool is_overfull(const struct cpu_slot *slot, int density, int64_t now) {
  int64_t turns = atomic_load_explicit(&slot->turns, memory_order_relaxed) - self.first_turn;
  return slot == self.slot && turns * LONGEST_TURN_WORTH_A_MOVE > now - self.since &&
         (density == 1 || 16 * turns > (17 * density + 8) * (int64_t)self.own_turns);
}

// The kernel leaves threads that yield to each other together for tens of milliseconds, but it
// looks for an idle CPU when it wakes one. If none is idle, half of a busy CPU is still better than
// a context switch at every barrier, and one thread moves there.
enum parting neighbours_try_to_part(int64_t now) {
  if (!neighbours_include_teammate() || now - self.since < LOOK_INTERVAL)
    return PARTING_NOT_TRIED;
  int density = neighbours_team_density();
  struct cpu_slot *slot = slot_of(sched_getcpu());
  bool moves = !settings.leaves_masks_alone && is_overfull(slot, density, now) &&
               now >= atomic_load_explicit(&slot->next_move, memory_order_relaxed);
  self.since = now;
  self.own_turns = 0;
  self.first_turn = atomic_load_explicit(&slot->turns, memory_order_relaxed);
  self.slot = slot;
  if (moves) {
    atomic_store_explicit(&slot->next_move, now + MOVE_INTERVAL / density, memory_order_relaxed);
    if (move_away(density == 1)) {
      self.teammate = INT_MAX;
      return PARTING_DONE;
    }
  }
  if (now < self.next_sleep)
    return PARTING_NOT_TRIED;
  self.next_sleep = now + (int64_t)SLEEP_INTERVAL * density;
  return PARTING_BY_SLEEP;
}

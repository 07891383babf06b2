// Each CPU has a slot, which a thread signs with its seat when it waits there or comes back there.
// If it finds another signature after a yield or a sleep, that thread has run on the same CPU.
// Unlike the time that a yield takes, this holds however slow system calls are.
//
// Only threads on a CPU write its slot, and a stale or torn entry is one bad guess.
#include "wait/neighbours.h"

#include "os/clock.h"
#include "os/cpus.h"
#include "os/sandbox.h"
#include "settings/settings.h"
#include "wait/mutex.h"

#include <sched.h>
#include <string.h>

enum { NOBODY = -1 };

SELDOM_USED static struct cpu_slot {
  _Alignas(CACHE_LINE) const void *_Atomic team;
  _Atomic int number;
  _Atomic int yield_ban;
  _Atomic int64_t last_wait; // 0 once a thread has come back, perhaps to work
  _Atomic int64_t last_signing;
  _Atomic int64_t parting_time;
  _Atomic enum parting last_parting;
} cpu_slots[CPU_SETSIZE];

#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

DEFINE_HOT_THREAD_LOCAL(neighbours_own_seat);
static FAST_THREAD_LOCAL struct {
  struct cpu_slot *signed_slot;
  bool has_teammate;
  int teammate; // its number
  // The second is from the thread's return, and counts only if its wait is then over. Otherwise the
  // long stretch was work that the thread had to wait for in any case.
  int64_t hold_up_time, unconfirmed_hold_up;
} self;

static struct cpu_slot *slot_of(int cpu) { return &cpu_slots[(unsigned)cpu % CPU_SETSIZE]; }
static struct cpu_slot *own_slot(void) { return slot_of(sched_getcpu()); }

static void sign(struct cpu_slot *slot, int64_t now) {
  SET(slot->last_signing, now);
  SET(slot->team, neighbours_own_seat.team);
  SET(slot->number, neighbours_own_seat.number);
  self.signed_slot = slot;
}

static bool has_own_signature(const struct cpu_slot *slot) {
  return GET(slot->team) == neighbours_own_seat.team &&
         GET(slot->number) == neighbours_own_seat.number;
}

static int teammate_in(const struct cpu_slot *slot) {
  int number = GET(slot->number);
  bool is_member =
      GET(slot->team) == neighbours_own_seat.team && number < neighbours_own_seat.team_size;
  return is_member && number != neighbours_own_seat.number ? number : NOBODY;
}

static bool ends_hold_up(const struct cpu_slot *slot, int64_t now) {
  return GET(slot->team) == neighbours_own_seat.team &&
         policy_is_hold_up(now - GET(slot->last_signing));
}

void neighbours_note_new_wait(int64_t now) {
  struct cpu_slot *slot = own_slot();
  self.hold_up_time =
      ends_hold_up(slot, now) ? now : MAX(self.hold_up_time, self.unconfirmed_hold_up);
  SET(slot->yield_ban, policy_ban_at_new_wait(GET(slot->yield_ban)));
}

void neighbours_note_wait(int64_t now) {
  struct cpu_slot *slot = own_slot();
  self.unconfirmed_hold_up = 0;
  self.has_teammate &= slot == self.signed_slot;
  sign(slot, now);
  SET(slot->last_wait, now);
}

void neighbours_survey(struct situation *situation, int64_t now) {
  const struct cpu_slot *slot = self.signed_slot;
  assert(slot);
  // A thread in no team may wait for a lock before the CPUs have been counted.
  int size = neighbours_own_seat.team_size;
  situation->threads_per_cpu = size ? (size - 1) / settings.cpu_count + 1 : 1;
  situation->has_spare_cpus = size && size < settings.cpu_count;
  situation->has_teammate = self.has_teammate;
  situation->yield_ban = GET(slot->yield_ban);
  situation->since_parting = now - GET(slot->parting_time);
  situation->last_parting = GET(slot->last_parting);
  situation->since_held_up = now - self.hold_up_time;
}

int neighbours_yield_ban(void) { return GET(own_slot()->yield_ban); }

void neighbours_note_presence(void) { sign(own_slot(), clock_nanoseconds()); }

// On a CPU that the thread has just come to, the signature may be of any age.
static bool note_return(struct cpu_slot *slot, int64_t now) {
  bool is_shared = slot == self.signed_slot && !has_own_signature(slot);
  self.teammate = teammate_in(slot);
  self.has_teammate = is_shared && self.teammate != NOBODY;
  if (self.has_teammate && ends_hold_up(slot, now))
    self.unconfirmed_hold_up = now;
  sign(slot, now);
  SET(slot->last_wait, 0);
  return is_shared;
}

bool neighbours_note_return(void) { return note_return(own_slot(), clock_nanoseconds()); }

bool neighbours_yield(void) {
  sched_yield();
  struct cpu_slot *slot = own_slot();
  int64_t now = clock_nanoseconds();
  int64_t last_wait = GET(slot->last_wait);
  if (slot == self.signed_slot && last_wait)
    SET(slot->yield_ban, policy_ban_after_yield(GET(slot->yield_ban), now - last_wait));
  return note_return(slot, now);
}

void neighbours_note_parting(int64_t now, enum parting how) {
  struct cpu_slot *slot = own_slot();
  SET(slot->parting_time, now);
  SET(slot->last_parting, how);
}

// The kernel moves a thread at once when its mask excludes its CPU. The mask is put back unless
// someone else has set it meanwhile.
static bool narrow_and_restore_mask(bool among_teams) {
  struct cpu_mask allowed, wanted, found;
  cpus_get_affinity(&allowed);
  wanted = allowed;
  int here = sched_getcpu();
  FOR_EACH_CPU(cpu, &allowed) {
    // The teammate that is here has left any other CPU that it signed.
    int seen = teammate_in(slot_of(cpu));
    const void *team = GET(slot_of(cpu)->team);
    if (cpu == here || (seen != NOBODY && seen != self.teammate) ||
        (!among_teams && team && team != neighbours_own_seat.team))
      cpu_mask_remove(&wanted, cpu);
  }
  if (cpu_mask_count(&wanted) == 0 || cpus_set_affinity(&wanted) != 0)
    return false;
  cpus_get_affinity(&found);
  if (memcmp(&found, &wanted, sizeof found) == 0)
    cpus_set_affinity(&allowed);
  return true;
}

// Keeps a thread that moves from putting its old mask back over one that it has just been given.
static struct mutex masks_lock;

NOINLINE bool neighbours_move_away(bool among_teams) {
  if (settings.leaves_masks_alone || sandbox_filters_system_calls() || !mutex_try_lock(&masks_lock))
    return false;
  bool has_moved = narrow_and_restore_mask(among_teams);
  mutex_unlock(&masks_lock);
  return has_moved;
}

void neighbours_give_mask(pthread_t thread, const struct cpu_mask *mask) {
  mutex_lock(&masks_lock);
  pthread_setaffinity_np(thread, sizeof *mask, (const cpu_set_t *)mask);
  mutex_unlock(&masks_lock);
}

void neighbours_forget_moves(void) { memset(&masks_lock, 0, sizeof masks_lock); }

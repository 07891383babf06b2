#include "loop/workshare.h"

static void zero(_Atomic uint64_t *word) { atomic_store_explicit(word, 0, memory_order_relaxed); }

// So that a thread that keeps running ahead does not have to wait at every construct.
enum { ROOM_AFTER_A_WAIT = WORKSHARE_LEAD / 2 };

struct laggard {
  const struct member *member;
  uint16_t construct; // that another member wants to enter
};

// How many constructs the laggard lets the other enter; none unless it is positive.
static int room_left_by(const struct laggard *laggard) {
  // Pairs with workshare_enter.
  uint16_t entered = atomic_load_explicit(&laggard->member->entered, memory_order_acquire);
  return (int16_t)(entered + WORKSHARE_LEAD + 1 - laggard->construct);
}

static bool has_room_or_is_cancelled(const void *argument) {
  const struct laggard *laggard = argument;
  return room_left_by(laggard) >= ROOM_AFTER_A_WAIT || team_is_cancelled(laggard->member->team);
}

static NOINLINE int await_room(const struct member *member, uint16_t construct) {
  int room = WORKSHARE_LEAD;
  // The last to be started is likely the last to come, and then there is only one wait.
  for (int number = member_team_size(member) - 1; number >= 0; number--) {
    struct member *other = team_member(member->team, number);
    struct laggard laggard = {other, construct};
    if (room_left_by(&laggard) <= 0)
      event_wait(&other->has_entered, WAKER_IS_LAGGARD, has_room_or_is_cancelled, &laggard);
    int left = room_left_by(&laggard);
    room = MIN(room, left);
  }
  return team_is_cancelled(member->team) ? 0 : room;
}

bool workshare_enter(struct member *member) {
  struct team *team = member->team;
  uint16_t construct = member->position.workshares + 1;
  if (member->room_phase != member->position.phase) {
    member->room_phase = member->position.phase;
    member->room = WORKSHARE_LEAD;
  }
  if (UNLIKELY(!member->room) && !(member->room = await_room(member, construct)))
    return false;
  member->room--;
  member->position.workshares = construct;

  // The others have read these lines since their last use, so each is fetched a construct ahead.
  zero(ring_word(&member->claims, construct + WORKSHARE_LEAD));
  processor_prefetch_to_write(ring_word(&member->claims, construct + 1));
  if (member->number == 0) {
    zero(ring_word(&team->progress, construct + WORKSHARE_LEAD));
    processor_prefetch_to_write(ring_word(&team->progress, construct + 1));
  }
  atomic_store_explicit(&member->entered, construct, memory_order_release);
  event_notify(&member->has_entered);
  return true;
}

static void zero_ring(struct ring *ring) {
  for (int construct = 0; construct < RING_WORDS; construct++)
    zero(ring_word(ring, construct));
}

static void bring_up_to_date(const struct team *team, struct member *member) {
  zero_ring(&member->claims);
  atomic_store_explicit(&member->entered, team->primary->position.workshares, memory_order_relaxed);
}

void workshare_admit(struct team *team, int old_size) {
  for (int number = old_size; number < team->size; number++) {
    struct member *member = team_member(team, number);
    if (atomic_load_explicit(&member->entered, memory_order_relaxed) !=
        team->primary->position.workshares)
      bring_up_to_date(team, member);
  }
}

void workshare_wake_all(struct team *team) {
  for (int number = 0; number < team->size; number++) {
    event_notify(&team_member(team, number)->has_entered);
    event_notify(&team_member(team, number)->iteration_done);
  }
}

void workshare_reset(struct team *team) {
  zero_ring(&team->progress);
  for (int number = 0; number < team->size; number++)
    bring_up_to_date(team, team_member(team, number));
  atomic_store_explicit(&team->barrier_root.singles, 0, memory_order_relaxed);
  team->primary->position.singles = 0;
}

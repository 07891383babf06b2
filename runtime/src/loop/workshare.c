#include "loop/workshare.h"

#include "base/heap.h"
#include "base/race.h"
#include "state/tree.h"

#include <stdlib.h>

enum { LAPS = (UINT16_MAX + 1) / WORKSHARE_SLOTS };

struct entrant {
  const struct team *team;
  const struct workshare *slot;
  uint16_t lap;
};

static bool is_open(const struct entrant *entrant) {
  // Pairs with workshare_leave.
  return atomic_load_explicit(&entrant->slot->lap, memory_order_acquire) == entrant->lap;
}

static bool is_open_or_cancelled(const void *entrant) {
  return is_open(entrant) || team_is_cancelled(((const struct entrant *)entrant)->team);
}

struct workshare *workshare_enter(struct member *member) {
  uint16_t number = member->position.workshares++;
  struct workshare *slot = &member->team->workshares[number % WORKSHARE_SLOTS];
  struct entrant entrant = {member->team, slot, number / WORKSHARE_SLOTS};
  if (LIKELY(is_open(&entrant)))
    return slot;
  event_wait(&slot->changed, is_open_or_cancelled, &entrant);
  return is_open(&entrant) ? slot : NULL;
}

static void clear(const struct team *team, struct workshare *slot, int ranges) {
  for (int number = 0; number < ranges; number++)
    atomic_store_explicit(&team_member(team, number)->ranges[slot - team->workshares], 0,
                          memory_order_relaxed);
  if (atomic_load_explicit(&slot->memory_claimed, memory_order_relaxed)) {
    race_look_away(); // it does not know that the other users have left
    free(atomic_exchange_explicit(&slot->memory, NULL, memory_order_relaxed));
    race_look_again();
    atomic_store_explicit(&slot->memory_claimed, false, memory_order_relaxed);
  }
  if (atomic_load_explicit(&slot->ordered_turn, memory_order_relaxed))
    atomic_store_explicit(&slot->ordered_turn, 0, memory_order_relaxed);
  atomic_store_explicit(&slot->progress, 0, memory_order_relaxed);
}

// Returns whether the member is the last. Each count is reset by the last to add to it.
static bool count_leaver(const struct member *member, struct workshare *slot) {
  const struct team *team = member->team;
  int size = member_team_size(member);
  for (int stride = 1; stride < size; stride *= TREE_RADIX) {
    int first = tree_first_sibling(member->number, stride);
    int siblings = tree_sibling_count(first, stride, size);
    if (siblings == 1)
      continue;
    _Atomic uint8_t *count =
        stride * TREE_RADIX >= size
            ? &slot->leavers
            : &team_member(team, first + stride)->leavers[slot - team->workshares];
    if (atomic_fetch_add_explicit(count, 1, memory_order_acq_rel) + 1 < siblings)
      return false;
    atomic_store_explicit(count, 0, memory_order_relaxed);
  }
  return true;
}

void workshare_leave(struct member *member, struct workshare *slot, bool used_ranges) {
  if (!count_leaver(member, slot))
    return;
  clear(member->team, slot, used_ranges ? member_team_size(member) : 0);
  uint16_t lap = (atomic_load_explicit(&slot->lap, memory_order_relaxed) + 1) % LAPS;
  atomic_store_explicit(&slot->lap, lap, memory_order_seq_cst);
  event_notify(&slot->changed);
}

static bool has_memory(const void *slot) {
  return atomic_load_explicit(&((const struct workshare *)slot)->memory, memory_order_acquire);
}

void *workshare_memory(struct workshare *slot, size_t bytes) {
  if (atomic_exchange_explicit(&slot->memory_claimed, true, memory_order_relaxed)) {
    event_wait(&slot->changed, has_memory, slot);
  } else {
    atomic_store_explicit(&slot->memory, heap_allocate_zeroed(bytes, _Alignof(max_align_t)),
                          memory_order_seq_cst);
    event_notify(&slot->changed);
  }
  return atomic_load_explicit(&slot->memory, memory_order_relaxed);
}

void workshare_wake_all(struct team *team) {
  for (int i = 0; i < WORKSHARE_SLOTS; i++)
    event_notify(&team->workshares[i].changed);
  for (int number = 0; number < team->size; number++)
    event_notify(&team_member(team, number)->iteration_done);
}

void workshare_reset(struct team *team) {
  for (int i = 0; i < WORKSHARE_SLOTS; i++) {
    clear(team, &team->workshares[i], team->size);
    atomic_store_explicit(&team->workshares[i].lap, 0, memory_order_relaxed);
    atomic_store_explicit(&team->workshares[i].leavers, 0, memory_order_relaxed);
    for (int number = 0; number < team->size; number++)
      atomic_store_explicit(&team_member(team, number)->leavers[i], 0, memory_order_relaxed);
  }
  atomic_store_explicit(&team->barrier_root.singles, 0, memory_order_relaxed);
  team->primary->position.singles = 0;
  team->primary->position.workshares = 0;
}

#include "task/sleepers.h"

// Groups that are SUMMARY_BITS apart share a bit.
enum { GROUP_SIZE = 16, SUMMARY_BITS = 64 };

// A group's word is in its first member.
static _Atomic uint32_t *word_of(const struct member *member) {
  return &team_member(member->team, member->number & -GROUP_SIZE)->sleeping_members;
}

static uint32_t bit_of(const struct member *member) { return 1U << member->number % GROUP_SIZE; }

void sleepers_add(struct member *member, bool takes_any_task) {
  atomic_store_explicit(&member->takes_any_task, takes_any_task, memory_order_relaxed);
  atomic_store_explicit(&member->sleeps_on, &member->thread->parker, memory_order_relaxed);
  atomic_fetch_or_explicit(word_of(member), bit_of(member), memory_order_seq_cst);
  _Atomic uint64_t *summary = &member->team->sleeping_groups;
  uint64_t bit = UINT64_C(1) << member->number / GROUP_SIZE % SUMMARY_BITS;
  if (!(atomic_load_explicit(summary, memory_order_seq_cst) & bit))
    atomic_fetch_or_explicit(summary, bit, memory_order_seq_cst);
}

bool sleepers_include(const struct member *member) {
  return atomic_load_explicit(word_of(member), memory_order_seq_cst) & bit_of(member);
}

// Returns whether the bit was set.
static bool clear(struct member *member) {
  return atomic_fetch_and_explicit(word_of(member), ~bit_of(member), memory_order_seq_cst) &
         bit_of(member);
}

void sleepers_remove(struct member *member) {
  if (sleepers_include(member))
    clear(member);
}

// Wakes the sleepers behind one bit of the summary. Returns true if it has stopped at one that
// takes any task.
static bool wake_groups(struct team *team, int bit, bool one_is_enough) {
  const struct member *first = NULL;
  for (int number = bit * GROUP_SIZE; (first = team_member_if_any(team, number));
       number += SUMMARY_BITS * GROUP_SIZE) {
    uint32_t unseen = UINT32_MAX, asleep = 0;
    while (
        (asleep = atomic_load_explicit(&first->sleeping_members, memory_order_seq_cst) & unseen)) {
      struct member *member = team_member(team, number + __builtin_ctz(asleep));
      unseen &= ~bit_of(member);
      if (!clear(member))
        continue;
      parker_wake(atomic_load_explicit(&member->sleeps_on, memory_order_relaxed));
      if (one_is_enough && atomic_load_explicit(&member->takes_any_task, memory_order_relaxed))
        return true;
    }
  }
  return false;
}

static void wake(struct team *team, int number, bool one_is_enough) {
  for (int step = 0; step < SUMMARY_BITS; step++) {
    int bit = (MAX(number, 0) / GROUP_SIZE + step) % SUMMARY_BITS;
    if (!(atomic_load_explicit(&team->sleeping_groups, memory_order_seq_cst) >> bit & 1))
      continue;
    if (one_is_enough && wake_groups(team, bit, true))
      return;
    atomic_fetch_and_explicit(&team->sleeping_groups, ~(UINT64_C(1) << bit), memory_order_seq_cst);
    wake_groups(team, bit, false);
  }
}

void sleepers_wake_one(struct team *team, int number) { wake(team, number, true); }
void sleepers_wake_all(struct team *team, int number) { wake(team, number, false); }

#include "task/sleepers.h"

#include "task/family.h"

// Groups that are SUMMARY_BITS apart share a bit.
enum { GROUP_SIZE = 16, SUMMARY_BITS = 64 };

// A group's word is in its first member.
static _Atomic uint32_t *word_of(const struct member *member) {
  return &team_member(member->team, member->number & -GROUP_SIZE)->sleeping_members;
}

static uint32_t bit_of(const struct member *member) { return 1U << member->number % GROUP_SIZE; }

void sleepers_add(struct member *member, const struct task *ancestor) {
  atomic_store_explicit(&member->sleeps_in, ancestor, memory_order_relaxed);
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

bool sleepers_remove(struct member *member) { return sleepers_include(member) && clear(member); }

enum outcome { ALL_AWAKE, SOME_PASSED_OVER, FOUND_ONE };

// Goes through the sleepers behind one bit of the summary.
static enum outcome wake_groups(struct team *team, int bit, int holder, const struct task *task,
                                bool one_is_enough) {
  enum outcome outcome = ALL_AWAKE;
  const struct member *first = NULL;
  for (int number = bit * GROUP_SIZE; (first = team_member_if_any(team, number));
       number += SUMMARY_BITS * GROUP_SIZE) {
    uint32_t unseen = UINT32_MAX, asleep = 0;
    while (
        (asleep = atomic_load_explicit(&first->sleeping_members, memory_order_seq_cst) & unseen)) {
      struct member *member = team_member(team, number + __builtin_ctz(asleep));
      unseen &= ~bit_of(member);
      const struct task *ancestor = atomic_load_explicit(&member->sleeps_in, memory_order_relaxed);
      if (task && ancestor && !family_descends_from(task, ancestor)) {
        outcome = SOME_PASSED_OVER;
        continue;
      }
      atomic_store_explicit(&member->last_victim, holder, memory_order_relaxed);
      if (clear(member)) {
        // The member may have gone to sleep anew since the look above.
        ancestor = atomic_load_explicit(&member->sleeps_in, memory_order_relaxed);
        parker_wake(atomic_load_explicit(&member->sleeps_on, memory_order_relaxed));
        if (one_is_enough && !ancestor)
          return FOUND_ONE;
      }
    }
  }
  return outcome;
}

// The place of a bit that is set, counting those round and round.
static int nth_bit(uint64_t word, int count) {
  for (count %= __builtin_popcountll(word); count > 0; count--)
    word &= word - 1;
  return __builtin_ctzll(word);
}

static bool wake_near(struct team *team, int number, int holder, const struct task *task) {
  uint64_t summary = atomic_load_explicit(&team->sleeping_groups, memory_order_seq_cst);
  // Beyond their own group, wakers go different ways, or all would fight over the same word.
  unsigned own = (unsigned)number / GROUP_SIZE % SUMMARY_BITS;
  while (summary) {
    int bit = summary >> own & 1 ? (int)own : nth_bit(summary, number);
    summary &= ~(UINT64_C(1) << bit);
    enum outcome outcome = wake_groups(team, bit, holder, task, true);
    if (outcome == FOUND_ONE)
      return true;
    if (outcome == ALL_AWAKE) {
      atomic_fetch_and_explicit(&team->sleeping_groups, ~(UINT64_C(1) << bit),
                                memory_order_seq_cst);
      wake_groups(team, bit, holder, NULL, false);
    }
  }
  return false;
}

bool sleepers_wake_for(struct team *team, int holder, const struct task *task) {
  return wake_near(team, MAX(holder, 0), holder, task);
}

// One thread would need 0.4 ms to wake 256. A thief that takes a batch of tasks wakes its own
// neighbours, so while there are that many tasks each wake-up goes to another group.
void sleepers_wake_several(const struct member *waker, const struct task *task, uint32_t count) {
  for (int number = waker->number; count && wake_near(waker->team, number, waker->number, task);
       count--)
    if (count > DEQUE_BATCH)
      number = (number + GROUP_SIZE) % member_team_size(waker);
}

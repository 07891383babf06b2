#include "loop/workshare.h"

#include "base/heap.h"
#include "loop/team_memory.h"

static void zero(_Atomic uint64_t *word) { atomic_store_explicit(word, 0, memory_order_relaxed); }

static void take_next_words(struct member *member) {
  member->constructs_left--;
  if (UNLIKELY(member->block))
    return;
  struct team *team = member->team;
  uint16_t construct = member->rings_ready_at = ++member->position.workshares;
  // The others have read these lines since their last use, so each is fetched a construct ahead.
  zero(ring_word(&member->claims, construct + RING_LEAD));
  processor_prefetch_to_write(ring_word(&member->claims, construct + 1));
  if (member->number == 0) {
    zero(ring_word(&team->progress, construct + RING_LEAD));
    processor_prefetch_to_write(ring_word(&team->progress, construct + 1));
  }
}

void workshare_release_block(struct member *member) {
  team_memory_release(member, member->block_memory);
  member->block = NULL;
}

static NOINLINE void move_to_next_block(struct member *member) {
  take_next_words(member);
  size_t bytes = (1 + member_team_size(member)) * sizeof(struct block_row);
  void *memory = team_memory_agree(member, bytes + _Alignof(struct block_row));
  workshare_leave_block(member);
  member->block_memory = memory;
  member->block = (struct block_row *)round_up((uintptr_t)memory, _Alignof(struct block_row));
  member->constructs_left = BLOCK_CONSTRUCTS;
}

void workshare_enter(struct member *member) {
  assert(member == thread_self->member);
  if (member->counted_phase != member->position.phase) {
    member->counted_phase = member->position.phase;
    member->constructs_left = RING_LEAD;
    workshare_leave_block(member);
  }
  if (UNLIKELY(member->constructs_left == 1))
    move_to_next_block(member);
  take_next_words(member);
}

static void zero_ring(struct ring *ring) {
  for (int construct = 0; construct < RING_WORDS; construct++)
    zero(ring_word(ring, construct));
}

static void bring_up_to_date(const struct team *team, struct member *member) {
  zero_ring(&member->claims);
  member->rings_ready_at = team->primary->position.workshares;
}

void workshare_admit(struct team *team, int old_size) {
  assert(team->primary->thread == thread_self);
  for (int number = old_size; number < team->size; number++) {
    struct member *member = team_member(team, number);
    if (member->rings_ready_at != team->primary->position.workshares)
      bring_up_to_date(team, member);
  }
}

// Does the zeroing that the missed constructs would have done.
void workshare_catch_up(struct member *worker) {
  uint16_t latest = worker->position.workshares;
  int missed = (int16_t)(latest - worker->rings_ready_at);
  for (int back = 0; back < MIN(missed, RING_LEAD); back++)
    zero(ring_word(&worker->claims, latest - back + RING_LEAD));
  worker->rings_ready_at = latest;
}

void workshare_wake_all(struct team *team) {
  for (int number = 0; number < team->size; number++)
    event_notify(&team_member(team, number)->iteration_done);
}

void workshare_reset(struct team *team) {
  assert(team->primary->thread == thread_self);
  zero_ring(&team->progress);
  for (int number = 0; number < team->size; number++)
    bring_up_to_date(team, team_member(team, number));
  atomic_store_explicit(&team->barrier_root.singles, 0, memory_order_relaxed);
  team->primary->position.singles = 0;
}

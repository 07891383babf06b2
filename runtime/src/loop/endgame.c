// In a balanced loop the threads finish within a few line transfers of each other, and to steal
// would only hold up the victim. So those of a small team first count themselves in the progress
// word, and wait a moment. If the count fills, nothing is left, and whoever filled it runs the last
// chunk. A thread that gives up before then sets STEALING, which sends all of them to steal.
// The word passes no data, so all is relaxed. test/models/endgame.pml checks this.
#include "loop/endgame.h"

enum { STEALING = 1 << 16, LAST_CHUNK_TAKEN = 1 << 17 };

// In a larger team, the additions to one line would take longer than they save.
enum { LARGEST_COUNTED_TEAM = 4 };
// About 0.2 us, or two line transfers between distant cores.
enum { POLLS_FOR_TEAMMATES = 8 };

// In a small team, the look for something to steal is no dearer than this one.
bool endgame_is_over(const struct member *member) {
  return member_team_size(member) > LARGEST_COUNTED_TEAM &&
         atomic_load_explicit(member->loop.progress, memory_order_relaxed) & LAST_CHUNK_TAKEN;
}

static enum endgame take_last(struct loop *loop) {
  loop->method = LOOP_FINISHED;
  loop->has_range = false;
  return ENDGAME_LAST_CHUNK;
}

enum endgame endgame_enter(struct member *member) {
  struct loop *loop = &member->loop;
  uint64_t size = member_team_size(member);
  bool is_first_time = !loop->is_thief;
  loop->is_thief = true;
  if (!is_first_time || size > LARGEST_COUNTED_TEAM)
    return ENDGAME_STEAL;
  uint64_t word = atomic_fetch_add_explicit(loop->progress, 1, memory_order_relaxed) + 1;
  if (word == size)
    return take_last(loop);
  for (int polls = 0; word < size; polls++) {
    if (polls < POLLS_FOR_TEAMMATES) {
      processor_relax();
      word = atomic_load_explicit(loop->progress, memory_order_relaxed);
    } else if (atomic_compare_exchange_weak_explicit(loop->progress, &word, word | STEALING,
                                                     memory_order_relaxed, memory_order_relaxed)) {
      return ENDGAME_STEAL;
    }
  }
  return word == size ? ENDGAME_LEAVE : ENDGAME_STEAL;
}

enum endgame endgame_claim_last(struct loop *loop) {
  if (atomic_load_explicit(loop->progress, memory_order_relaxed) & LAST_CHUNK_TAKEN ||
      atomic_fetch_or_explicit(loop->progress, LAST_CHUNK_TAKEN, memory_order_relaxed) &
          LAST_CHUNK_TAKEN)
    return ENDGAME_LEAVE;
  return take_last(loop);
}

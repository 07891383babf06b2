// Every thread starts with a block of the chunks, and takes them from the front by adding one to
// its word. A thread that has run out takes the back half of another's by compare-and-swap, and
// stores it as its own range. Nobody else writes an empty range, and a range never recurs, since
// its first chunk is run at once. No data is passed through the words, so all is relaxed.
//
// A word holds its range less the initial one, so the block of a thread that has yet to arrive
// can be stolen.
//
// The last chunk is in nobody's block. Compiled code copies out lastprivate variables after a
// thread's final chunk, so it goes to the first thread that finds nothing to steal, which says so
// in the team's word and takes no more.
#include "loop/stealing.h"

#include "loop/loop.h"
#include "loop/workshare.h"

static uint64_t pack(struct span chunks) { return chunks.begin | chunks.end << 32; }

static uint64_t last_chunk(const struct loop *loop) {
  return divide_rounding_up(loop->trips, loop->chunk) - 1;
}

static uint64_t first_range_of(const struct member *member, int number) {
  return pack(static_block(last_chunk(&member->loop), member_team_size(member), number));
}

static bool is_last_chunk_taken(const struct loop *loop) {
  return atomic_load_explicit(loop->progress, memory_order_relaxed);
}

void stealing_begin(struct member *member) {
  struct loop *loop = &member->loop;
  loop->method = LOOP_STEALING;
  loop->claims = workshare_word_of(member, member->number);
  loop->first_range = first_range_of(member, member->number);
  // A thread that comes this late would look at every member's word in vain.
  if (member_team_size(member) > TREE_RADIX && is_last_chunk_taken(loop))
    loop_end(member);
}

// The chunks taken, which are none if the victim has run out.
static struct span steal_from(const struct member *thief, int victim) {
  _Atomic uint64_t *word = workshare_word_of(thief, victim);
  uint64_t first_range = first_range_of(thief, victim);
  uint64_t stored = atomic_load_explicit(word, memory_order_relaxed);
  for (;;) {
    struct span range = {(uint32_t)(stored + first_range), (stored + first_range) >> 32};
    if (range.begin >= range.end)
      return (struct span){0, 0};
    uint64_t middle = range.begin + (range.end - range.begin) / 2;
    if (atomic_compare_exchange_weak_explicit(
            word, &stored, pack((struct span){range.begin, middle}) - first_range,
            memory_order_relaxed, memory_order_relaxed))
      return (struct span){middle, range.end};
  }
}

// Returns the first of the chunks taken, and keeps the others as the thief's range.
static struct span steal(struct member *thief) {
  struct loop *loop = &thief->loop;
  int size = member_team_size(thief);
  for (int i = 1; i < size; i++) {
    struct span stolen = steal_from(thief, (thief->number + i) % size);
    if (stolen.begin < stolen.end) {
      atomic_store_explicit(loop->claims,
                            pack((struct span){stolen.begin + 1, stolen.end}) - loop->first_range,
                            memory_order_relaxed);
      return chunk_at(stolen.begin * loop->chunk, loop->chunk, loop->trips);
    }
  }
  return (struct span){0, 0};
}

struct span stealing_next(struct member *member) {
  assert(member->loop.method == LOOP_STEALING);
  struct loop *loop = &member->loop;
  struct span span = steal(member);
  if (span.begin < span.end || is_last_chunk_taken(loop) ||
      atomic_exchange_explicit(loop->progress, true, memory_order_relaxed))
    return span;
  loop_end(member);
  return chunk_at(last_chunk(loop) * loop->chunk, loop->chunk, loop->trips);
}

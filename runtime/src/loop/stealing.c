// Every thread starts with a block of the chunks, and takes them from the front by adding one to
// its word. A thread that has run out takes the back half of another's by compare-and-swap, and
// stores it as its own range. Nobody else writes an empty range, and a range never recurs, since
// its first chunk is run at once. No data is passed through the words, so all is relaxed.
//
// A word holds its range less the initial one, so the block of a thread that has yet to arrive
// can be stolen.
//
// The last chunk is in nobody's block. Compiled code copies out lastprivate variables after a
// thread's final chunk, so it goes to the first thread that finds nothing to steal, which then
// takes no more.
#include "loop/stealing.h"

// With fewer, the threads would spend longer on looking at each other's words.
enum { FEWEST_CHUNKS_PER_THREAD = 4 };

static uint64_t pack(struct span chunks) { return chunks.begin | chunks.end << 32; }

static uint64_t last_chunk(const struct loop *loop) {
  return divide_rounding_up(loop->trips, loop->chunk) - 1;
}

static uint64_t first_range_of(const struct member *member, int number) {
  return pack(static_block(last_chunk(&member->loop), member_team_size(member), number));
}

static _Atomic uint64_t *word_of(const struct member *member, int number) {
  return &team_member(member->team, number)->ranges[member->loop.shared - member->team->workshares];
}

bool stealing_begin(struct member *member) {
  struct loop *loop = &member->loop;
  uint64_t chunks = divide_rounding_up(loop->trips, loop->chunk);
  if (chunks < (uint64_t)FEWEST_CHUNKS_PER_THREAD * member_team_size(member) || chunks > INT32_MAX)
    return false;
  loop->method = LOOP_STEALING;
  loop->range = word_of(member, member->number);
  loop->first_range = first_range_of(member, member->number);
  return true;
}

// The chunks taken, which are none if the victim has run out.
static struct span steal_from(const struct member *thief, int victim) {
  _Atomic uint64_t *word = word_of(thief, victim);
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

struct span stealing_next(struct member *member) {
  struct loop *loop = &member->loop;
  int size = member_team_size(member);
  for (int i = 1; i < size; i++) {
    struct span stolen = steal_from(member, (member->number + i) % size);
    if (stolen.begin < stolen.end) {
      atomic_store_explicit(loop->range,
                            pack((struct span){stolen.begin + 1, stolen.end}) - loop->first_range,
                            memory_order_relaxed);
      return chunk_at(stolen.begin * loop->chunk, loop->chunk, loop->trips);
    }
  }
  if (atomic_load_explicit(&loop->shared->progress, memory_order_relaxed) ||
      atomic_exchange_explicit(&loop->shared->progress, 1, memory_order_relaxed))
    return (struct span){0, 0};
  loop->method = LOOP_LAST_CHUNK_TAKEN;
  return chunk_at(last_chunk(loop) * loop->chunk, loop->chunk, loop->trips);
}

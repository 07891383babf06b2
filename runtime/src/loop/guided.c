// A chunk is half of an even share of what the chunks before it leave, so that costly first
// iterations can be made up for. Every thread can work out that sequence, so claiming a chunk is
// one addition. A monotonic loop has one counter for the team.
//
// Otherwise the chunks are dealt out, one to each thread in every round, and a thread's word counts
// the rounds that have been claimed of its hand. Anyone may add to it. A thread keeps to its own
// hand while that lasts and its chunks are brief. Or else it looks at all the words, and takes the
// first chunk that is left, as it would from one counter. The words pass no data, so all is
// relaxed.
#include "loop/guided.h"

#include "loop/endgame.h"
#include "loop/loop.h"
#include "loop/workshare.h"

// A look takes a line from each other thread, which has to fetch it back.
enum { NANOSECONDS_BETWEEN_LOOKS_PER_THREAD = 400 };
// The clock costs as much as a claim, so it is read less often while the chunks are brief.
enum { BRIEF_CHUNKS_PER_CLOCK_READ = 3 };

void guided_begin(struct member *member, bool monotonic) {
  struct loop *loop = &member->loop;
  loop->method = monotonic ? LOOP_GUIDED_IN_ORDER : LOOP_GUIDED_DEALT;
  loop->next = loop->guided_chunks = 0;
  loop->guided_fraction = UINT64_MAX / (2 * (uint64_t)member_team_size(member)) + 1;
  loop->unclocked_chunks = 1;
  loop->last_look = processor_rough_nanoseconds();
}

// Chunk `number` of the sequence, or the last one if there are not that many.
ALWAYS_INLINE struct span locate(struct loop *loop, uint64_t number) {
  if (UNLIKELY(number < loop->guided_chunks))
    loop->next = loop->guided_chunks = 0;
  uint64_t left = loop->trips - loop->next;
  for (uint64_t at = loop->guided_chunks;; at++) {
    uint64_t share = ((unsigned __int128)(left - 1) * loop->guided_fraction >> 64) + 1;
    if (UNLIKELY(loop->whole_chunks))
      share -= share % loop->chunk;
    share = MAX(share, loop->chunk);
    if (at == number || share >= left) {
      loop->guided_chunks = at;
      loop->next = loop->trips - left;
      return (struct span){loop->next, loop->next + MIN(share, left)};
    }
    left -= share;
  }
}

struct span guided_next_in_order(struct loop *loop) {
  uint64_t number = atomic_fetch_add_explicit(loop->progress, 1, memory_order_relaxed);
  struct span span = locate(loop, number);
  return loop->guided_chunks == number ? span : (struct span){0, 0};
}

// The chunks of a round differ by about as much as those of the next two together. So the hands
// come out nearly equal if two rounds in three are dealt backwards.
static uint64_t dealt_number(uint64_t round, int seat, int size) {
  return round * size + (round % 3 ? size - 1 - seat : seat);
}

// The seat whose next chunk comes first; -1 if only the last chunk is left.
static int find_first_left(struct member *member) {
  int size = member_team_size(member);
  int found = 0;
  uint64_t first = UINT64_MAX;
  for (int seat = 0; seat < size; seat++) {
    uint64_t round = atomic_load_explicit(workshare_word_of(member, seat), memory_order_relaxed);
    uint64_t number = dealt_number(round, seat, size);
    if (number < first) {
      first = number;
      found = seat;
    }
  }
  return locate(&member->loop, first).end == member->loop.trips ? -1 : found;
}

ALWAYS_INLINE bool claim(struct member *member, int seat, _Atomic uint64_t *word,
                         struct span *span) {
  uint64_t round = atomic_fetch_add_explicit(word, 1, memory_order_relaxed);
  *span = locate(&member->loop, dealt_number(round, seat, member_team_size(member)));
  return span->end != member->loop.trips;
}

// Takes the first chunk that is left in any hand.
static NOINLINE bool steal(struct member *member, struct span *span) {
  for (int seat = 0; (seat = find_first_left(member)) >= 0;)
    if (claim(member, seat, workshare_word_of(member, seat), span))
      return true;
  return false;
}

static bool is_time_to_look(struct member *member) {
  struct loop *loop = &member->loop;
  if (loop->unclocked_chunks-- > 0)
    return false;
  uint64_t now = processor_rough_nanoseconds();
  if (now - loop->last_look <
      (uint64_t)NANOSECONDS_BETWEEN_LOOKS_PER_THREAD * member_team_size(member)) {
    loop->unclocked_chunks = BRIEF_CHUNKS_PER_CLOCK_READ - 1;
    return false;
  }
  loop->unclocked_chunks = 0;
  loop->last_look = now;
  return true;
}

static NOINLINE bool next_from_others(struct member *member, struct span *span) {
  struct loop *loop = &member->loop;
  enum endgame step = endgame_enter(member);
  if (step == ENDGAME_STEAL) {
    if (steal(member, span))
      return true;
    step = endgame_claim_last(loop);
  }
  *span = locate(loop, UINT64_MAX);
  loop_end(member);
  return step == ENDGAME_LAST_CHUNK;
}

bool guided_next_dealt(struct member *member, struct span *span) {
  struct loop *loop = &member->loop;
  if (!loop->is_thief &&
      (UNLIKELY(is_time_to_look(member)) ? steal(member, span)
                                         : claim(member, member->number, loop->claims, span)))
    return true;
  return next_from_others(member, span);
}

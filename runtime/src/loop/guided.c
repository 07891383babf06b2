// Chunks go out in order, as in libomp and libgomp. Every thread can work out their sequence, so a
// claim is one addition to the team's word, and never has to be tried again. The word passes no
// data, so the addition is relaxed.
#include "loop/guided.h"

void guided_begin(struct loop *loop, enum guided_style style, int team_size) {
  uint64_t divisor = (uint64_t)team_size * (style == GUIDED_AS_LIBOMP ? 2 : 1);
  loop->guided_rounds_up = style == GUIDED_AS_LIBGOMP;
  loop->method = LOOP_GUIDED;
  loop->next = loop->guided_chunks = 0;
  loop->guided_fraction = UINT64_MAX / divisor + 1;
}

static uint64_t chunk_length(const struct loop *loop, uint64_t left) {
  bool up = loop->guided_rounds_up;
  uint64_t share = ((unsigned __int128)(left - up) * loop->guided_fraction >> 64) + up;
  if (UNLIKELY(loop->whole_chunks))
    share -= share % loop->chunk;
  return MIN(MAX(share, loop->chunk), left);
}

struct span guided_next(struct loop *loop, uint64_t *number) {
  *number = atomic_fetch_add_explicit(loop->progress, 1, memory_order_relaxed);
  uint64_t left = loop->trips - loop->next;
  for (uint64_t passed = loop->guided_chunks; passed < *number && left; passed++)
    left -= chunk_length(loop, left);
  uint64_t begin = loop->trips - left;
  loop->next = begin + chunk_length(loop, left);
  loop->guided_chunks = *number + 1;
  return (struct span){begin, loop->next};
}

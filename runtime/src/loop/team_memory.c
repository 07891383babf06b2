// The construct's progress word goes from zero to CLAIMED, and then to the block's address.
#include "loop/team_memory.h"

#include "base/heap.h"
#include "base/race.h"
#include "loop/workshare.h"

#include <stdlib.h>

enum { CLAIMED = 1 };

struct team_memory {
  LIST_ENTRY(team_memory) link;
  _Atomic int holders;
  _Alignas(max_align_t) char bytes[];
};

static void *create(struct team *team, size_t bytes, int holders) {
  struct team_memory *block =
      heap_allocate_zeroed(sizeof *block + bytes, _Alignof(struct team_memory));
  atomic_init(&block->holders, holders);
  mutex_lock(&team->memory_lock);
  LIST_INSERT_HEAD(&team->memory, block, link);
  mutex_unlock(&team->memory_lock);
  return block->bytes;
}

static void destroy(struct team *team, struct team_memory *block) {
  mutex_lock(&team->memory_lock);
  LIST_REMOVE(block, link);
  mutex_unlock(&team->memory_lock);
  race_look_away(); // it does not know that the other holders have left
  free(block);
  race_look_again();
}

static bool has_address(const void *word) {
  // Pairs with the store in team_memory_agree.
  return atomic_load_explicit((const _Atomic uint64_t *)word, memory_order_acquire) > CLAIMED;
}

void *team_memory_agree(struct member *member, size_t bytes) {
  assert(member->counted_phase == member->position.phase);
  struct team *team = member->team;
  _Atomic uint64_t *word = workshare_team_word(member);
  uint64_t unclaimed = 0;
  if (atomic_compare_exchange_strong_explicit(word, &unclaimed, CLAIMED, memory_order_relaxed,
                                              memory_order_relaxed)) {
    atomic_store_explicit(word, (uintptr_t)create(team, bytes, member_team_size(member)),
                          memory_order_seq_cst);
    event_notify(&team->primary->iteration_done);
  } else {
    event_wait(&team->primary->iteration_done, WAKER_FENCES, has_address, (const void *)word);
  }
  return (void *)atomic_load_explicit(word, memory_order_relaxed);
}

void *team_memory_acquire(struct member *member, size_t bytes) {
  workshare_enter(member);
  return team_memory_agree(member, bytes);
}

void team_memory_release(struct member *member, void *memory) {
  struct team_memory *block = CONTAINER_OF(memory, struct team_memory, bytes);
  if (atomic_fetch_sub_explicit(&block->holders, 1, memory_order_acq_rel) == 1)
    destroy(member->team, block);
}

void team_memory_release_all(struct team *team) {
  assert(team_is_cancelled(team));
  while (!LIST_EMPTY(&team->memory))
    destroy(team, LIST_FIRST(&team->memory));
}

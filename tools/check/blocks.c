#include "check/blocks.h"

#include "check/finding.h"
#include "support/table.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { FILTER_BITS = 16 };

// Our free() takes this lock, from anywhere. So its holder takes no other lock, and it is recursive
// because the holder may itself call free().
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct table blocks;
static uint64_t serials;
// Counts live allocations by the hash of their address.
static atomic_uint filter[1 << FILTER_BITS];

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }
static void reset(void) { mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; }

// First of all, so that fork takes this lock last.
__attribute__((constructor(101))) static void survive_fork(void) {
  pthread_atfork(lock, unlock, reset);
}

static atomic_uint *counter_for(uintptr_t address) {
  return &filter[table_hash((struct key){address, 0, 0}) >> (64 - FILTER_BITS)];
}

static void count(const struct block *block, int change) {
  if (block->kind != BLOCK_MAPPING && !block->has_ended)
    atomic_fetch_add_explicit(counter_for(block->address), change, memory_order_relaxed);
}

bool blocks_may_hold(const void *address) {
  return atomic_load_explicit(counter_for((uintptr_t)address), memory_order_relaxed) != 0;
}

void blocks_add(struct block block) {
  block.process = getpid();
  lock();
  struct block *entry = table_get_or_make(
      &blocks, (struct key){block.address, block.kind == BLOCK_MAPPING, 0}, sizeof block);
  count(entry, -1);
  *entry = block;
  entry->serial = ++serials;
  count(entry, 1);
  unlock();
}

bool blocks_find(const void *address, bool is_mapping, const struct place *place,
                 struct block *block) {
  lock();
  struct block *entry = table_get(&blocks, (struct key){(uintptr_t)address, is_mapping, 0});
  if (entry)
    *block = *entry;
  if (entry && place && !entry->has_ended) {
    count(entry, -1);
    entry->has_ended = true;
    entry->ended = *place;
  }
  unlock();
  return entry != NULL;
}

static size_t distance_to(const struct block *block, uintptr_t address) {
  if (address < block->address)
    return block->address - address;
  return address < block->address + block->size ? 0 : address - (block->address + block->size) + 1;
}

// A live block comes before an ended one, then a near one, then a recent one.
static bool explains_better(const struct block *a, const struct block *b, uintptr_t address) {
  if (a->has_ended != b->has_ended)
    return b->has_ended;
  if (distance_to(a, address) != distance_to(b, address))
    return distance_to(a, address) < distance_to(b, address);
  return a->serial > b->serial;
}

bool blocks_find_near(uintptr_t address, size_t reach, struct block *block) {
  const struct block *best = NULL;
  lock();
  FOR_EACH_ENTRY(entry, &blocks) {
    const struct block *candidate = entry->value;
    if (candidate->device >= 0 && distance_to(candidate, address) <= reach &&
        (!best || explains_better(candidate, best, address)))
      best = candidate;
  }
  if (best)
    *block = *best;
  unlock();
  return best != NULL;
}

static int compare_serials(const void *left, const void *right) {
  return compare_numbers((int64_t)((const struct block *)left)->serial,
                         (int64_t)((const struct block *)right)->serial);
}

struct blocks blocks_list_mappings(void) {
  struct blocks list = {0};
  pid_t process = getpid();
  lock();
  FOR_EACH_ENTRY(entry, &blocks) {
    const struct block *block = entry->value;
    if (block->kind == BLOCK_MAPPING && !block->has_ended && block->process == process)
      *APPEND(&list) = *block;
  }
  unlock();
  SORT(&list, compare_serials);
  return list;
}

const struct source *place_source(struct place place) {
  return place.source ? place.source : source_of_call(place.code);
}

const char *block_name(const struct block *block) {
  if (block->kind != BLOCK_MAPPING)
    return finding_phrase("memory from %s", block->name);
  return block->name ? finding_phrase("`%s`", block->name) : "a mapped variable";
}

void block_add_history(const struct block *block) {
  bool is_mapping = block->kind == BLOCK_MAPPING;
  finding_add_at(place_source(block->made), "%s (%zu bytes%s) was %s", block_name(block),
                 block->size,
                 block->device < 0 ? "" : finding_phrase(" on device %d", block->device),
                 is_mapping ? "mapped" : "allocated");
  if (block->has_ended)
    finding_add_at(place_source(block->ended), "it was %s", is_mapping ? "unmapped" : "freed");
}

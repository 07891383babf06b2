#include "memory/address_map.h"

#include "base/heap.h"
#include "base/message.h"
#include "wait/mutex.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// For all maps, which are few and seldom used.
static struct mutex lock;

void address_maps_before_fork(void) { mutex_lock(&lock); }
void address_maps_after_fork_in_parent(void) { mutex_unlock(&lock); }
// Unlocking could hand the lock over to a waiter that the child does not have.
void address_maps_after_fork_in_child(void) { lock = (struct mutex){0}; }

static int compare_addresses(const void *left, const void *right) {
  uintptr_t left_address = (uintptr_t)*(void *const *)left;
  uintptr_t right_address = (uintptr_t)*(void *const *)right;
  return (left_address > right_address) - (left_address < right_address);
}

void address_map_put(struct address_map *map, const void *record, size_t bytes) {
  void *copy = memcpy(heap_allocate(bytes, _Alignof(max_align_t)), record, bytes);
  mutex_lock(&lock);
  void **node = tsearch(copy, &map->root, compare_addresses);
  if (!node)
    message_fatal(NULL, "out of memory for the record of an allocation");
  if (*node == copy) {
    atomic_fetch_add_explicit(&map->count, 1, memory_order_relaxed);
  } else {
    memcpy(*node, record, bytes);
    free(copy);
  }
  mutex_unlock(&lock);
}

static bool look_up(struct address_map *map, void *record, size_t bytes, bool remove) {
  mutex_lock(&lock);
  void **node = tfind(record, &map->root, compare_addresses);
  void *stored = node ? *node : NULL;
  bool found = stored != NULL;
  if (found)
    memcpy(record, stored, bytes);
  if (found && remove) {
    tdelete(record, &map->root, compare_addresses);
    atomic_fetch_sub_explicit(&map->count, 1, memory_order_relaxed);
    free(stored);
  }
  mutex_unlock(&lock);
  return found;
}

bool address_map_get(struct address_map *map, void *record, size_t bytes) {
  return !address_map_is_empty(map) && look_up(map, record, bytes, false);
}

bool address_map_take(struct address_map *map, void *record, size_t bytes) {
  return !address_map_is_empty(map) && look_up(map, record, bytes, true);
}

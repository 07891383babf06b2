// The mapping table of one device: which host ranges have a device copy, and what is in flight.
//
// Counts and presence change in the order in which constructs are submitted, long before the
// device gets to them. Three things keep that safe.
//
// Holding. A construct holds each mapping that it touches until it retires, and the table holds
// those that it lists. Memory goes back to the pool with the last holder.
//
// Tickets. `filled` is what a user of the device copy must come after. `uses` are what the final
// copy to the host must come after. `arrival` is a copy that has yet to land in host memory, which
// until then must not be read. A mapping whose counts are zero stays listed, as "leaving", until
// its arrival has landed.
//
// Being busy. A construct decides everything under the lock, but allocates and copies outside it.
// Meanwhile the mappings that it will stamp with tickets are busy. Whoever meets a busy mapping
// undoes what it has begun, waits, and starts again. It waits with none of its own busy, and a
// busy mapping's owner waits for nothing but the device, so there is no deadlock.
#pragma once

#include "device/batch.h"
#include "mapping/attachment.h"

struct mapping {
  struct range range;
  uintptr_t lowest_base; // pointers from here to the range are taken to point at it
  char *device;          // the address that corresponds to range.begin
  struct block *block;   // NULL if the memory is not ours
  const char *name;

  uint64_t count, hold_count; // the second is for ompx_hold
  enum { MAPPING_COUNTED, MAPPING_DECLARED, MAPPING_ASSOCIATED } kind;
  bool listed, busy;
  bool provisional;  // made by the construct that has the lock, which may yet take it back
  bool mirrors_host; // leaving, and the host will hold exactly what the device does
  atomic_uint holders;

  device_ticket filled;
  device_ticket last_use;
  struct ticket_set *earlier_uses; // only if there have been uses on several queues at once
  device_ticket arrival;           // 0 once it has landed
  uintptr_t arrival_begin, arrival_end;

  struct attachments attachments;

  // The claim that the construct with the lock has on it, if `round` is the table's.
  uint64_t round;
  struct claim *claim;
};

struct table {
  pthread_mutex_t lock;
  pthread_cond_t less_busy;
  unsigned waiters;
  uint64_t round;
  struct range_tree tree;
};

static inline bool mapping_present(const struct mapping *mapping) {
  return mapping->listed && (mapping->count || mapping->hold_count || mapping->provisional ||
                             mapping->kind != MAPPING_COUNTED);
}
static inline size_t mapping_size(const struct mapping *mapping) {
  return mapping->range.end - mapping->range.begin;
}
static inline bool mapping_contains(const struct mapping *mapping, const void *begin, size_t size) {
  return mapping->range.begin <= (uintptr_t)begin && (uintptr_t)begin + size <= mapping->range.end;
}
// `host` may lie outside the range, as the base of an array section does.
static inline char *mapping_translate(const struct mapping *mapping, const void *host) {
  return (char *)((uintptr_t)mapping->device + ((uintptr_t)host - mapping->range.begin));
}
static inline bool mapping_arrives_at(const struct mapping *mapping, const void *begin,
                                      size_t size) {
  return mapping->arrival && (uintptr_t)begin < mapping->arrival_end &&
         mapping->arrival_begin < (uintptr_t)begin + size;
}

struct table *table_create(void);
void mapping_drop(struct mapping *mapping);

// The rest need the lock.

// The lowest listed mapping that overlaps the bytes, whether present or leaving.
static inline struct mapping *table_overlap(struct table *table, const void *begin, size_t size) {
  return (struct mapping *)range_tree_overlap(&table->tree, (uintptr_t)begin,
                                              (uintptr_t)begin + larger(size, 1));
}
struct mapping *table_find_present(struct table *table, const void *begin, size_t size);
// The present mapping that a pointer points at, or whose base it is.
struct mapping *table_find_pointee(struct table *table, const void *pointer);
#define FOR_EACH_MAPPING(mapping, table)                                                           \
  for (struct mapping *mapping = table_overlap(table, NULL, SIZE_MAX); mapping;                    \
       mapping = (struct mapping *)range_tree_first_from(&(table)->tree, mapping->range.end))

// The new mapping has no counts, and the table is its only holder.
struct mapping *table_add(struct table *table, uintptr_t begin, uintptr_t end, const char *name);
void table_remove(struct table *table, struct mapping *mapping);

void table_wait_while_busy(struct table *table);
void table_wake_waiters(struct table *table);

void mapping_add_use(struct mapping *mapping, device_ticket ticket);
// Orders the batch after everything that reads or writes the mapping on the device.
void mapping_order_after_uses(const struct mapping *mapping, struct batch *batch);

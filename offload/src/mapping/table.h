// The mapping table of one device: which host ranges have a device copy, and what is in flight.
//
// Counts and states change in the order in which constructs are submitted, long before the device
// gets to them. transaction.h has the protocol. It rests on two things that each mapping has.
//
// Holders. A construct holds each mapping that it touches until it retires, and the table holds
// those that it lists. Memory goes back to the pool with the last holder.
//
// Tickets. `filled` is what a user of the device copy must come after. The uses are what the final
// copy to the host must come after. `arrival` is a copy that has yet to land in host memory, which
// until then must not be read.
#pragma once

#include "base/list.h"
#include "device/batch.h"
#include "mapping/attachment.h"
#include "mapping/read_ahead.h"

//   NEW --> PRESENT --> LEAVING or MIRRORED --> GONE
//              ^                      |
//              +------ REVIVED <------+
enum mapping_state {
  // These two are tentative. Only the transaction that has the lock sees them, and it may yet take
  // them back.
  MAPPING_NEW,
  MAPPING_REVIVED,
  MAPPING_PRESENT,
  // In these two its counts are zero, but it stays listed while it has an owner or an arrival.
  MAPPING_LEAVING,
  MAPPING_MIRRORED, // the arrival will give the host exactly what the device has
  MAPPING_GONE,     // held, but no longer listed
};

enum mapping_kind {
  MAPPING_COPY,  // the usual kind
  MAPPING_ALIAS, // of a device address, which stands for itself; nothing is copied
  // These two have no counts.
  MAPPING_DECLARED,
  MAPPING_ASSOCIATED,
};

struct mapping {
  struct {
    uintptr_t begin, end;
  } range;
  uintptr_t lowest_base; // pointers from here to the range are taken to point at it
  char *device;          // the address that corresponds to range.begin
  struct block *block;   // NULL if the memory is not ours
  const char *name;

  uint64_t count, hold_count; // the second is for ompx_hold
  enum mapping_kind kind;
  enum mapping_state state;
  // It alone may use `device` and `block` of a new mapping, and `attachments`, without the lock.
  union {
    const struct transaction *owner;
    struct mapping *next_spare;
  };

  device_ticket filled;
  device_ticket last_use;
  struct ticket_set *earlier_uses; // only if there have been uses on several queues at once
  device_ticket arrival;           // 0 once it has landed
  uintptr_t arrival_begin, arrival_end;

  struct range_map attachments;

  // The index of the claim that the transaction with the lock has, if `attempt` is the table's.
  uint64_t attempt;
  uint32_t claim;
  atomic_uint holders;
};

struct table {
  pthread_mutex_t lock;
  pthread_cond_t owner_settled;
  unsigned waiters;
  size_t owned_count; // of its mappings
  uint64_t attempt;   // counts the attempts at transactions
  struct range_map mappings;
  // The records that the last large construct left, for the next. They move from the second list,
  // which needs no lock, to the first.
  struct mapping *spares;
  _Atomic(struct mapping *) returned_spares;
  struct read_ahead read_ahead;
};

static inline bool mapping_is_tentative(const struct mapping *mapping) {
  return mapping->state < MAPPING_PRESENT;
}
// A tentative one counts as present.
static inline bool mapping_present(const struct mapping *mapping) {
  return mapping->state <= MAPPING_PRESENT;
}
static inline bool mapping_is_counted(const struct mapping *mapping) {
  return mapping->kind <= MAPPING_ALIAS;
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
// Needs the lock. No other thread knows of a new one.
static inline void mapping_hold(struct mapping *mapping) {
  if (mapping->state == MAPPING_NEW)
    atomic_store_explicit(&mapping->holders,
                          atomic_load_explicit(&mapping->holders, memory_order_relaxed) + 1,
                          memory_order_relaxed);
  else
    atomic_fetch_add_explicit(&mapping->holders, 1, memory_order_relaxed);
}
// True if the caller was the last holder. Then nobody can come to hold it, since it is not listed.
static inline bool mapping_let_go(struct mapping *mapping) {
  return atomic_load_explicit(&mapping->holders, memory_order_acquire) == 1 ||
         atomic_fetch_sub_explicit(&mapping->holders, 1, memory_order_acq_rel) == 1;
}
void mapping_drop(struct mapping *mapping);

// Destroys many that have lost their last holders. They usually share a block.
// It starts with its first two members set.
struct mapping_destroyer {
  struct table *table;
  bool keeps_records; // as the table's spares
  struct block *block;
  size_t block_shares, record_count;
  struct mapping *records;
};
void mapping_destroy(struct mapping *mapping, struct mapping_destroyer *destroyer);
void mapping_destroyer_finish(struct mapping_destroyer *destroyer);

// The rest need the lock.

// The lowest listed mapping that overlaps the bytes, whether present or leaving.
static inline struct mapping *table_overlap(struct table *table, const void *begin, size_t size) {
  const struct range_entry *entry =
      range_map_overlap(&table->mappings, (uintptr_t)begin, (uintptr_t)begin + larger(size, 1));
  return entry ? entry->value : NULL;
}
// The next after `mapping` that overlaps the same bytes.
static inline struct mapping *table_next_overlap(struct table *table, const struct mapping *mapping,
                                                 const void *begin, size_t size) {
  uintptr_t from = mapping->range.end, end = (uintptr_t)begin + size;
  return from < end ? table_overlap(table, (void *)from, end - from) : NULL;
}
struct mapping *table_find_present(struct table *table, const void *begin, size_t size);
// The present mapping that a pointer points at, or whose base it is.
struct mapping *table_find_pointee(struct table *table, const void *pointer);
#define FOR_EACH_MAPPING(mapping, table)                                                           \
  for (struct mapping *mapping = table_overlap(table, NULL, SIZE_MAX); mapping;                    \
       mapping = table_next_overlap(table, mapping, NULL, SIZE_MAX))

// The mapping is a MAPPING_NEW copy, and the table is its only holder.
struct mapping *table_add(struct table *table, uintptr_t begin, uintptr_t end, const char *name);
void table_remove(struct table *table, struct mapping *mapping);
// The same, except that the mapping is never freed and the checker is not told. For a fork handler.
void table_unlist(struct table *table, struct mapping *mapping);
static inline void table_remove_if_unused(struct table *table, struct mapping *mapping) {
  if ((mapping->state == MAPPING_LEAVING || mapping->state == MAPPING_MIRRORED) &&
      !mapping->owner && !mapping->arrival)
    table_remove(table, mapping);
}

// Sleeps until some owner has settled.
void table_wait_for_owners(struct table *table);
void table_wake_waiters(struct table *table);

void mapping_add_use(struct mapping *mapping, device_ticket ticket);
// Orders the batch after everything that reads or writes the mapping on the device.
void mapping_order_after_uses(const struct mapping *mapping, struct batch *batch);

// The rules of one kind of transaction, and the parts from which they are made. Everything here
// runs under the table's lock.
#pragma once

#include "mapping/transaction.h"

struct rules {
  // Finds each item's mappings and claims them. Even after an obstacle, every tentative mapping
  // must have a claim.
  struct obstacle (*claim)(struct transaction *);
  // Adds steps, and says in each claim what is to be done. No claimed mapping has an owner.
  struct obstacle (*plan)(struct transaction *);
  // Optional. Changes counts and states.
  void (*commit)(struct transaction *);
};

// Takes the lock itself.
struct obstacle transaction_decide(struct transaction *transaction, const struct rules *rules);

// A construct with more is a deep copy, or as good as one.
enum { MANY_CLAIMS = 64 };

#define FOR_EACH_ITEM(item, transaction) FOR_EACH(item, &(transaction)->plan.items)
#define FOR_EACH_CLAIM(claim, transaction) FOR_EACH(claim, &(transaction)->claims)

// The mapping must have been claimed in this attempt. Valid until the next new claim.
static inline struct claim *claim_of(struct transaction *transaction,
                                     const struct mapping *mapping) {
  assert(mapping->attempt == transaction->table->attempt);
  return &transaction->claims.items[mapping->claim];
}

// The transaction's claim on the mapping, which is made if it has none.
static inline struct claim *claim_on(struct transaction *transaction, struct mapping *mapping) {
  if (mapping->attempt != transaction->table->attempt) {
    mapping->attempt = transaction->table->attempt;
    mapping->claim = transaction->claims.count;
    *SMALL_LIST_APPEND(&transaction->claims) = (struct claim){.mapping = mapping};
  }
  return claim_of(transaction, mapping);
}

// Notes which count the item moves.
static inline void claim_count_item(struct claim *claim, const struct item *item) {
  if (mapping_is_counted(claim->mapping))
    claim->moves |= (item->modifiers & MAP_HOLD ? MOVE_HOLD_COUNT : MOVE_COUNT) |
                    (item->modifiers & MAP_DELETE ? MOVE_COUNT_TO_ZERO : 0);
}

static inline void claim_own(struct claim *claim, enum ticket_field sets) {
  claim->access = ACCESS_OWNED;
  claim->sets |= sets;
}

// The failure for an item with the present modifier that is not wholly in `mapping`, which may be
// NULL.
struct obstacle rules_check_presence(const struct transaction *transaction, const struct item *item,
                                     const struct mapping *mapping);

// These add a copy of the item's bytes in the mapping, and choose its route.
struct obstacle rules_plan_upload(struct transaction *transaction, struct item *item,
                                  struct mapping *mapping);
// True if nothing but this copy will write the host's bytes before it has landed.
bool rules_plan_download(struct transaction *transaction, struct item *item,
                         struct mapping *mapping);

static inline bool rules_is_bulk(const struct transaction *transaction, size_t staging) {
  return staging > STAGING_LIMIT && transaction->batch->device->plugin->needs_staging;
}

// Whether the copies planned in this attempt need too much staging memory to be queued.
static inline bool rules_copies_are_bulk(const struct transaction *transaction) {
  return rules_is_bulk(transaction, larger(transaction->staging[COPY_TO_DEVICE],
                                           transaction->staging[COPY_TO_HOST]));
}

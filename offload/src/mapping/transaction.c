#include "mapping/rules.h"

#include <string.h>

void transaction_init(struct transaction *transaction, struct batch *batch,
                      enum memory_model memory_model) {
  memset(transaction, 0, offsetof(struct transaction, plan.items.items));
  transaction->batch = batch;
  transaction->table = batch->device->table;
  transaction->memory_model = memory_model;
  transaction->thread = batch->deferred ? THREAD_MUST_RETURN : THREAD_MAY_WAIT;
  SMALL_LIST_INIT(&transaction->plan.items);
  SMALL_LIST_INIT(&transaction->plan.steps);
  SMALL_LIST_INIT(&transaction->claims);
}

struct obstacle transaction_await_turn(const struct transaction *transaction) {
  UNLESS_OBSTRUCTED(obstacle_of_ticket(batch_pending(transaction->batch)));
  return transaction->thread == THREAD_MAY_WAIT ? NO_OBSTACLE
                                                : (struct obstacle){.kind = OBSTACLE_BULK};
}

// The exit after a kernel still has its entry's claims, which claim_of must find in this attempt.
static void begin_attempt(struct transaction *transaction) {
  uint64_t attempt = ++transaction->table->attempt;
  transaction->staging[COPY_TO_DEVICE] = transaction->staging[COPY_TO_HOST] = 0;
  transaction->returning = 0;
  uint32_t index = 0;
  FOR_EACH_CLAIM(claim, transaction) {
    claim->mapping->attempt = attempt;
    claim->mapping->claim = index++;
  }
}

// Joined items act as one only if their array is mapped in one piece, or not at all.
static void split_where_mapped_apart(struct transaction *transaction) {
  struct items *items = &transaction->plan.items;
  struct bytes array = {0};
  for (size_t index = 0; index < items->count; index++) {
    const struct item *item = &items->items[index];
    if (item_may_be_array(item))
      array = (struct bytes){item->begin, item->size};
    const struct mapping *mapping =
        item->element_size ? table_overlap(transaction->table, array.begin, array.size) : NULL;
    if (mapping && !mapping_contains(mapping, array.begin, array.size))
      items_split(items, index);
  }
}

static struct obstacle attempt(struct transaction *transaction, const struct rules *rules) {
  begin_attempt(transaction);
  // A kernel's exit keeps the items of its entry, at which its steps point.
  if (transaction->plan.items.has_joined && !transaction->held)
    split_where_mapped_apart(transaction);
  struct obstacle obstacle = rules->claim(transaction);
  // An owner may yet fail and withdraw, which could remove the cause of any other obstacle.
  FOR_EACH_CLAIM(claim, transaction) {
    if (claim->mapping->owner)
      return (struct obstacle){.kind = OBSTACLE_OWNER};
  }
  return obstacle.kind == OBSTACLE_NONE ? rules->plan(transaction) : obstacle;
}

static void take_back(struct transaction *transaction) {
  FOR_EACH_CLAIM(claim, transaction) {
    struct mapping *mapping = claim->mapping;
    *claim = (struct claim){.mapping = mapping, .moves = claim->moves};
    if (mapping->state == MAPPING_NEW)
      table_remove(transaction->table, mapping);
    else if (mapping->state == MAPPING_REVIVED)
      mapping->state = MAPPING_MIRRORED;
  }
  transaction->claims.count = transaction->held;
  transaction->plan.steps.count = transaction->plan.issued;
  transaction->plan.unissued_kinds = 0;
}

static void take_ownership(struct transaction *transaction, const struct claim *claim) {
  struct mapping *mapping = claim->mapping;
  mapping->owner = transaction;
  transaction->owned++;
  transaction->table->owned_count++;
  if (claim->sets & SETS_ARRIVAL && !mapping->arrival) {
    mapping->arrival_begin = UINTPTR_MAX;
    mapping->arrival_end = 0;
  }
}

static void expect_arrival(const struct step *step) {
  struct mapping *mapping = step->mapping;
  struct bytes extent = step_extent(step);
  mapping->arrival_begin = smaller(mapping->arrival_begin, (uintptr_t)extent.begin);
  mapping->arrival_end = larger(mapping->arrival_end, (uintptr_t)extent.begin + extent.size);
}

static void commit(struct transaction *transaction, const struct rules *rules) {
  FOR_EACH_FROM(claim, &transaction->claims, transaction->held) { mapping_hold(claim->mapping); }
  transaction->held = transaction->claims.count;
  if (rules->commit)
    rules->commit(transaction);
  FOR_EACH_CLAIM(claim, transaction) {
    assert(!mapping_is_tentative(claim->mapping));
    if (claim->access == ACCESS_OWNED)
      take_ownership(transaction, claim);
    else
      table_remove_if_unused(transaction->table, claim->mapping);
  }
  if (plan_has_unissued(&transaction->plan, STEP_DOWNLOAD))
    FOR_EACH_UNISSUED(step, &transaction->plan) {
      if (step->kind == STEP_DOWNLOAD && claim_of(transaction, step->mapping)->sets & SETS_ARRIVAL)
        expect_arrival(step);
    }
}

struct obstacle transaction_decide(struct transaction *transaction, const struct rules *rules) {
  assert(!transaction->owned && !transaction->plan.unissued_kinds);
  struct table *table = transaction->table;
  struct obstacle obstacle;
  lock(&table->lock);
  while ((obstacle = attempt(transaction, rules)).kind == OBSTACLE_OWNER) {
    take_back(transaction);
    table_wait_for_owners(table);
  }
  if (obstacle.kind == OBSTACLE_NONE)
    commit(transaction, rules);
  else
    take_back(transaction);
  unlock(&table->lock);
  return obstacle;
}

static void write_ticket(struct transaction *transaction, const struct claim *claim,
                         device_ticket ticket) {
  struct mapping *mapping = claim->mapping;
  if (claim->sets & SETS_FILLED)
    mapping->filled = ticket;
  if (claim->sets & SETS_USE)
    mapping_add_use(mapping, ticket);
  if (claim->sets & SETS_ARRIVAL) {
    mapping->arrival = ticket;
    transaction->arriving++;
  }
}

void transaction_settle(struct transaction *transaction, device_ticket ticket) {
  if (!transaction->owned)
    return;
  struct table *table = transaction->table;
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, transaction) {
    struct mapping *mapping = claim->mapping;
    if (claim->access != ACCESS_OWNED)
      continue;
    assert(mapping->owner == transaction);
    if (ticket)
      write_ticket(transaction, claim, ticket);
    claim->access = ACCESS_SHARED;
    claim->sets = 0;
    mapping->owner = NULL;
    table_remove_if_unused(table, mapping);
  }
  table->owned_count -= transaction->owned;
  transaction->owned = 0;
  table_wake_waiters(table);
  unlock(&table->lock);
}

static void abandon(const struct transaction *transaction) {
  FOR_EACH_CLAIM(claim, transaction) {
    struct mapping *mapping = claim->mapping;
    if (claim->access != ACCESS_OWNED)
      continue;
    mapping->owner = NULL;
    transaction->table->owned_count--;
    bool is_its_own = claim->first_step && mapping->count + mapping->hold_count == 1;
    if (is_its_own || !mapping_present(mapping))
      table_unlist(transaction->table, mapping);
  }
}

// The owners' records are intact, since no thread of the child has reused their stacks yet.
void transactions_abandon_in_child(struct table *table) {
  const struct mapping *mapping;
  for (uintptr_t from = 0;
       table->owned_count && (mapping = table_overlap(table, (void *)from, UINTPTR_MAX - from));) {
    from = mapping->range.end;
    if (mapping->owner)
      abandon(mapping->owner);
  }
}

// A mapping keeps only its latest arrival, which is ordered after the earlier ones.
static void land_arrivals(struct transaction *transaction) {
  struct table *table = transaction->table;
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, transaction) {
    if (claim->mapping->arrival == transaction->batch->ticket) {
      claim->mapping->arrival = 0;
      table_remove_if_unused(table, claim->mapping);
    }
  }
  unlock(&table->lock);
}

void transaction_end(struct transaction *transaction) {
  assert(!transaction->owned && transaction->held == transaction->claims.count);
  if (transaction->arriving)
    land_arrivals(transaction);
  if (transaction->plan.snapshot)
    read_ahead_keep(transaction);
  struct mapping_destroyer destroyer = {transaction->table,
                                        .keeps_records = transaction->claims.count > MANY_CLAIMS};
  FOR_EACH_CLAIM(claim, transaction) {
    if (mapping_let_go(claim->mapping))
      mapping_destroy(claim->mapping, &destroyer);
  }
  if (destroyer.block_shares)
    mapping_destroyer_finish(&destroyer);
  FOR_EACH_ITEM(item, transaction) {
    if (item->private_block)
      block_drop(item->private_block);
    if (item->section)
      free(item->section);
  }
  SMALL_LIST_RELEASE(&transaction->plan.items);
  SMALL_LIST_RELEASE(&transaction->plan.steps);
  SMALL_LIST_RELEASE(&transaction->claims);
}

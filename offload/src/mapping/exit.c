// The rules for exiting: counts fall, and what loses its last count is copied back and leaves.
#include "mapping/rules.h"

static void claim_attachment(struct transaction *transaction, struct item *item) {
  item->pointer_mapping = table_find_present(transaction->table, item->pointer, 1);
  item->mapping =
      item->pointer_mapping ? table_find_present(transaction->table, item->begin, 1) : NULL;
  if (item->pointer_mapping)
    claim_on(transaction, item->pointer_mapping);
}

// A kernel's construct has held its claims since it entered.
static struct obstacle claim_items(struct transaction *transaction) {
  if (transaction->plan.launch)
    return NO_OBSTACLE;
  FOR_EACH_ITEM(item, transaction) {
    if (item->modifiers & MAP_FOLLOWS_HOST)
      claim_attachment(transaction, item);
    if (item->role != ITEM_STORAGE && item->role != ITEM_POINTER)
      continue;
    item->mapping = table_find_present(transaction->table, item->begin, item->size);
    if (item->modifiers & MAP_PRESENT)
      UNLESS_OBSTRUCTED(rules_check_presence(transaction, item, item->mapping));
    if (item->mapping)
      claim_count_item(claim_on(transaction, item->mapping), item);
  }
  return NO_OBSTACLE;
}

// A count is zero already if another construct has deleted the mapping.
static uint64_t count_after(const struct claim *claim) {
  uint64_t count = claim->mapping->count;
  return claim->moves & MOVE_COUNT_TO_ZERO ? 0 : count - (count && claim->moves & MOVE_COUNT);
}

static uint64_t hold_count_after(const struct claim *claim) {
  uint64_t count = claim->mapping->hold_count;
  return count - (count && claim->moves & MOVE_HOLD_COUNT);
}

static enum mapping_state state_after(const struct claim *claim) {
  bool leaves = claim->mapping->state == MAPPING_PRESENT && claim->moves && !count_after(claim) &&
                !hold_count_after(claim);
  return leaves ? MAPPING_LEAVING : claim->mapping->state;
}

static bool leaves_now(const struct claim *claim) {
  return claim->next_state != claim->mapping->state;
}

static void plan_download(struct transaction *transaction, struct item *item) {
  struct mapping *mapping = item->mapping;
  struct claim *claim = claim_of(transaction, mapping);
  if (mapping->state != MAPPING_PRESENT || mapping->kind == MAPPING_ALIAS ||
      !(leaves_now(claim) || item->modifiers & MAP_ALWAYS) ||
      !mapping_contains(mapping, item->begin, item->size))
    return;
  if (leaves_now(claim))
    mapping_order_after_uses(mapping, transaction->batch);
  bool is_sole_writer = rules_plan_download(transaction, item, mapping);
  claim_own(claim, SETS_ARRIVAL);
  if (leaves_now(claim) && is_sole_writer && item->size == mapping_size(mapping) &&
      !mapping->attachments.count)
    claim->next_state = MAPPING_MIRRORED;
}

static struct obstacle plan(struct transaction *transaction) {
  FOR_EACH_CLAIM(claim, transaction) { claim->next_state = state_after(claim); }
  FOR_EACH_ITEM(item, transaction) {
    if (item->modifiers & MAP_FROM && item->role == ITEM_STORAGE && item->mapping)
      plan_download(transaction, item);
  }
  return rules_copies_are_bulk(transaction) ? transaction_await_turn(transaction) : NO_OBSTACLE;
}

static void commit(struct transaction *transaction) {
  FOR_EACH_CLAIM(claim, transaction) {
    struct mapping *mapping = claim->mapping;
    if (leaves_now(claim) && mapping->kind != MAPPING_ALIAS)
      plan_add(&transaction->plan, STEP_RELEASE, NULL, mapping);
    mapping->count = count_after(claim);
    mapping->hold_count = hold_count_after(claim);
    mapping->state = claim->next_state;
    if (transaction->plan.launch)
      mapping_add_use(mapping, transaction->batch->ticket);
  }
}

static void commit_and_detach(struct transaction *transaction) {
  commit(transaction);
  FOR_EACH_ITEM(item, transaction) {
    if (item->modifiers & MAP_FOLLOWS_HOST && item->pointer_mapping && item->mapping &&
        !mapping_present(item->mapping))
      attachments_detach(&item->pointer_mapping->attachments, item->pointer);
  }
}

struct obstacle transaction_exit(struct transaction *transaction) {
  static const struct rules rules = {claim_items, plan, commit_and_detach};
  if (transaction->plan.launch && !transaction->held)
    return NO_OBSTACLE;
  // A bulk transfer must wait for the batch's earlier work. Finding that out only after planning
  // would have a deep copy's many parts planned twice.
  if (transaction->claims.count > MANY_CLAIMS && rules_is_bulk(transaction, transaction->returning))
    UNLESS_OBSTRUCTED(obstacle_of_ticket(batch_pending(transaction->batch)));
  return transaction_decide(transaction, &rules);
}

// The transaction may own mappings, and so must not wait for other owners. It only lowers the
// counts. A mapping that has an owner is removed when that owner settles.
void transaction_withdraw(struct transaction *transaction) {
  struct table *table = transaction->table;
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, transaction) {
    claim->moves &= ~MOVE_COUNT_TO_ZERO;
    claim->next_state = state_after(claim);
  }
  commit(transaction);
  FOR_EACH_CLAIM(claim, transaction) { table_remove_if_unused(table, claim->mapping); }
  unlock(&table->lock);
  transaction_settle(transaction, transaction->batch->ticket);
}

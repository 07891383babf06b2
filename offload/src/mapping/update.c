// The rules for target update: copies within mappings, and no change of count. An item that reaches
// past its mapping is updated as far as it is mapped.
#include "mapping/rules.h"

// The rows of a section may be mapped one by one, so it is updated in every mapping that it meets.
static struct mapping *next_mapping(struct table *table, const struct item *item,
                                    const struct mapping *mapping) {
  uintptr_t end = (uintptr_t)item->begin + item->size;
  if (!item->section || mapping->range.end >= end)
    return NULL;
  return table_find_present(table, (void *)mapping->range.end, end - mapping->range.end);
}

#define FOR_EACH_MAPPING_OF(mapping, item, table)                                                  \
  for (struct mapping *mapping = (item)->mapping; mapping;                                         \
       mapping = next_mapping(table, item, mapping))

struct presence {
  struct transaction *transaction;
  struct item run;
  struct obstacle obstacle;
};

static void check_run(struct bytes bytes, void *argument) {
  struct presence *presence = argument;
  if (presence->obstacle.kind != OBSTACLE_NONE)
    return;
  presence->run.begin = bytes.begin;
  presence->run.size = bytes.size;
  presence->obstacle = rules_check_presence(
      presence->transaction, &presence->run,
      table_find_present(presence->transaction->table, bytes.begin, bytes.size));
}

static struct obstacle check_presence(struct transaction *transaction, const struct item *item) {
  if (!item->section || (item->mapping && mapping_contains(item->mapping, item->begin, item->size)))
    return rules_check_presence(transaction, item, item->mapping);
  struct presence presence = {transaction, *item, NO_OBSTACLE};
  section_visit(item->section, item->section->extent, check_run, &presence);
  return presence.obstacle;
}

static struct obstacle claim_items(struct transaction *transaction) {
  FOR_EACH_ITEM(item, transaction) {
    if (item->role != ITEM_STORAGE || !(item->modifiers & (MAP_TO | MAP_FROM | MAP_PRESENT)))
      continue;
    item->mapping = table_find_present(transaction->table, item->begin, item->size);
    if (item->modifiers & MAP_PRESENT)
      UNLESS_OBSTRUCTED(check_presence(transaction, item));
    FOR_EACH_MAPPING_OF(mapping, item, transaction->table) { claim_on(transaction, mapping); }
  }
  return NO_OBSTACLE;
}

static struct obstacle plan_copies(struct transaction *transaction, struct item *item,
                                   struct mapping *mapping) {
  if (mapping->kind == MAPPING_ALIAS)
    return NO_OBSTACLE;
  if (item->modifiers & MAP_TO) {
    batch_order_after(transaction->batch, mapping->filled);
    UNLESS_OBSTRUCTED(rules_plan_upload(transaction, item, mapping));
  }
  if (item->modifiers & MAP_FROM)
    (void)rules_plan_download(transaction, item, mapping);
  return NO_OBSTACLE;
}

// A copy that is complete on return leaves no ticket, so kernels that use other parts of the
// mapping need not wait for it. It needs ownership only to read the attachments.
static struct obstacle plan(struct transaction *transaction) {
  if (read_ahead_serve(transaction)) {
    transaction->plan.copying = COPIES_SERVED;
    return NO_OBSTACLE;
  }
  FOR_EACH_ITEM(item, transaction) {
    FOR_EACH_MAPPING_OF(mapping, item, transaction->table) {
      UNLESS_OBSTRUCTED(plan_copies(transaction, item, mapping));
    }
  }
  bool is_queued =
      transaction->batch->device->plugin->is_asynchronous && !rules_copies_are_bulk(transaction);
  transaction->plan.copying = is_queued ? COPIES_QUEUED : COPIES_AT_ONCE;
  FOR_EACH_UNISSUED(step, &transaction->plan) {
    struct claim *claim = claim_of(transaction, step->mapping);
    if (is_queued)
      claim_own(claim, step->kind == STEP_UPLOAD ? SETS_USE : SETS_ARRIVAL);
    else if (step->copy.meets_pointers)
      claim_own(claim, 0);
  }
  if (!is_queued)
    return transaction_await_turn(transaction);
  read_ahead_plan(transaction);
  return NO_OBSTACLE;
}

struct obstacle transaction_update(struct transaction *transaction) {
  static const struct rules rules = {claim_items, plan, NULL};
  return transaction_decide(transaction, &rules);
}

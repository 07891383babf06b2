// The rules for entering: counts rise, and what is new gets memory, pointers and contents.
#include "base/info.h"
#include "mapping/resolve.h"
#include "mapping/rules.h"

// The alignment that the address has, as far as blocks allow.
static uint16_t alignment_of(const void *address) {
  return 1U << __builtin_ctzl((uintptr_t)address | BLOCK_ALIGNMENT);
}

static void plan_private(struct transaction *transaction, struct item *item) {
  struct plan *plan = &transaction->plan;
  plan_add(plan, STEP_ALLOCATE, item, NULL)->allocation.alignment =
      alignment_of(item_original(item));
  if (item->size && (item->modifiers & MAP_TO || item->pointer)) {
    plan_add(plan, STEP_UPLOAD, item, NULL);
    transaction->staging[COPY_TO_DEVICE] += staging_cost(item->size, false);
  }
}

// One step serves all the items in a mapping. The device copy of each one's base gets the alignment
// that it has on the host.
static void plan_memory(struct transaction *transaction, struct item *item) {
  struct plan *plan = &transaction->plan;
  struct claim *claim = claim_of(transaction, item->mapping);
  bool is_new = item->mapping->state == MAPPING_NEW;
  if (!claim->first_step) {
    plan_add(plan, is_new ? STEP_ALLOCATE : STEP_REVIVE, item, item->mapping);
    claim->first_step = plan->steps.count;
  }
  if (!is_new)
    return;
  struct step *step = &plan->steps.items[claim->first_step - 1];
  transaction->returning +=
      item->modifiers & MAP_FROM && item->pointer ? staging_cost(item->size, false) : 0;
  step->allocation.directions |= item->modifiers & (MAP_TO | MAP_FROM);
  step->allocation.alignment = larger(step->allocation.alignment, alignment_of(item->base));
  claim_own(claim, 0);
}

// For a pointer at nothing that is mapped.
static bool needs_host_value(const struct item *item) {
  if (!(item->modifiers & MAP_FOLLOWS_HOST))
    return false;
  const struct range_entry *old =
      attachments_find(&item->pointer_mapping->attachments, item->pointer);
  return mapping_is_tentative(item->pointer_mapping) || item->modifiers & MAP_ALWAYS ||
         (old && !old->value);
}

static bool needs_attaching(const struct item *item) {
  if (!item->pointer_mapping || item->pointer_mapping->kind == MAPPING_ALIAS)
    return false;
  if (!item->mapping)
    return needs_host_value(item);
  if (mapping_is_tentative(item->mapping) || mapping_is_tentative(item->pointer_mapping))
    return true;
  if (item->role == ITEM_ATTACH &&
      (item->modifiers & (MAP_ALWAYS | MAP_FOLLOWS_HOST)) != MAP_FOLLOWS_HOST)
    return item->modifiers & MAP_ALWAYS;
  const struct range_entry *old =
      attachments_find(&item->pointer_mapping->attachments, item->pointer);
  return !old || old->value != mapping_translate(item->mapping, item->base);
}

// The pointer must not be read while a copy to the host is yet to write it. A revived mapping needs
// no such wait, since `plan` has ordered the batch after its arrival.
static struct obstacle plan_attachment(struct transaction *transaction, struct item *item) {
  struct mapping *holder = item->pointer_mapping;
  if (holder->state == MAPPING_PRESENT &&
      mapping_arrives_at(holder, item->pointer, item->pointer_size))
    return obstacle_of_ticket(holder->arrival);
  plan_add(&transaction->plan, STEP_ATTACH, item, holder)->copy.meets_pointers = true;
  claim_own(claim_of(transaction, holder), SETS_FILLED);
  return NO_OBSTACLE;
}

static bool needs_upload(const struct item *item) {
  const struct mapping *mapping = item->mapping;
  return item->modifiers & MAP_TO &&
         (mapping->state == MAPPING_NEW ||
          (mapping->state == MAPPING_PRESENT && item->modifiers & MAP_ALWAYS)) &&
         mapping_contains(mapping, item->begin, item->size);
}

static struct obstacle plan_item(struct transaction *transaction, struct item *item) {
  if (item->role == ITEM_PRIVATE)
    plan_private(transaction, item);
  struct mapping *mapping = item->mapping;
  bool has_device_copy = mapping && item->role == ITEM_STORAGE && mapping->kind != MAPPING_ALIAS;
  if (has_device_copy && mapping_is_tentative(mapping))
    plan_memory(transaction, item);
  if (needs_attaching(item))
    UNLESS_OBSTRUCTED(plan_attachment(transaction, item));
  if (!has_device_copy || !needs_upload(item))
    return NO_OBSTACLE;
  claim_own(claim_of(transaction, mapping), SETS_FILLED);
  return rules_plan_upload(transaction, item, mapping);
}

static struct obstacle plan(struct transaction *transaction) {
  FOR_EACH_CLAIM(claim, transaction) {
    const struct mapping *mapping = claim->mapping;
    device_ticket ready = mapping->state == MAPPING_REVIVED ? mapping->arrival : mapping->filled;
    if (ready)
      batch_order_after(transaction->batch, ready);
  }
  FOR_EACH_ITEM(item, transaction) { UNLESS_OBSTRUCTED(plan_item(transaction, item)); }
  return rules_copies_are_bulk(transaction) ? transaction_await_turn(transaction) : NO_OBSTACLE;
}

static void commit(struct transaction *transaction) {
  FOR_EACH_CLAIM(claim, transaction) {
    struct mapping *mapping = claim->mapping;
    mapping->count += (claim->moves & MOVE_COUNT) != 0;
    mapping->hold_count += (claim->moves & MOVE_HOLD_COUNT) != 0;
    if (mapping->state == MAPPING_REVIVED)
      mapping->filled = mapping->arrival;
    if (mapping->state != MAPPING_NEW)
      INFO(INFO_MAPPING_FOUND, transaction->batch->device->number,
           "found %s: host %p, device %p, %zu bytes, count %lu", label_variable(mapping->name).text,
           (void *)mapping->range.begin, (void *)mapping->device, mapping_size(mapping),
           mapping->count + mapping->hold_count);
    mapping->state = MAPPING_PRESENT;
  }
}

struct obstacle transaction_enter(struct transaction *transaction) {
  static const struct rules rules = {resolve_items, plan, commit};
  FOR_EACH_ITEM(item, transaction) {
    if (item->role != ITEM_LITERAL)
      return transaction_decide(transaction, &rules);
  }
  return NO_OBSTACLE;
}

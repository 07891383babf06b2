#include "mapping/resolve.h"

#include "base/info.h"
#include "device/memory.h"
#include "mapping/rules.h"

#include <string.h>

struct resolution {
  struct transaction *transaction;
  struct table *table;
  // New mappings that a larger one has replaced. Earlier items may still point at them.
  LIST(struct mapping *) absorbed;
  uintptr_t host_page; // the last that was found not to be the device's, plus 1
};

// In a chain of regions that map the same block, the device still has what it is sending to the
// host. Carrying on with that copy saves the round trip.
static bool can_revive(const struct mapping *mapping, const struct item *item) {
  return mapping->state == MAPPING_MIRRORED && mapping->range.begin == (uintptr_t)item->begin &&
         mapping_size(mapping) == item->size;
}

// The parts of a deep copy often share a page, and then one question to the driver.
static bool is_on_device(struct resolution *resolution, const void *address) {
  enum { SMALLEST_PAGE = 4 * KIB };
  uintptr_t page = (uintptr_t)address / SMALLEST_PAGE + 1;
  if (page == resolution->host_page)
    return false;
  if (memory_is_on_device(resolution->transaction->batch->device, address))
    return true;
  resolution->host_page = page;
  return false;
}

// Items of one construct may overlap in any order, so new mappings that it meets are absorbed.
static struct mapping *create(struct resolution *resolution, const struct item *item,
                              struct mapping *first_met) {
  uintptr_t begin = (uintptr_t)item->begin;
  uintptr_t end = begin + item->size;
  for (struct mapping *other = first_met; other;
       other = table_overlap(resolution->table, item->begin, item->size)) {
    assert(other->state == MAPPING_NEW);
    begin = smaller(begin, other->range.begin);
    end = larger(end, other->range.end);
    mapping_hold(other);
    *APPEND(&resolution->absorbed) = other;
    table_remove(resolution->table, other);
  }
  struct mapping *mapping = table_add(resolution->table, begin, end, item->name);
  if (is_on_device(resolution, item->begin)) {
    mapping->kind = MAPPING_ALIAS;
    mapping->device = (char *)begin;
  }
  return mapping;
}

// The first mapping under the item, from `mapping` on, that this construct did not make.
static struct mapping *find_older(struct table *table, const struct item *item,
                                  struct mapping *mapping) {
  while (mapping && mapping->state == MAPPING_NEW)
    mapping = table_next_overlap(table, mapping, item->begin, item->size);
  return mapping;
}

// For an item that overlaps the mapping, but is not within a present one.
static struct obstacle meet_older(struct transaction *transaction, struct item *item,
                                  struct mapping *mapping) {
  if (mapping->owner)
    return (struct obstacle){.kind = OBSTACLE_OWNER};
  if (can_revive(mapping, item)) {
    mapping->state = MAPPING_REVIVED;
  } else if (mapping->state != MAPPING_PRESENT) {
    assert(mapping->arrival);
    return obstacle_of_ticket(mapping->arrival);
  } else if (!(item->modifiers & MAP_IMPLICIT)) { // which gets only the part that is mapped
    return obstacle_of_failure(fail(
        "cannot map %s (%zu bytes at %p) on device %d: it overlaps %s (%zu bytes at %p), which is "
        "already mapped and cannot be extended",
        label_variable(item->name).text, item->size, (void *)item->begin,
        transaction->batch->device->number, label_variable(mapping->name).text,
        mapping_size(mapping), (void *)mapping->range.begin));
  }
  item->mapping = mapping;
  return NO_OBSTACLE;
}

static struct obstacle resolve_storage(struct resolution *resolution, struct item *item) {
  struct transaction *transaction = resolution->transaction;
  if (item->size > PTRDIFF_MAX || (uintptr_t)item->begin + item->size < item->size)
    return obstacle_of_failure(
        fail("cannot map %s: its length of %td bytes is negative or too large",
             label_variable(item->name).text, (ptrdiff_t)item->size));
  struct mapping *first = table_overlap(resolution->table, item->begin, item->size);
  bool found = first && mapping_present(first) && mapping_contains(first, item->begin, item->size);
  if (item->modifiers & MAP_PRESENT && (!found || first->state != MAPPING_PRESENT))
    return rules_check_presence(transaction, item, NULL);
  if (found) {
    item->mapping = first;
    return NO_OBSTACLE;
  }
  struct mapping *older = find_older(resolution->table, item, first);
  if (older)
    return meet_older(transaction, item, older);
  if (transaction->memory_model == MEMORY_SEPARATE || item->modifiers & MAP_CLOSE)
    item->mapping = create(resolution, item, first);
  return NO_OBSTACLE;
}

static void replace_absorbed(struct resolution *resolution) {
  FOR_EACH_ITEM(item, resolution->transaction) {
    if (item->mapping && item->mapping->state == MAPPING_GONE)
      item->mapping = table_overlap(resolution->table, item->begin, item->size);
  }
  FOR_EACH(absorbed, &resolution->absorbed) { mapping_drop(*absorbed); }
  free(resolution->absorbed.items);
}

static struct obstacle resolve_all_storage(struct transaction *transaction) {
  struct resolution resolution = {transaction, .table = transaction->table};
  struct obstacle obstacle = NO_OBSTACLE;
  FOR_EACH_ITEM(item, transaction) {
    item->mapping = item->pointer_mapping = NULL;
    if (item->role == ITEM_STORAGE && obstacle.kind == OBSTACLE_NONE)
      obstacle = resolve_storage(&resolution, item);
  }
  if (resolution.absorbed.count)
    replace_absorbed(&resolution);
  return obstacle;
}

// False if the item is to do nothing.
static bool read_attached_pointer(struct item *item) {
  char *value;
  memcpy(&value, item->pointer, sizeof value);
  if (item->modifiers & MAP_IF_UNCHANGED)
    return value == item->base;
  item->base = value;
  return true;
}

static void resolve_holder(struct table *table, struct item *item) {
  struct mapping *holder = table_find_present(table, item->pointer, 1);
  if (holder && mapping_contains(holder, item->pointer, item->pointer_size) &&
      (item->role != ITEM_ATTACH || read_attached_pointer(item)))
    item->pointer_mapping = holder;
}

// These items make no mapping, and may rely on those that any other item has made.
static struct obstacle resolve_pointers(struct transaction *transaction, struct item *item) {
  struct table *table = transaction->table;
  if (item->pointer && item->role != ITEM_PRIVATE)
    resolve_holder(table, item);
  switch (item->role) {
  case ITEM_POINTER:
    item->mapping = table_find_pointee(table, item->begin);
    if (item->modifiers & MAP_PRESENT && !item->mapping)
      return rules_check_presence(transaction, item, NULL);
    break;
  case ITEM_LOOKUP:
    item->mapping = table_find_present(table, item->begin, item->size);
    break;
  case ITEM_ATTACH:
    item->mapping = item->pointer_mapping ? table_find_present(table, item->begin, 1) : NULL;
    break;
  case ITEM_PRIVATE:
    item->mapping = item->pointer ? table_find_present(table, item->begin, 1) : NULL;
    break;
  default:
    break;
  }
  return NO_OBSTACLE;
}

static void claim_item(struct transaction *transaction, const struct item *item) {
  if (item->pointer_mapping)
    claim_on(transaction, item->pointer_mapping);
  struct mapping *mapping = item->mapping;
  if (!mapping)
    return;
  struct claim *claim = claim_on(transaction, mapping);
  if (item->role == ITEM_STORAGE ||
      (item->role == ITEM_POINTER && mapping_contains(mapping, item->begin, 1)))
    claim_count_item(claim, item);
  if (item->role == ITEM_STORAGE && mapping->state == MAPPING_NEW && item->base)
    mapping->lowest_base = smaller(mapping->lowest_base, (uintptr_t)item->base);
}

struct obstacle resolve_items(struct transaction *transaction) {
  struct obstacle obstacle = resolve_all_storage(transaction);
  FOR_EACH_ITEM(item, transaction) {
    if (obstacle.kind == OBSTACLE_NONE)
      obstacle = resolve_pointers(transaction, item);
    claim_item(transaction, item);
  }
  return obstacle;
}

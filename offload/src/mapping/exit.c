// Exiting: counts fall, and what loses its last count is copied back and leaves.
#include "base/info.h"
#include "device/transfer.h"
#include "mapping/claim.h"
#include "mapping/report.h"

static failure claim_items(struct maps *maps) {
  claims_begin(maps);
  FOR_EACH_ITEM(item, maps) {
    if (item->role != ITEM_STORAGE && item->role != ITEM_POINTER)
      continue;
    item->mapping = table_find_present(maps_table(maps), item->begin, item->size);
    bool whole = item->mapping && mapping_contains(item->mapping, item->begin, item->size);
    if (item->type & MAP_PRESENT && !whole && !maps->shares_host_memory)
      return item_not_present(maps, item);
    if (item->mapping)
      claim_count_item(claim_on(maps, item->mapping), item);
  }
  return NULL;
}

static uint64_t count_after(const struct claim *claim) {
  uint64_t count = claim->mapping->count;
  return claim->deletes || !count ? 0 : count - claim->counts;
}

static uint64_t hold_count_after(const struct claim *claim) {
  uint64_t count = claim->mapping->hold_count;
  return count ? count - claim->holds : 0;
}

static void plan_copy(struct maps *maps, struct item *item) {
  struct mapping *mapping = item->mapping;
  item->copies = item->role == ITEM_STORAGE && item->type & MAP_FROM && mapping &&
                 mapping_present(mapping) && (mapping->claim->leaves || item->type & MAP_ALWAYS) &&
                 mapping_contains(mapping, item->begin, item->size);
  if (!item->copies)
    return;
  batch_order_after(maps->batch, mapping->filled);
  batch_order_after(maps->batch, mapping->arrival);
  if (mapping->claim->leaves)
    mapping_order_after_uses(mapping, maps->batch);
  item_plan_download(maps, item);
  item_add_segments(maps, item, COPY_TO_HOST, &maps->segments);
}

static struct obstacle plan(struct maps *maps) {
  FOR_EACH_CLAIM(claim, maps) {
    claim->mapping->claim = claim;
    claim->leaves = (claim->counts || claim->holds) && mapping_present(claim->mapping) &&
                    !count_after(claim) && !hold_count_after(claim);
  }
  maps->segments.count = 0;
  FOR_EACH_ITEM(item, maps) { plan_copy(maps, item); }
  if (maps_device(maps)->plugin->needs_staging && segments_are_bulk(&maps->segments))
    return bulk_obstacle(maps);
  return (struct obstacle){0};
}

static void lower_counts(struct maps *maps, struct claim *claim) {
  struct mapping *mapping = claim->mapping;
  mapping->count = count_after(claim);
  mapping->hold_count = hold_count_after(claim);
  if (maps->for_kernel)
    mapping_add_use(mapping, maps->batch->ticket);
}

static void commit(struct maps *maps) {
  int number = maps_device(maps)->number;
  FOR_EACH_ITEM(item, maps) {
    if (!item->copies)
      continue;
    struct mapping *mapping = item->mapping;
    mapping->claim->returns = true;
    claim_expect_arrival(mapping->claim, item);
    if (mapping->claim->leaves && item->size == mapping_size(mapping))
      mapping->mirrors_host = mapping->attachments.count == 0 && !item->exposed;
    INFO(INFO_TRANSFER, number, "copying %s to the host: %zu bytes",
         label_variable(item->name).text, item->size);
  }
  FOR_EACH_CLAIM(claim, maps) {
    struct mapping *mapping = claim->mapping;
    lower_counts(maps, claim);
    if (claim->leaves)
      INFO(INFO_MAPPING_CHANGED, number, "unmapped %s: host %p, device %p, %zu bytes",
           label_variable(mapping->name).text, (void *)mapping->range.begin,
           (void *)mapping->device, mapping_size(mapping));
    if (!claim->busy)
      claim_settle(maps, claim);
  }
}

// A kernel's construct has held its claims since it entered.
struct obstacle maps_exit(struct maps *maps) {
  if (maps->for_kernel && !maps->claim_count)
    return (struct obstacle){0};
  struct table *table = maps_table(maps);
  struct obstacle obstacle = {0};
  lock(&table->lock);
  while (!(obstacle.failed = maps->for_kernel ? NULL : claim_items(maps)) && claims_meet_busy(maps))
    table_wait_while_busy(table);
  if (!obstacle.failed)
    obstacle = plan(maps);
  if (!maps->for_kernel && obstructed(obstacle))
    maps->claim_count = 0;
  if (!maps->for_kernel)
    claims_hold(maps);
  if (!obstructed(obstacle))
    commit(maps);
  unlock(&table->lock);
  if (!obstructed(obstacle))
    obstacle.failed = maps_transfer(maps, COPY_TO_HOST, &maps->segments, transfer);
  return obstacle;
}

void maps_withdraw(struct maps *maps) {
  struct table *table = maps_table(maps);
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, maps) {
    claim->deletes = false;
    lower_counts(maps, claim);
    claim_settle(maps, claim);
  }
  table_wake_waiters(table);
  unlock(&table->lock);
}

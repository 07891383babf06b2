// The second half of entering: counts, and then outside the lock allocates, attaches and copies.
#include "base/info.h"
#include "device/transfer.h"
#include "mapping/claim.h"
#include "mapping/place.h"
#include "mapping/report.h"
#include "mapping/resolve.h"
#include "tomte_checker.h"

// True if any mapping is now busy.
static bool commit(struct maps *maps) {
  bool any_busy = false;
  claims_hold(maps);
  FOR_EACH_CLAIM(claim, maps) {
    struct mapping *mapping = claim->mapping;
    mapping->count += claim->counts;
    mapping->hold_count += claim->holds;
    mapping->provisional = mapping->mirrors_host = false;
    if (claim->revived)
      mapping->filled = mapping->arrival;
    if (claim->fresh || claim->writes)
      claim_set_busy(claim);
    any_busy |= claim->busy;
    if (!claim->fresh)
      INFO(INFO_MAPPING_FOUND, maps_device(maps)->number,
           "found %s: host %p, device %p, %zu bytes, count %lu", label_variable(mapping->name).text,
           (void *)mapping->range.begin, (void *)mapping->device, mapping_size(mapping),
           mapping->count + mapping->hold_count);
  }
  return any_busy;
}

static char *translate_base(const struct item *item) {
  return item->mapping ? mapping_translate(item->mapping, item->base) : item->base;
}

static struct segment private_segment(const struct maps *maps, const struct item *item) {
  return (struct segment){.device = item->device_base,
                          .allocation = item->private_block,
                          .fresh = item->private_block == maps->pack};
}

static void add_value(struct maps *maps, struct segment segment, size_t offset, void *value) {
  segment.device += offset;
  segment.size = sizeof value;
  segment.value = value;
  *APPEND(&maps->segments) = segment;
}

// Pointers in a private copy are set on the way: a descriptor's own, and a lambda's captures.
static void copy_private(struct maps *maps, struct item *item) {
  struct segment segment = private_segment(maps, item);
  char *host = item->pointer ? item->pointer : item->begin;
  if (item->size && (item->type & MAP_TO || item->pointer)) {
    struct segment *copy = APPEND(&maps->segments);
    *copy = segment;
    copy->host = host;
    copy->size = item->size;
  }
  FOR_EACH_ITEM(part, maps) {
    if (part->mapping && part->pointer && (uintptr_t)part->pointer - (uintptr_t)host < item->size)
      add_value(maps, segment, part->pointer - host, translate_base(part));
  }
  if (!item->pointer)
    item->device_base -= item->begin - item->base;
}

static void attach(const struct item *item) {
  attachments_set(&item->pointer_mapping->attachments,
                  (struct attachment){item->pointer, item->pointer_size, item->device_base});
}

static void add_copies(struct maps *maps, struct item *item) {
  if (item->role == ITEM_PRIVATE)
    copy_private(maps, item);
  if (item->attaches) {
    struct item pointer = {
        .begin = item->pointer, .size = item->pointer_size, .mapping = item->pointer_mapping};
    item_add_segments(maps, &pointer, COPY_TO_DEVICE, &maps->segments);
  }
  if (item->copies) {
    item_add_segments(maps, item, COPY_TO_DEVICE, &maps->segments);
    INFO(INFO_TRANSFER, maps_device(maps)->number, "copying %s to the device: %zu bytes",
         label_variable(item->name).text, item->size);
  }
}

static failure fill(struct maps *maps) {
  failure failed = place_items(maps);
  if (failed)
    return failed;
  FOR_EACH_ITEM(item, maps) {
    if (item->role != ITEM_PRIVATE)
      item->device_base = translate_base(item);
    if (item->attaches)
      attach(item);
  }
  FOR_EACH_ITEM(item, maps) { add_copies(maps, item); }
  maps->pack = NULL;
  return OBSERVED ? report_filling(maps) : transfer(maps->batch, COPY_TO_DEVICE, &maps->segments);
}

static void publish_filled(struct maps *maps) {
  struct table *table = maps_table(maps);
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, maps) {
    struct mapping *mapping = claim->mapping;
    if (claim->fresh)
      INFO(INFO_MAPPING_CHANGED, maps_device(maps)->number,
           "mapped %s: host %p, device %p, %zu bytes", label_variable(mapping->name).text,
           (void *)mapping->range.begin, (void *)mapping->device, mapping_size(mapping));
    if (claim->fresh)
      TELL_CHECKER(mapped, maps_device(maps)->number, mapping->device, mapping_size(mapping),
                   mapping->name);
    if (claim->writes && maps->batch->ticket)
      mapping->filled = maps->batch->ticket;
    claim->writes = false;
    claim_settle(maps, claim);
  }
  table_wake_waiters(table);
  unlock(&table->lock);
}

struct obstacle maps_enter(struct maps *maps) {
  bool any_busy = false;
  bool needs_table = false;
  FOR_EACH_ITEM(item, maps) { needs_table |= item->role != ITEM_LITERAL; }
  if (needs_table) {
    struct table *table = maps_table(maps);
    lock(&table->lock);
    struct obstacle obstacle = resolve_items(maps);
    any_busy = !obstructed(obstacle) && commit(maps);
    unlock(&table->lock);
    if (obstructed(obstacle))
      return obstacle;
  }
  failure failed = fill(maps);
  if (failed)
    maps_withdraw(maps);
  else if (any_busy)
    publish_filled(maps);
  return (struct obstacle){.failed = failed};
}

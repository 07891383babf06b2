#include "mapping/claim.h"

#include "base/info.h"
#include "device/transfer.h"

#include <stdlib.h>
#include <string.h>

void maps_init(struct maps *maps, struct batch *batch) {
  memset(maps, 0, offsetof(struct maps, items));
  maps->batch = batch;
  items_init(&maps->items);
}

void claims_begin(struct maps *maps) {
  maps_table(maps)->round++;
  maps->claim_count = 0;
  if (maps->claims)
    return;
  size_t most = 0;
  FOR_EACH_ITEM(item, maps) { most += (item->role != ITEM_LITERAL) + (item->pointer != NULL); }
  maps->claims =
      most <= USUAL_ITEMS ? maps->usual_claims : host_allocate(most * sizeof *maps->claims);
}

struct claim *claim_on(struct maps *maps, struct mapping *mapping) {
  uint64_t round = maps_table(maps)->round;
  if (mapping->round != round) {
    mapping->round = round;
    mapping->claim = &maps->claims[maps->claim_count++];
    *mapping->claim = (struct claim){.mapping = mapping};
  }
  return mapping->claim;
}

void claim_count_item(struct claim *claim, const struct item *item) {
  if (claim->mapping->kind != MAPPING_COUNTED)
    return;
  if (item->type & MAP_HOLD)
    claim->holds = true;
  else
    claim->counts = true;
  claim->deletes |= (item->type & MAP_DELETE) != 0;
}

void claims_hold(struct maps *maps) {
  FOR_EACH_CLAIM(claim, maps) {
    atomic_fetch_add_explicit(&claim->mapping->holders, 1, memory_order_relaxed);
  }
}

bool claims_meet_busy(const struct maps *maps) {
  FOR_EACH_CLAIM(claim, maps) {
    if (claim->mapping->busy)
      return true;
  }
  return false;
}

void claim_set_busy(struct claim *claim) { claim->busy = claim->mapping->busy = true; }

void claim_settle(struct maps *maps, struct claim *claim) {
  struct mapping *mapping = claim->mapping;
  if (claim->busy)
    claim->busy = mapping->busy = false;
  if (mapping->listed && !mapping_present(mapping) && !mapping->busy && !mapping->arrival)
    table_remove(maps_table(maps), mapping);
}

void claim_expect_arrival(struct claim *claim, const struct item *item) {
  struct mapping *mapping = claim->mapping;
  uintptr_t begin = (uintptr_t)item->begin;
  bool first = !mapping->arrival && !claim->busy;
  mapping->arrival_begin = first ? begin : smaller(mapping->arrival_begin, begin);
  mapping->arrival_end = larger(first ? 0 : mapping->arrival_end, begin + item->size);
  claim_set_busy(claim);
}

struct obstacle bulk_obstacle(const struct maps *maps) {
  device_ticket pending = batch_pending(maps->batch);
  return (struct obstacle){.ticket = pending, .would_block = !maps->may_block};
}

void item_add_segments(struct maps *maps, const struct item *item, enum copy_direction direction,
                       struct segments *segments) {
  const struct mapping *mapping = item->mapping;
  struct segment whole = {.host = item->begin,
                          .device = mapping_translate(mapping, item->begin),
                          .size = item->size,
                          .allocation = mapping->block ? (void *)mapping->block : (void *)mapping,
                          .fresh = mapping->block && mapping->block == maps->pack,
                          .pinned = item->pinned};
  attachments_split(&mapping->attachments, direction, whole, segments);
}

// A direct copy could overtake an earlier one that is waiting in staging memory.
static bool is_direct(struct maps *maps, const struct item *item) {
  return !mapping_arrives_at(item->mapping, item->begin, item->size) &&
         transfer_is_direct(maps_device(maps), item->begin, item->size);
}

// The device orders a direct copy with the kernels around it. The host's half of a staged copy has
// no such order, which matters if those kernels can use the host's bytes in place.
static bool is_exposed(const struct maps *maps, const struct item *item) {
  struct device *device = maps_device(maps);
  return maps->shares_host_memory || item->pinned ||
         device->plugin->is_pinned(device->handle, item->begin, item->size);
}

device_ticket item_plan_upload(struct maps *maps, struct item *item) {
  item->pinned = is_direct(maps, item);
  device_ticket pending = maps->batch->deferred && !item->pinned ? batch_pending(maps->batch) : 0;
  return pending && is_exposed(maps, item) ? pending : 0;
}

void item_plan_download(struct maps *maps, struct item *item) {
  item->pinned = is_direct(maps, item);
  item->exposed = maps->batch->deferred && is_exposed(maps, item);
  maps->stages_exposed_results |= item->exposed && !item->pinned;
}

failure item_not_present(const struct maps *maps, const struct item *item) {
  return fail("%s (%zu bytes at %p) has the present modifier but is not mapped on device %d",
              label_variable(item->name).text, item->size, (void *)item->begin,
              maps_device(maps)->number);
}

void maps_publish(struct maps *maps, device_ticket ticket) {
  bool any_busy = false;
  FOR_EACH_CLAIM(claim, maps) { any_busy |= claim->busy; }
  if (!any_busy)
    return;
  struct table *table = maps_table(maps);
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, maps) {
    if (!claim->busy)
      continue;
    if (claim->returns && ticket) {
      claim->mapping->arrival = ticket;
      maps->has_arrivals = true;
    }
    if (claim->writes)
      mapping_add_use(claim->mapping, ticket);
    claim_settle(maps, claim);
  }
  table_wake_waiters(table);
  unlock(&table->lock);
}

static void land_arrivals(struct maps *maps) {
  struct table *table = maps_table(maps);
  lock(&table->lock);
  FOR_EACH_CLAIM(claim, maps) {
    if (claim->mapping->arrival == maps->batch->ticket) {
      claim->mapping->arrival = 0;
      claim_settle(maps, claim);
    }
  }
  unlock(&table->lock);
}

void maps_release(struct maps *maps) {
  if (maps->has_arrivals)
    land_arrivals(maps);
  FOR_EACH_CLAIM(claim, maps) { mapping_drop(claim->mapping); }
  FOR_EACH_ITEM(item, maps) {
    if (item->private_block)
      block_drop(item->private_block);
  }
  if (maps->claims != maps->usual_claims)
    free(maps->claims);
  free(maps->segments.items);
  items_release(&maps->items);
}

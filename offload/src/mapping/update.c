// target update: copies within mappings, and changes no count.
#include "base/info.h"
#include "device/transfer.h"
#include "mapping/claim.h"
#include "mapping/report.h"

#include <stdlib.h>

// An item that reaches past its mapping is updated as far as it is mapped.
static void clip(struct item *item) {
  const struct range *range = &item->mapping->range;
  uintptr_t begin = larger((uintptr_t)item->begin, range->begin);
  item->size = smaller((uintptr_t)item->begin + item->size, range->end) - begin;
  item->begin += begin - (uintptr_t)item->begin;
}

static failure claim_items(struct maps *maps) {
  claims_begin(maps);
  FOR_EACH_ITEM(item, maps) {
    item->copies = false;
    if (item->role != ITEM_STORAGE || !(item->type & (MAP_TO | MAP_FROM | MAP_PRESENT)))
      continue;
    item->mapping = table_find_present(maps_table(maps), item->begin, item->size);
    bool whole = item->mapping && mapping_contains(item->mapping, item->begin, item->size);
    if (item->type & MAP_PRESENT && !whole && !maps->shares_host_memory)
      return item_not_present(maps, item);
    if (item->mapping && item->type & (MAP_TO | MAP_FROM)) {
      clip(item);
      claim_on(maps, item->mapping);
      item->copies = true;
    }
  }
  return NULL;
}

static struct obstacle plan(struct maps *maps, struct segments *to_host) {
  maps->segments.count = 0;
  FOR_EACH_ITEM(item, maps) {
    if (!item->copies)
      continue;
    struct mapping *mapping = item->mapping;
    if (item->type & MAP_TO && mapping_arrives_at(mapping, item->begin, item->size))
      return (struct obstacle){.ticket = mapping->arrival};
    batch_order_after(maps->batch, mapping->filled);
    if (item->type & MAP_TO) {
      device_ticket writer = item_plan_upload(maps, item);
      if (writer)
        return (struct obstacle){.ticket = writer};
      item_add_segments(maps, item, COPY_TO_DEVICE, &maps->segments);
    }
    if (item->type & MAP_FROM) {
      batch_order_after(maps->batch, mapping->arrival);
      item_plan_download(maps, item);
      item_add_segments(maps, item, COPY_TO_HOST, to_host);
    }
  }
  return (struct obstacle){0};
}

// A transfer that is complete on return leaves no ticket, so kernels that use other parts of the
// mapping need not wait for it.
static void commit(struct maps *maps, bool leaves_tickets) {
  claims_hold(maps);
  FOR_EACH_ITEM(item, maps) {
    if (!item->copies)
      continue;
    struct claim *claim = item->mapping->claim;
    claim->writes |= (item->type & MAP_TO) != 0;
    claim->returns |= (item->type & MAP_FROM) != 0;
    INFO(INFO_TRANSFER, maps_device(maps)->number, "copying %s to the %s: %zu bytes",
         label_variable(item->name).text, item->type & MAP_TO ? "device" : "host", item->size);
    if (leaves_tickets && item->type & MAP_FROM)
      claim_expect_arrival(claim, item);
  }
  FOR_EACH_CLAIM(claim, maps) {
    if (leaves_tickets)
      claim_set_busy(claim);
  }
}

static failure transfer_at_once(struct batch *batch, enum copy_direction direction,
                                struct segments *segments) {
  return transfer_segments_now(batch->device, direction, segments);
}

static failure copy(struct maps *maps, enum copy_direction direction, struct segments *segments,
                    bool leaves_tickets) {
  return maps_transfer(maps, direction, segments, leaves_tickets ? transfer : transfer_at_once);
}

struct obstacle maps_update(struct maps *maps) {
  struct table *table = maps_table(maps);
  struct segments to_host = {0};
  struct obstacle obstacle = {0};
  lock(&table->lock);
  while (!(obstacle.failed = claim_items(maps)) && claims_meet_busy(maps))
    table_wait_while_busy(table);
  if (!obstacle.failed)
    obstacle = plan(maps, &to_host);
  bool leaves_tickets = maps_device(maps)->plugin->is_asynchronous &&
                        !segments_are_bulk(&maps->segments) && !segments_are_bulk(&to_host);
  if (!obstructed(obstacle) && !leaves_tickets)
    obstacle = bulk_obstacle(maps);
  if (obstructed(obstacle))
    maps->claim_count = 0;
  else
    commit(maps, leaves_tickets);
  unlock(&table->lock);
  if (!obstructed(obstacle))
    obstacle.failed = copy(maps, COPY_TO_DEVICE, &maps->segments, leaves_tickets);
  if (!obstructed(obstacle))
    obstacle.failed = copy(maps, COPY_TO_HOST, &to_host, leaves_tickets);
  free(to_host.items);
  return obstacle;
}

// The parts that entering, exiting and updating have in common.
#pragma once

#include "mapping/maps.h"

static inline struct device *maps_device(const struct maps *maps) { return maps->batch->device; }
static inline struct table *maps_table(const struct maps *maps) { return maps_device(maps)->table; }

#define FOR_EACH_IN(array, count, element)                                                         \
  for (__typeof__(&*(array)) element = (array),                                                    \
                             element##_end = element ? element + (count) : NULL;                   \
       element != element##_end; element++)
#define FOR_EACH_ITEM(element, maps) FOR_EACH_IN((maps)->items.items, (maps)->items.count, element)
#define FOR_EACH_CLAIM(element, maps) FOR_EACH_IN((maps)->claims, (maps)->claim_count, element)

// These need the table's lock.

// Forgets claims that were never held.
void claims_begin(struct maps *maps);
struct claim *claim_on(struct maps *maps, struct mapping *mapping);
// Notes which count the item moves.
void claim_count_item(struct claim *claim, const struct item *item);
void claims_hold(struct maps *maps);
bool claims_meet_busy(const struct maps *maps);
void claim_set_busy(struct claim *claim);
// Ends the claim's being busy, and unlists the mapping if nothing keeps it.
void claim_settle(struct maps *maps, struct claim *claim);
// Notes that the batch will write these bytes of host memory.
void claim_expect_arrival(struct claim *claim, const struct item *item);
// What stands in the way of a bulk transfer, which should not wait while mappings are busy.
struct obstacle bulk_obstacle(const struct maps *maps);

// Appends the item's copy to `segments`.
void item_add_segments(struct maps *maps, const struct item *item, enum copy_direction direction,
                       struct segments *segments);
// These choose between a direct copy and a staged one. The first gives a ticket that must be
// complete before the host's bytes may be read, or 0.
device_ticket item_plan_upload(struct maps *maps, struct item *item);
void item_plan_download(struct maps *maps, struct item *item);
failure item_not_present(const struct maps *maps, const struct item *item);

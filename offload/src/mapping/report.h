// Tells the tool what a construct does to its items. The construct is the selected target of
// tool/targets.h, and the table is not locked.
#pragma once

#include "device/transfer.h"
#include "mapping/maps.h"
#include "tool/hook.h"

// Transfers the segments of an entry, once the new mappings and private items have their memory.
HOOK failure report_filling(struct maps *maps);
// After an exit, or as maps_withdraw undoes an entry.
HOOK void report_deletions(const struct maps *maps, bool withdrawn);
HOOK void report_maps(const struct maps *maps, bool is_exit);

typedef failure segment_copier(struct batch *batch, enum copy_direction direction,
                               struct segments *segments);

HOOK failure report_transfer(struct maps *maps, enum copy_direction direction,
                             struct segments *segments, segment_copier *copy);

// Has `copy` move the segments of the items that are to go in `direction`.
static inline failure maps_transfer(struct maps *maps, enum copy_direction direction,
                                    struct segments *segments, segment_copier *copy) {
  return OBSERVED ? report_transfer(maps, direction, segments, copy)
                  : copy(maps->batch, direction, segments);
}

// The pieces of a transfer between host and device.
#pragma once

#include "base/basics.h"

#include <stdbool.h>

struct segment {
  char *host; // NULL if the source is `value`
  char *device;
  size_t size;
  void *value;
  // Segments can share a driver call only if they have the same allocation.
  const void *allocation;
  bool fresh;  // the allocation holds nothing yet, so gaps between its segments may be overwritten
  bool pinned; // the device can reach `host`
};

struct segments {
  LIST_FIELDS(struct segment);
};

enum {
  // Enough to bridge the padding between the items of one block.
  SEGMENT_MAX_GAP = 256,
  // A transfer that needs more staging memory than this is a bulk transfer.
  STAGING_LIMIT = MIB,
};

// A bound on the staging memory that it needs.
static inline size_t staging_cost(size_t size, bool pinned) {
  return pinned ? 0 : size + SEGMENT_MAX_GAP;
}

static inline bool segments_are_bulk(const struct segments *segments) {
  size_t cost = 0;
  for (size_t index = 0; index < segments->count; index++)
    cost += staging_cost(segments->items[index].size, segments->items[index].pinned);
  return cost > STAGING_LIMIT;
}

// Adds a transfer to a batch, through one staging block and in as few driver calls as it can.
#pragma once

#include "base/list.h"
#include "device/batch.h"
#include "device/segment.h"

// What may make a transfer's copies. A kernel copies many pieces in one call. But it needs room on
// the device, which a copy engine does not, so another queue's long kernel could hold it up. The
// last choice allows a kernel only if staging_has_device_to_itself.
enum copier { COPIER_ANY, COPIER_ENGINE, COPIER_ANY_IF_ALONE };

// Whether all the work that is in flight on its device comes before the batch's next step.
bool staging_has_device_to_itself(const struct batch *batch);

// The segments are sorted by device address, and are not needed after the call.
failure staging_submit(struct batch *batch, enum copy_direction direction,
                       const struct segment *segments, size_t count);

// The rest is the same in steps, for a caller that does the host's half itself.

// Segments that one driver call can move: either one stretch of device memory, or equal rows at a
// constant pitch. In staging memory the rows lie end to end.
struct run {
  const struct segment *first;
  size_t segments;
  size_t size, rows, pitch;
  size_t offset; // in the block
};

struct staging {
  struct batch *batch;
  enum copy_direction direction;
  struct block *block; // the caller's to drop; NULL if all the segments are pinned
  // Room in the block for the runs that one kernel is to copy, or NULL.
  struct plugin_piece *list;
  struct {
    SMALL_LIST(struct run, 8);
  } runs;
};

// The segments must last until staging_release, which is needed even after a failure.
failure staging_init(struct staging *staging, struct batch *batch, enum copy_direction direction,
                     enum copier copier, const struct segment *segments, size_t count);
// Adds the device's half to the batch.
failure staging_send(const struct staging *staging);
static inline void staging_release(struct staging *staging) { SMALL_LIST_RELEASE(&staging->runs); }

// Gives each segment in order with its place in staging memory, which is NULL if it is pinned.
static inline void staging_visit(const struct staging *staging,
                                 void (*visit)(const struct segment *, char *place, void *),
                                 void *argument) {
  FOR_EACH(run, &staging->runs) {
    for (size_t index = 0; index < run->segments; index++) {
      const struct segment *segment = &run->first[index];
      size_t offset =
          run->rows > 1 ? index * run->size : (size_t)(segment->device - run->first->device);
      visit(segment, segment->pinned ? NULL : staging->block->address + run->offset + offset,
            argument);
    }
  }
}

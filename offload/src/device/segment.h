// The pieces of a transfer between host and device, and the host's half of copying one.
#pragma once

#include "base/basics.h"
#include "base/range_map.h"
#include "plugin.h"

struct segment {
  char *host, *device;
  size_t size; // of one row
  // Segments can share a driver call only if they have the same allocation.
  const void *allocation;
  // Or NULL. The attached pointers that it may contain, by host address, with their values on the
  // device. An entry longer than a pointer is a Fortran descriptor that starts with one. Copies in
  // either direction leave each side its own value. One that has been detached has a NULL value,
  // and gets the host's from the next copy to the device.
  const struct range_map *attachments;
  // Above 1 only if segment_takes_rows says so. 0 is as good as 1.
  size_t rows;
  uint32_t host_pitch, device_pitch;
  bool fresh;  // the allocation holds nothing yet, so gaps between its segments may be overwritten
  bool pinned; // the device can reach `host`, and there are no attachments
};

struct segments {
  LIST_FIELDS(struct segment);
};

enum {
  // Enough to bridge the padding between the items of one block.
  SEGMENT_MAX_GAP = 256,
  // A transfer that needs more staging memory than this is a bulk transfer.
  STAGING_LIMIT = MIB,
  // A longer row is worth a driver call of its own, and can then be cut into chunks.
  SEGMENT_LONGEST_ROW = 256 * KIB,
};

static inline bool segment_takes_rows(const struct plugin *plugin, size_t size, size_t pitch) {
  return (plugin->copies_rows || !plugin->has_separate_memory) && size <= SEGMENT_LONGEST_ROW &&
         size <= pitch && pitch <= INT32_MAX;
}

static inline size_t segment_rows(const struct segment *segment) {
  return larger(segment->rows, 1);
}

// A bound on the staging memory that a segment of so many bytes needs.
static inline size_t staging_cost(size_t size, bool pinned) {
  return pinned ? 0 : size + SEGMENT_MAX_GAP;
}

static inline size_t segment_cost(const struct segment *segment) {
  return staging_cost(segment->size * segment_rows(segment), segment->pinned);
}

// By device address.
void segments_sort(struct segments *segments);

// Bytes that the device writes to staging memory, for the host to copy on. There the rows lie end
// to end.
struct parcel {
  char *to;
  const char *from;
  uint32_t size, rows, to_pitch;
};

// Between the host's side of a segment, and staging memory or a device's that the host can use.
void segment_pack(const struct segment *segment, char *to, size_t to_pitch);
void segment_unpack(const struct segment *segment, const char *from, size_t from_pitch);
// Unpacking for later, when the attachments may have changed. Returns how many parcels it wrote.
size_t segment_address_parcels(const struct segment *segment, const char *from,
                               struct parcel *parcels);
size_t segment_count_parcels(const struct segment *segment);
void parcels_deliver(const struct parcel *parcels, size_t count);

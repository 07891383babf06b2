// The pointers inside one mapping that hold a device address on the device. Copies in either
// direction must leave each side its own value.
#pragma once

#include "base/list.h"
#include "base/range_tree.h"
#include "device/segment.h"
#include "plugin.h"

struct attachment {
  struct range range; // the host's pointer, or the Fortran descriptor that starts with it
  void *device_value; // NULL once it is detached
};

// All zero is an empty set.
struct attachments {
  struct range_tree tree;
  size_t count;
};

const struct attachment *attachments_find(const struct attachments *attachments,
                                          const char *pointer);
// Replaces any that it overlaps, or with a NULL value only removes them.
void attachments_set(struct attachments *attachments, const char *pointer, size_t size,
                     void *device_value);
// The device keeps its value until the next copy brings it the host's.
void attachments_detach(struct attachments *attachments, const char *pointer);
void attachments_release(struct attachments *attachments);

struct segment_list {
  SMALL_LIST(struct segment, 16);
};

// Appends `whole`, cut around the attached pointers. On the way to the device their device values
// fill the gaps, which keeps the copy in one piece.
void attachments_split(const struct attachments *attachments, enum copy_direction direction,
                       struct segment whole, struct segment_list *segments);

// The pointers inside one mapping that hold a device address on the device. Copies in either
// direction must leave each side its own value.
#pragma once

#include "device/segment.h"
#include "plugin.h"

struct attachment {
  char *pointer; // its host address
  size_t size;   // more than a pointer's for a Fortran descriptor
  void *device_value;
};

// Sorted by address.
struct attachments {
  struct attachment *items;
  size_t count, capacity;
};

const struct attachment *attachments_find(const struct attachments *attachments,
                                          const char *pointer);
void attachments_set(struct attachments *attachments, struct attachment attachment);

// Appends `whole`, cut around the attached pointers. On the way to the device their device values
// fill the gaps, which keeps the copy in one piece.
void attachments_split(const struct attachments *attachments, enum copy_direction direction,
                       struct segment whole, struct segments *segments);

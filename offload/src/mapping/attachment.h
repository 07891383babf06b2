// The pointers inside one mapping that hold a device address on the device, as a range map in the
// form that device/segment.h describes.
#pragma once

#include "base/range_map.h"

const struct range_entry *attachments_find(struct range_map *attachments, const char *pointer);
// Replaces any that it overlaps, or with a NULL value only removes them.
void attachments_set(struct range_map *attachments, const char *pointer, size_t size,
                     void *device_value);
// The device keeps its value until the next copy brings it the host's.
void attachments_detach(struct range_map *attachments, const char *pointer);

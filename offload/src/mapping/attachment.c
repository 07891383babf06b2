#include "mapping/attachment.h"

const struct range_entry *attachments_find(struct range_map *attachments, const char *pointer) {
  uintptr_t begin = (uintptr_t)pointer;
  const struct range_entry *entry = range_map_overlap(attachments, begin, begin + 1);
  return entry && entry->begin == begin ? entry : NULL;
}

void attachments_set(struct range_map *attachments, const char *pointer, size_t size,
                     void *device_value) {
  uintptr_t begin = (uintptr_t)pointer, end = begin + size;
  for (const struct range_entry *old; (old = range_map_overlap(attachments, begin, end));)
    range_map_remove(attachments, old->end);
  if (device_value)
    range_map_insert(attachments, (struct range_entry){begin, end, device_value});
}

void attachments_detach(struct range_map *attachments, const char *pointer) {
  struct range_entry *entry =
      range_map_overlap(attachments, (uintptr_t)pointer, (uintptr_t)pointer + 1);
  if (entry)
    entry->value = NULL;
}

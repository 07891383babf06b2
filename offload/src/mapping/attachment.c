#include "mapping/attachment.h"

#include <string.h>

// The index of the first attachment that ends after the address.
static size_t first_reaching(const struct attachments *attachments, const char *address) {
  size_t low = 0;
  for (size_t high = attachments->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    const struct attachment *attachment = &attachments->items[middle];
    if (attachment->pointer + attachment->size > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

const struct attachment *attachments_find(const struct attachments *attachments,
                                          const char *pointer) {
  size_t index = first_reaching(attachments, pointer);
  bool found = index < attachments->count && attachments->items[index].pointer == pointer;
  return found ? &attachments->items[index] : NULL;
}

void attachments_set(struct attachments *attachments, struct attachment attachment) {
  size_t index = first_reaching(attachments, attachment.pointer);
  if (!attachments_find(attachments, attachment.pointer)) {
    (void)APPEND(attachments);
    memmove(&attachments->items[index + 1], &attachments->items[index],
            (attachments->count - 1 - index) * sizeof attachment);
  }
  attachments->items[index] = attachment;
}

static struct segment part_of(const struct segment *whole, char *begin, const char *end) {
  struct segment part = *whole;
  part.host = begin;
  part.device += begin - whole->host;
  part.size = end - begin;
  return part;
}

void attachments_split(const struct attachments *attachments, enum copy_direction direction,
                       struct segment whole, struct segments *segments) {
  char *next = whole.host;
  char *end = whole.host + whole.size;
  for (size_t index = first_reaching(attachments, next);
       index < attachments->count && attachments->items[index].pointer < end; index++) {
    const struct attachment *attachment = &attachments->items[index];
    char *pointer = attachment->pointer;
    whole.pinned = false; // the pieces are better off together in staging memory
    if (pointer > next)
      *APPEND(segments) = part_of(&whole, next, pointer);
    char *after = pointer + (direction == COPY_TO_HOST ? attachment->size : sizeof(void *));
    if (direction == COPY_TO_DEVICE && pointer >= next && after <= end) {
      struct segment value = part_of(&whole, pointer, after);
      value.host = NULL;
      value.value = attachment->device_value;
      *APPEND(segments) = value;
    }
    if (after > next)
      next = after;
  }
  if (next < end)
    *APPEND(segments) = part_of(&whole, next, end);
}

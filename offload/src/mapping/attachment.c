#include "mapping/attachment.h"

#include <stdlib.h>

static struct attachment *first_within(const struct attachments *attachments, const char *begin,
                                       const char *end) {
  struct range *range = range_tree_overlap(&attachments->tree, (uintptr_t)begin, (uintptr_t)end);
  return range ? CONTAINER_OF(range, struct attachment, range) : NULL;
}

const struct attachment *attachments_find(const struct attachments *attachments,
                                          const char *pointer) {
  const struct attachment *attachment = first_within(attachments, pointer, pointer + 1);
  return attachment && attachment->range.begin == (uintptr_t)pointer ? attachment : NULL;
}

void attachments_set(struct attachments *attachments, const char *pointer, size_t size,
                     void *device_value) {
  for (struct attachment *old; (old = first_within(attachments, pointer, pointer + size));) {
    range_tree_remove(&attachments->tree, &old->range);
    attachments->count--;
    free(old);
  }
  if (!device_value)
    return;
  struct attachment *attachment = host_allocate(sizeof *attachment);
  *attachment = (struct attachment){{.begin = (uintptr_t)pointer, .end = (uintptr_t)pointer + size},
                                    device_value};
  range_tree_insert(&attachments->tree, &attachment->range);
  attachments->count++;
}

void attachments_detach(struct attachments *attachments, const char *pointer) {
  struct attachment *attachment = first_within(attachments, pointer, pointer + 1);
  if (attachment)
    attachment->device_value = NULL;
}

static void free_subtree(struct range *range) {
  if (!range)
    return;
  free_subtree(range->left);
  free_subtree(range->right);
  free(CONTAINER_OF(range, struct attachment, range));
}

void attachments_release(struct attachments *attachments) {
  if (attachments->count)
    free_subtree(attachments->tree.root);
}

static struct segment part_of(const struct segment *whole, char *begin, const char *end) {
  struct segment part = *whole;
  part.host = begin;
  part.device += begin - whole->host;
  part.size = end - begin;
  return part;
}

void attachments_split(const struct attachments *attachments, enum copy_direction direction,
                       struct segment whole, struct segment_list *segments) {
  char *next = whole.host;
  char *end = whole.host + whole.size;
  const struct attachment *attachment;
  for (char *from = next; from < end && (attachment = first_within(attachments, from, end));) {
    char *pointer = (char *)attachment->range.begin;
    from = (char *)attachment->range.end;
    if (direction == COPY_TO_DEVICE && !attachment->device_value)
      continue;
    whole.pinned = false; // the pieces are better off together in staging memory
    if (pointer > next)
      *SMALL_LIST_APPEND(segments) = part_of(&whole, next, pointer);
    char *after = direction == COPY_TO_HOST ? from : pointer + sizeof(void *);
    if (direction == COPY_TO_DEVICE && pointer >= next && after <= end) {
      struct segment value = part_of(&whole, pointer, after);
      value.host = NULL;
      value.value = attachment->device_value;
      *SMALL_LIST_APPEND(segments) = value;
    }
    if (after > next)
      next = after;
  }
  if (next < end)
    *SMALL_LIST_APPEND(segments) = part_of(&whole, next, end);
}

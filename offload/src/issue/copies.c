#include "issue/copies.h"

#include "device/transfer.h"

// A section with more runs than this is sent in parts, which bounds the memory for its segments.
enum { MOST_SEGMENTS_OF_SECTION = 16 * KIB };

struct gather {
  struct copies copies;
  const struct step *step;
  failure failed;
  struct segment_list segments;
};

static void send(struct gather *gather) {
  const struct copies *copies = &gather->copies;
  struct segments segments = {gather->segments.items, gather->segments.count,
                              gather->segments.capacity};
  gather->failed = copies->plan->copying == COPIES_QUEUED
                       ? transfer(copies->batch, copies->direction, &segments)
                       : transfer_segments_now(copies->batch->device, copies->direction, &segments);
  gather->segments.count = 0;
}

static struct segment segment_of(const struct gather *gather, struct bytes bytes) {
  const struct mapping *mapping = gather->step->mapping;
  return (struct segment){.host = bytes.begin,
                          .device = mapping_translate(mapping, bytes.begin),
                          .size = bytes.size,
                          .allocation = mapping->block ? (void *)mapping->block : (void *)mapping,
                          .fresh = mapping->block && mapping->block == gather->copies.pack,
                          .pinned = gather->step->copy.route == ROUTE_DIRECT};
}

static inline void add_run(struct gather *gather, struct bytes run) {
  const struct step *step = gather->step;
  if (step->copy.meets_pointers && step->mapping->attachments.count)
    attachments_split(&step->mapping->attachments, gather->copies.direction,
                      segment_of(gather, run), &gather->segments);
  else
    *SMALL_LIST_APPEND(&gather->segments) = segment_of(gather, run);
}

static void add_run_of_section(struct bytes run, void *argument) {
  struct gather *gather = argument;
  if (gather->failed)
    return;
  add_run(gather, run);
  if (gather->segments.count >= MOST_SEGMENTS_OF_SECTION)
    send(gather);
}

// Pointers in a private copy are set on the way: a descriptor's own, and a lambda's captures.
static void add_private(struct gather *gather, const struct item *item) {
  const struct segment whole = {.host = item_original(item),
                                .device = item->private_copy,
                                .size = item->size,
                                .allocation = item->private_block,
                                .fresh = item->private_block == gather->copies.pack};
  *SMALL_LIST_APPEND(&gather->segments) = whole;
  FOR_EACH(part, &gather->copies.plan->items) {
    size_t offset = (uintptr_t)part->pointer - (uintptr_t)whole.host;
    if (part->mapping && part->pointer && offset < whole.size)
      *SMALL_LIST_APPEND(&gather->segments) =
          (struct segment){.device = whole.device + offset,
                           .size = sizeof(void *),
                           .value = mapping_translate(part->mapping, part->base),
                           .allocation = whole.allocation,
                           .fresh = whole.fresh};
  }
}

static void add_step(struct gather *gather, const struct step *step) {
  const struct item *item = step->item;
  gather->step = step;
  if (step->kind == STEP_ATTACH)
    add_run(gather, (struct bytes){item->pointer, item->pointer_size});
  else if (!step->mapping)
    add_private(gather, item);
  else if (item->section)
    section_visit(item->section, step_extent(step), add_run_of_section, gather);
  else
    add_run(gather, step_extent(step));
}

failure copies_issue(const struct copies *copies) {
  struct gather gather;
  gather.copies = *copies;
  gather.failed = NULL;
  SMALL_LIST_INIT(&gather.segments);
  FOR_EACH_UNISSUED(step, copies->plan) {
    if (copies->direction == COPY_TO_HOST ? step->kind == STEP_DOWNLOAD
                                          : step->kind == STEP_UPLOAD || step->kind == STEP_ATTACH)
      add_step(&gather, step);
  }
  if (gather.segments.count && !gather.failed)
    send(&gather);
  SMALL_LIST_RELEASE(&gather.segments);
  return gather.failed;
}

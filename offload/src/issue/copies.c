#include "issue/copies.h"

#include "device/transfer.h"

// A section with more runs than this is sent in parts, which bounds the memory for its segments.
enum { MOST_SEGMENTS_OF_SECTION = 16 * KIB };

struct gather {
  const struct copies *copies;
  const struct step *step;
  failure failed;
};

static failure send(const struct copies *copies) {
  struct plan *plan = copies->plan;
  failure failed =
      plan->copying == COPIES_QUEUED
          ? transfer(copies->batch, copies->direction, &plan->segments)
          : transfer_segments_now(copies->batch->device, copies->direction, &plan->segments);
  plan->segments.count = 0;
  return failed;
}

static struct segment segment_in(const struct copies *copies, const struct mapping *mapping,
                                 struct bytes bytes) {
  return (struct segment){.host = bytes.begin,
                          .device = mapping_translate(mapping, bytes.begin),
                          .size = bytes.size,
                          .allocation = mapping->block ? (void *)mapping->block : (void *)mapping,
                          .fresh = mapping->block && mapping->block == copies->pack};
}

static void add_run(const struct copies *copies, const struct step *step, struct bytes run) {
  struct segments *segments = &copies->plan->segments;
  struct segment whole = segment_in(copies, step->mapping, run);
  whole.pinned = step->copy.route == ROUTE_DIRECT;
  if (step->copy.meets_pointers && step->mapping->attachments.count)
    attachments_split(&step->mapping->attachments, copies->direction, whole, segments);
  else
    *APPEND(segments) = whole;
}

static void gather_run(struct bytes run, void *argument) {
  struct gather *gather = argument;
  if (gather->failed)
    return;
  add_run(gather->copies, gather->step, run);
  if (gather->copies->plan->segments.count >= MOST_SEGMENTS_OF_SECTION)
    gather->failed = send(gather->copies);
}

static failure add_section(const struct copies *copies, const struct step *step) {
  struct gather gather = {copies, step, NULL};
  section_visit(step->item->section, step_extent(step), gather_run, &gather);
  return gather.failed;
}

// Pointers in a private copy are set on the way: a descriptor's own, and a lambda's captures.
static void add_private(const struct copies *copies, const struct item *item) {
  struct plan *plan = copies->plan;
  const struct segment whole = {.host = item_original(item),
                                .device = item->private_copy,
                                .size = item->size,
                                .allocation = item->private_block,
                                .fresh = item->private_block == copies->pack};
  *APPEND(&plan->segments) = whole;
  FOR_EACH(part, &plan->items) {
    size_t offset = (uintptr_t)part->pointer - (uintptr_t)whole.host;
    if (part->mapping && part->pointer && offset < whole.size)
      *APPEND(&plan->segments) =
          (struct segment){.device = whole.device + offset,
                           .size = sizeof(void *),
                           .value = mapping_translate(part->mapping, part->base),
                           .allocation = whole.allocation,
                           .fresh = whole.fresh};
  }
}

static void add_pointer(const struct copies *copies, const struct step *step) {
  struct bytes pointer = {step->item->pointer, step->item->pointer_size};
  attachments_split(&step->mapping->attachments, COPY_TO_DEVICE,
                    segment_in(copies, step->mapping, pointer), &copies->plan->segments);
}

failure copies_issue(const struct copies *copies) {
  bool is_upload = copies->direction == COPY_TO_DEVICE;
  FOR_EACH_UNISSUED(step, copies->plan) {
    if (step->kind == STEP_ATTACH && is_upload)
      add_pointer(copies, step);
    else if (step->kind != (is_upload ? STEP_UPLOAD : STEP_DOWNLOAD))
      continue;
    else if (!step->mapping)
      add_private(copies, step->item);
    else if (step->item->section)
      TRY(add_section(copies, step));
    else
      add_run(copies, step, step_extent(step));
  }
  return copies->plan->segments.count ? send(copies) : NULL;
}

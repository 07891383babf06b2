#include "issue/copies.h"

#include "device/transfer.h"

#include <string.h>

// A section with more segments than this is sent in parts, which bounds the memory for them.
enum { MOST_SEGMENTS_OF_SECTION = 16 * KIB };

struct gather {
  struct copies copies;
  const struct step *step;
  failure failed;
  // The last whole mapping to be sent with its pointers, which need no segments of their own.
  const struct mapping *sent_whole;
  LIST(struct range_map *) private_attachments;
  struct {
    SMALL_LIST(struct segment, 16);
  } segments;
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

static bool has_attachments_in(const struct step *step, struct bytes bytes) {
  uintptr_t begin = (uintptr_t)bytes.begin;
  return step->copy.meets_pointers && step->mapping->attachments.count &&
         range_map_overlap(&step->mapping->attachments, begin, begin + bytes.size);
}

// The segment is valid until the next is added.
static inline struct segment *add_run(struct gather *gather, struct bytes run, size_t extent) {
  const struct step *step = gather->step;
  const struct mapping *mapping = step->mapping;
  bool has_attachments = has_attachments_in(step, (struct bytes){run.begin, extent});
  if (has_attachments && run.size == mapping_size(mapping))
    gather->sent_whole = mapping;
  struct segment *segment = SMALL_LIST_APPEND(&gather->segments);
  *segment =
      (struct segment){.host = run.begin,
                       .device = mapping_translate(mapping, run.begin),
                       .size = run.size,
                       .allocation = mapping->block ? (void *)mapping->block : (void *)mapping,
                       .attachments = has_attachments ? &mapping->attachments : NULL,
                       .fresh = mapping->block && mapping->block == gather->copies.pack,
                       .pinned = step->copy.route == ROUTE_DIRECT && !has_attachments};
  return segment;
}

static void add_rows_of_section(struct bytes run, size_t rows, size_t pitch, void *argument) {
  struct gather *gather = argument;
  if (gather->failed)
    return;
  struct segment *segment = add_run(gather, run, (rows - 1) * pitch + run.size);
  segment->rows = rows;
  segment->host_pitch = segment->device_pitch = pitch;
  if (gather->segments.count >= MOST_SEGMENTS_OF_SECTION)
    send(gather);
}

// Pointers in a private copy are set on the way: a descriptor's own, and a lambda's captures.
static void add_private(struct gather *gather, const struct item *item) {
  struct range_map *attachments = NULL;
  FOR_EACH(part, &gather->copies.plan->items) {
    if (!part->mapping || !part->pointer ||
        (uintptr_t)part->pointer - (uintptr_t)item_original(item) >= item->size)
      continue;
    if (!attachments)
      attachments = *APPEND(&gather->private_attachments) =
          host_allocate_zeroed(1, sizeof *attachments);
    attachments_set(attachments, part->pointer, sizeof(void *),
                    mapping_translate(part->mapping, part->base));
  }
  *SMALL_LIST_APPEND(&gather->segments) =
      (struct segment){.host = item_original(item),
                       .device = item->private_copy,
                       .size = item->size,
                       .allocation = item->private_block,
                       .attachments = attachments,
                       .fresh = item->private_block == gather->copies.pack};
}

// Where the host can reach the device's memory, most copies need no segment.
static void add_plain(struct gather *gather, const struct step *step) {
  struct bytes extent = step_extent(step);
  if (gather->copies.batch->device->plugin->has_separate_memory ||
      has_attachments_in(step, extent)) {
    add_run(gather, extent, extent.size);
    return;
  }
  char *on_device = mapping_translate(step->mapping, extent.begin);
  if (step->kind == STEP_UPLOAD)
    memmove(on_device, extent.begin, extent.size);
  else
    memmove(extent.begin, on_device, extent.size);
}

static void add_step(struct gather *gather, const struct step *step) {
  const struct item *item = step->item;
  gather->step = step;
  if (step->kind == STEP_ATTACH) {
    if (step->mapping != gather->sent_whole)
      add_run(gather, (struct bytes){item->pointer, item->pointer_size}, item->pointer_size);
  } else if (!step->mapping) {
    add_private(gather, item);
  } else if (item->section) {
    section_visit_rows(item->section, step_extent(step),
                       step_goes_in_rows(step, gather->copies.batch->device), add_rows_of_section,
                       gather);
  } else {
    add_plain(gather, step);
  }
}

failure copies_issue(const struct copies *copies) {
  struct gather gather;
  memset(&gather, 0, offsetof(struct gather, segments));
  gather.copies = *copies;
  SMALL_LIST_INIT(&gather.segments);
  FOR_EACH_UNISSUED(step, copies->plan) {
    if (copies->direction == COPY_TO_HOST ? step->kind == STEP_DOWNLOAD
                                          : step->kind == STEP_UPLOAD || step->kind == STEP_ATTACH)
      add_step(&gather, step);
  }
  struct snapshot *snapshot = copies->direction == COPY_TO_HOST ? copies->plan->snapshot : NULL;
  for (size_t index = 0; snapshot && index < snapshot->count; index++)
    *SMALL_LIST_APPEND(&gather.segments) = snapshot->segments[index];
  if (gather.segments.count && !gather.failed)
    send(&gather);
  if (snapshot)
    snapshot->is_issued = !gather.failed;
  SMALL_LIST_RELEASE(&gather.segments);
  FOR_EACH(attachments, &gather.private_attachments) {
    range_map_release(*attachments);
    free(*attachments);
  }
  if (gather.private_attachments.items)
    free((void *)gather.private_attachments.items);
  return gather.failed;
}

#include "device/transfer.h"

#include "device/bulk.h"
#include "device/staging.h"
#include "device/wait.h"

#include <stdlib.h>
#include <string.h>

// Below this, copying to staging memory costs less than a driver call of its own.
enum { SMALLEST_DIRECT_COPY = 64 * KIB };

bool transfer_is_direct(struct device *device, const void *host, size_t size) {
  // The host's half of a staged copy could touch managed memory while another region runs.
  bool is_worth_asking =
      size >= SMALLEST_DIRECT_COPY || device->properties.takes_shared_memory_from_host;
  return is_worth_asking && device->plugin->needs_staging &&
         device->plugin->is_pinned(device->handle, host, size);
}

// A value that patches a copy comes after it.
static int compare_segments(const void *left, const void *right) {
  const struct segment *a = left;
  const struct segment *b = right;
  if (a->device != b->device)
    return (uintptr_t)a->device < (uintptr_t)b->device ? -1 : 1;
  return !a->host - !b->host;
}

static void sort_segments(struct segments *segments) {
  for (size_t index = 1; index < segments->count; index++)
    if (compare_segments(&segments->items[index - 1], &segments->items[index]) > 0) {
      qsort(segments->items, segments->count, sizeof *segments->items, compare_segments);
      return;
    }
}

static void copy_in_place(enum copy_direction direction, const struct segments *segments) {
  for (size_t index = 0; index < segments->count; index++) {
    const struct segment *segment = &segments->items[index];
    if (direction == COPY_TO_HOST)
      memmove(segment->host, segment->device, segment->size);
    else
      memmove(segment->device, segment->host ? segment->host : (const char *)&segment->value,
              segment->size);
  }
}

failure transfer(struct batch *batch, enum copy_direction direction, struct segments *segments) {
  if (!batch->device->plugin->has_separate_memory) {
    copy_in_place(direction, segments);
    return NULL;
  }
  if (!segments->count)
    return NULL;
  sort_segments(segments);
  if (!segments_are_bulk(segments))
    return staging_submit(batch, direction, segments->items, segments->count);
  for (device_ticket ticket; (ticket = batch_pending(batch));)
    wait_for_ticket(ticket);
  return bulk_transfer(batch->device, direction, segments);
}

static failure finish(struct batch *batch, failure failed) {
  batch_seal(batch);
  batch_wait(batch);
  return failed;
}

failure transfer_segments_now(struct device *device, enum copy_direction direction,
                              struct segments *segments) {
  struct batch batch;
  batch_init(&batch, device, false);
  return finish(&batch, transfer(&batch, direction, segments));
}

failure transfer_now(struct device *device, enum copy_direction direction, void *to,
                     const void *from, size_t size) {
  bool down = direction == COPY_TO_HOST;
  struct segment segment = {
      .host = down ? to : (char *)from, .device = down ? (char *)from : to, .size = size};
  segment.pinned = transfer_is_direct(device, segment.host, size);
  return transfer_segments_now(device, direction, &(struct segments){&segment, 1, 1});
}

static failure fill_by_copying(struct device *device, char *address, uint8_t value, size_t size) {
  size_t step = smaller(size, STAGING_LIMIT);
  char *pattern = memset(host_allocate(step), value, step);
  struct segments segments = {0};
  for (size_t done = 0; done < size; done += step)
    *APPEND(&segments) =
        (struct segment){pattern, address + done, .size = smaller(step, size - done)};
  failure failed = transfer_segments_now(device, COPY_TO_DEVICE, &segments);
  free(segments.items);
  free(pattern);
  return failed;
}

failure transfer_fill_now(struct device *device, void *address, uint8_t value, size_t size) {
  if (!device->plugin->fill)
    return fill_by_copying(device, address, value, size);
  struct batch batch;
  batch_init(&batch, device, false);
  failure failed = device->plugin->fill(batch_begin_step(&batch), address, value, size);
  batch_end_step(&batch);
  return finish(&batch, failed);
}

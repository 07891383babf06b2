#include "device/transfer.h"

#include "base/list.h"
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

static void copy_in_place(enum copy_direction direction, const struct segments *segments) {
  FOR_EACH(segment, segments) {
    if (direction == COPY_TO_HOST)
      segment_unpack(segment, segment->device, segment->device_pitch);
    else
      segment_pack(segment, segment->device, segment->device_pitch);
  }
}

failure transfer(struct batch *batch, enum copy_direction direction, struct segments *segments) {
  if (!batch->device->plugin->has_separate_memory) {
    copy_in_place(direction, segments);
    return NULL;
  }
  if (!segments->count)
    return NULL;
  segments_sort(segments);
  size_t cost = 0;
  FOR_EACH(segment, segments) { cost += segment_cost(segment); }
  if (cost <= STAGING_LIMIT)
    return staging_submit(batch, direction, segments->items, segments->count);
  for (device_ticket ticket; (ticket = batch_pending(batch));)
    wait_for_ticket(ticket);
  enum copier copier = staging_has_device_to_itself(batch) ? COPIER_ANY : COPIER_ENGINE;
  return bulk_transfer(batch->device, direction, copier, segments, cost);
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

#include "device/copy.h"

#include "device/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { SEGMENTS_AT_A_TIME = 16 * KIB, BOUNCE_BYTES = 32 * MIB };

// Rows are gathered into transfers. Between two devices that are not peers they pass through
// `bounce`, in host memory.
struct gather {
  struct device *to_device, *from_device; // NULL if the host can use the addresses
  const struct copy *copy;
  struct segments down, up;
  char *bounce;
  size_t bounced;
};

static failure flush(struct gather *gather) {
  failure failed = NULL;
  if (gather->down.count)
    failed = transfer_segments_now(gather->from_device, COPY_TO_HOST, &gather->down);
  if (gather->up.count && !failed)
    failed = transfer_segments_now(gather->to_device, COPY_TO_DEVICE, &gather->up);
  gather->down.count = gather->up.count = gather->bounced = 0;
  return failed;
}

static void add_segment(struct segments *segments, struct device *device, const char *host,
                        const char *address, size_t size) {
  *APPEND(segments) = (struct segment){(char *)host, (char *)address, size,
                                       .pinned = transfer_is_direct(device, host, size)};
}

static failure bounce_row(struct gather *gather, char *to, const char *from, size_t size) {
  if (!gather->bounce)
    gather->bounce = host_allocate(BOUNCE_BYTES);
  failure failed = NULL;
  for (size_t done = 0, part; done < size && !failed; done += part) {
    part = smaller(size - done, BOUNCE_BYTES - gather->bounced);
    char *host = gather->bounce + gather->bounced;
    add_segment(&gather->down, gather->from_device, host, from + done, part);
    add_segment(&gather->up, gather->to_device, host, to + done, part);
    if ((gather->bounced += part) == BOUNCE_BYTES)
      failed = flush(gather);
  }
  return failed;
}

static failure add_row(struct gather *gather, char *to, const char *from) {
  size_t size = gather->copy->size;
  failure failed = NULL;
  if (gather->to_device && gather->from_device)
    failed = bounce_row(gather, to, from, size);
  else if (gather->to_device)
    add_segment(&gather->up, gather->to_device, from, to, size);
  else if (gather->from_device)
    add_segment(&gather->down, gather->from_device, to, from, size);
  else
    memmove(to, from, size);
  return failed;
}

// Between the host and a device, the innermost of the outer dimensions can be one segment.
static bool add_rows(struct gather *gather, const struct copy_dimension *rows, char *to,
                     const char *from) {
  if (!gather->to_device == !gather->from_device)
    return false;
  bool up = gather->to_device != NULL;
  struct device *device = up ? gather->to_device : gather->from_device;
  size_t size = gather->copy->size;
  if (rows->count < 2 || !segment_takes_rows(device->plugin, size, rows->to_pitch) ||
      !segment_takes_rows(device->plugin, size, rows->from_pitch))
    return false;
  struct segment segment = {.host = up ? (char *)from : to,
                            .device = up ? to : (char *)from,
                            .size = size,
                            .rows = rows->count,
                            .host_pitch = up ? rows->from_pitch : rows->to_pitch,
                            .device_pitch = up ? rows->to_pitch : rows->from_pitch};
  segment.pinned =
      transfer_is_direct(device, segment.host, (rows->count - 1) * segment.host_pitch + size) &&
      transfer_is_direct(device, segment.host, size);
  *APPEND(up ? &gather->up : &gather->down) = segment;
  return true;
}

static failure walk(struct gather *gather, int depth, char *to, const char *from) {
  const struct copy *copy = gather->copy;
  const struct copy_dimension *outer = &copy->outer[depth];
  if (depth == copy->outer_count)
    return add_row(gather, to, from);
  if (depth + 1 == copy->outer_count && add_rows(gather, outer, to, from))
    return NULL;
  for (size_t index = 0; index < outer->count; index++) {
    TRY(walk(gather, depth + 1, to + index * outer->to_pitch, from + index * outer->from_pitch));
    if (gather->up.count + gather->down.count >= SEGMENTS_AT_A_TIME)
      TRY(flush(gather));
  }
  return NULL;
}

static struct device *if_remote(struct device *device) {
  return device && device->plugin->has_separate_memory ? device : NULL;
}

bool copy_stays_on_devices(const struct copy *copy) {
  const struct device *to = if_remote(copy->to_device);
  const struct device *from = if_remote(copy->from_device);
  if (!to || !from || to->plugin != from->plugin)
    return false;
  return to == from ||
         (to->plugin->connect && to->plugin->connect(to->handle, from->handle, copy->from));
}

static bool fits_one_call(const struct device *device, const struct copy_dimension *rows) {
  return device->plugin->copies_rows && larger(rows->to_pitch, rows->from_pitch) <= INT32_MAX;
}

static failure submit_box(struct batch *batch, const struct copy *copy, int depth, char *to,
                          const char *from) {
  const struct copy_dimension *outer = &copy->outer[depth];
  int left = copy->outer_count - depth;
  if (left > 1 || (left == 1 && !fits_one_call(batch->device, outer))) {
    for (size_t index = 0; index < outer->count; index++)
      TRY(submit_box(batch, copy, depth + 1, to + index * outer->to_pitch,
                     from + index * outer->from_pitch));
    return NULL;
  }
  struct copy_dimension rows = left ? *outer : (struct copy_dimension){.count = 1};
  struct plugin_copy request = {.direction = copy->from_device == copy->to_device ? COPY_ON_DEVICE
                                                                                  : COPY_FROM_PEER,
                                .to = to,
                                .from = from,
                                .size = copy->size,
                                .rows = rows.count,
                                .to_pitch = rows.to_pitch,
                                .from_pitch = rows.from_pitch,
                                .peer = copy->from_device->handle};
  failure failed = batch->device->plugin->copy(batch_begin_step(batch), &request);
  batch_end_step(batch);
  return failed;
}

failure copy_submit(struct batch *batch, const struct copy *copy) {
  assert(batch->device == copy->to_device);
  return copy->size ? submit_box(batch, copy, 0, copy->to, copy->from) : NULL;
}

failure copy_now(const struct copy *copy) {
  if (copy_stays_on_devices(copy)) {
    struct batch batch;
    batch_init(&batch, copy->to_device, false);
    failure failed = copy_submit(&batch, copy);
    batch_seal(&batch);
    batch_wait(&batch);
    return failed;
  }
  struct gather gather = {if_remote(copy->to_device), if_remote(copy->from_device), .copy = copy};
  failure failed = copy->size ? walk(&gather, 0, copy->to, copy->from) : NULL;
  if (!failed)
    failed = flush(&gather);
  free(gather.down.items);
  free(gather.up.items);
  free(gather.bounce);
  return failed;
}

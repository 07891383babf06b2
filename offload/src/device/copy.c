#include "device/copy.h"

#include "device/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_AT_A_TIME = 16 * KIB, BOUNCE_BYTES = 32 * MIB };

// Rows are gathered into transfers. Between two devices they pass through host memory.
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
  return !failed && gather->up.count + gather->down.count >= ROWS_AT_A_TIME ? flush(gather)
                                                                            : failed;
}

static failure walk(struct gather *gather, int depth, char *to, const char *from) {
  const struct copy *copy = gather->copy;
  const struct copy_dimension *outer = &copy->outer[depth];
  int left = copy->outer_count - depth;
  if (gather->to_device && gather->to_device == gather->from_device && left <= 1) {
    struct plugin_copy rows = {COPY_ON_DEVICE, to, from, copy->size, .rows = 1};
    if (left)
      rows = (struct plugin_copy){
          COPY_ON_DEVICE,   to, from, copy->size, .rows = outer->count, outer->to_pitch,
          outer->from_pitch};
    return transfer_on_device_now(gather->to_device, rows);
  }
  if (!left)
    return add_row(gather, to, from);
  failure failed = NULL;
  for (size_t index = 0; index < outer->count && !failed; index++)
    failed =
        walk(gather, depth + 1, to + index * outer->to_pitch, from + index * outer->from_pitch);
  return failed;
}

static struct device *if_remote(struct device *device) {
  return device && device->queue_count ? device : NULL;
}

failure copy_now(const struct copy *copy) {
  struct gather gather = {if_remote(copy->to_device), if_remote(copy->from_device), .copy = copy};
  failure failed = copy->size ? walk(&gather, 0, copy->to, copy->from) : NULL;
  if (!failed)
    failed = flush(&gather);
  free(gather.down.items);
  free(gather.up.items);
  free(gather.bounce);
  return failed;
}

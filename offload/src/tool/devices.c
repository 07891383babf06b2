#include "tool/devices.h"

#include "device/queue.h"
#include "tool/callbacks.h"
#include "tool/trace.h"

#include <inttypes.h>

static atomic_bool is_initialized[MAX_DEVICES];

void tool_device_initialize(struct device *device) {
  trace_create(device);
  atomic_store_explicit(&is_initialized[device->number], true, memory_order_release);
  NOTIFY(device_initialize, device->number, device->properties.name, device, trace_lookup,
         "Times are nanoseconds of CLOCK_MONOTONIC. There are no native records.");
}

void tool_device_finalize(struct device *device) {
  if (!atomic_exchange_explicit(&is_initialized[device->number], false, memory_order_acquire))
    return;
  trace_stop(device);
  NOTIFY(device_finalize, device->number);
}

void tool_finalize_devices(void) {
  for (int number = 0; number < device_count(); number++)
    if (!device_at(number)->lost_in_fork)
      tool_device_finalize(device_at(number));
}

void tool_device_load(const struct device *device, const void *bytes, size_t size) {
  NOTIFY(device_load, device->number, NULL, -1, (void *)ompt_addr_none, size, (void *)bytes,
         (void *)ompt_addr_none, (uintptr_t)bytes);
}

void tool_device_unload(const struct device *device, const void *bytes) {
  NOTIFY(device_unload, device->number, (uintptr_t)bytes);
}

static void report_stream(FILE *out, const struct queue *queue) {
  uint64_t retired = atomic_load_explicit(&queue->retired, memory_order_acquire);
  uint64_t unfinished = queue_submitted(queue) - retired;
  const char *location = atomic_load_explicit(&queue->location, memory_order_relaxed);
  if (!retired && !unfinished)
    return;
  fprintf(out, "  stream %u of device %d (%s) ", queue->index, queue->device->number,
          queue->device->properties.name);
  if (!unfinished) {
    fputs("is idle\n", out);
    return;
  }
  fprintf(out, "has %" PRIu64 " steps to finish\n", unfinished);
  if (location) {
    fputs("    its latest kernel is at ", out);
    tomte_link_print_site(out, location, NULL);
    fputc('\n', out);
  }
}

void tool_report_streams(FILE *out) {
  for (int number = 0; number < device_count(); number++)
    for (unsigned index = 0; index < device_at(number)->queue_count; index++)
      report_stream(out, &device_at(number)->queues[index]);
}

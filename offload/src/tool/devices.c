#include "tool/devices.h"

#include "tool/callbacks.h"
#include "tool/hook.h"
#include "tool/trace.h"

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
  atomic_store_explicit(&tool_only_samples, false, memory_order_relaxed);
}

void tool_device_load(const struct device *device, const void *bytes, size_t size) {
  NOTIFY(device_load, device->number, NULL, -1, (void *)ompt_addr_none, size, (void *)bytes,
         (void *)ompt_addr_none, (uintptr_t)bytes);
}

void tool_device_unload(const struct device *device, const void *bytes) {
  NOTIFY(device_unload, device->number, (uintptr_t)bytes);
}

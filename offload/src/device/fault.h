// A fault stops the whole device, and the driver does not say in which kernel. So each queue keeps
// a log of its launches, from which the kernels that can have been running are worked out.
#pragma once

#include "device/device.h"

struct launch_note {
  const char *location, *name;
  uint64_t last_mark;  // before the launch
  device_ticket after; // on another queue and incomplete at the time, or 0
};

struct launch_log {
  struct launch_note *items;
  size_t count, capacity;
};

// With the submit lock held, for the kernel that the queue has just been given.
void fault_note_launch(struct queue *queue, const char *location, const char *name,
                       const struct predecessors *after);
// Ends the program, since nothing on the device will complete any more.
_Noreturn void fault_report(struct device *device, failure cause);
// Does so if the device has faulted.
void fault_check(struct device *device);

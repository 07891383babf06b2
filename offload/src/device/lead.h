// A device's lead: the work of blocking constructs that have already returned to the program.
// construct/ahead.c says when they may. All other work on the device comes after it.
#pragma once

#include "device/device.h"

// The device time that a lead is meant to hold, at most.
enum { MOST_LEAD_NS = 100 * MICROSECOND };

// One ticket covers it all. Sequentially consistent for privacy.h and for the watcher.
static inline device_ticket lead_ticket(const struct device *device) {
  return atomic_load_explicit(&device->lead, memory_order_seq_cst);
}

// The ticket must come after the present lead. Calls for one device never overlap.
void lead_extend(struct device *device, device_ticket ticket);
// For a part of the lead. Taking much too long counts as one of the device's `surprises`.
void lead_wait(struct device *device, device_ticket ticket);
// For the leads of all devices. Does nothing within USING_QUEUES.
void lead_wait_for_all(void);

// A signal handler or a mapper may read the clock or exit while its thread is in the middle of
// using a queue. A wait would then never end.
extern _Thread_local unsigned lead_queue_users;

static inline bool lead_begin_use(const struct device *device) {
  if (device->plugin->is_asynchronous)
    lead_queue_users++;
  return device->plugin->is_asynchronous;
}

static inline void lead_end_use(const bool *has_begun) {
  if (*has_begun)
    lead_queue_users--;
}

// Until the end of the block, if the device has queues.
#define USING_QUEUES(device)                                                                       \
  __attribute__((cleanup(lead_end_use), unused)) const bool uses_queues = lead_begin_use(device)

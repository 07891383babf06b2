// A device's lead: the work of blocking constructs that have already returned to the program.
// construct/ahead.c says when they may. All other work on the device comes after it.
#pragma once

#include "device/device.h"

// The device time that a lead is meant to hold, at most.
enum { MOST_LEAD_NS = 100 * MICROSECOND };

// The ticket of the lead's last step. Sequentially consistent, for the protocols of privacy.h and
// of the watcher in progress.c.
static inline device_ticket lead_ticket(const struct device *device) {
  return atomic_load_explicit(&device->lead, memory_order_seq_cst);
}

// The ticket must come after the present lead. Calls for one device never overlap.
void lead_extend(struct device *device, device_ticket ticket);
// For a part of the lead. A wait of several times MOST_LEAD_NS shows that an estimate was wrong. It
// adds to the device's `surprises`, which has all kernels timed again.
void lead_wait(struct device *device, device_ticket ticket);
// For the leads of all devices. Does nothing within USING_QUEUES.
void lead_wait_for_all(void);

// A signal handler or a mapper may read the clock or exit while its thread is in the middle of
// using a queue, and a wait for the lead would then never end. This counts the thread's nested
// USING_QUEUES blocks.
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

// Counts the thread as a user until the end of the block, if the device has queues.
#define USING_QUEUES(device)                                                                       \
  __attribute__((cleanup(lead_end_use), unused)) const bool uses_queues = lead_begin_use(device)

// Waiting for a device. A waiting thread retires work itself, so it depends on no helper, and it
// runs no program code, so it may be in the middle of a construct.
#pragma once

#include "device/device.h"

void wait_for_ticket(device_ticket ticket);
void wait_for_tickets(const struct ticket_set *tickets);
// For all that has been submitted so far.
void wait_for_device(struct device *device);
// Until deferred work holds no more than `bytes` of staging memory.
void wait_for_staging(struct device *device, size_t bytes);

// Polls `done` for as long as libomp's wait policy allows, and after that between naps, since no
// device wakes a sleeper. `before_nap` is for checks that are too slow to make while spinning.
void wait_until(bool (*done)(void *), void (*before_nap)(void *), void *argument);
// Sleeps for a small part of the time since `since_ns`, so that a long wait costs little CPU and a
// short one little delay.
void wait_nap(int64_t since_ns);

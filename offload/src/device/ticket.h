// A ticket names a point in one queue: the device's number, the queue's index and a sequence
// number. Of two tickets of one queue, the later is the larger. 0 is work that is complete.
#pragma once

#include "tomte_link.h"

#include <assert.h>

enum {
  QUEUE_BITS = 5,
  DEVICE_BITS = 6,
  MAX_QUEUES = 1 << QUEUE_BITS,
  MAX_DEVICES = 1 << DEVICE_BITS,
};

static inline device_ticket ticket_of(int device, unsigned queue, uint64_t sequence) {
  return (sequence << DEVICE_BITS | (unsigned)device) << QUEUE_BITS | queue;
}
static inline unsigned ticket_queue(device_ticket ticket) { return ticket % MAX_QUEUES; }
static inline int ticket_device(device_ticket ticket) {
  return (int)((ticket >> QUEUE_BITS) % MAX_DEVICES);
}
static inline uint64_t ticket_sequence(device_ticket ticket) {
  return ticket >> (DEVICE_BITS + QUEUE_BITS);
}

// Tickets of one device. A queue keeps order, so its latest ticket stands for all its earlier ones.
struct ticket_set {
  uint32_t queues;                  // a bit for each member
  device_ticket latest[MAX_QUEUES]; // meaningful for members only
};

#define FOR_EACH_BIT(index, mask)                                                                  \
  for (uint32_t rest = (mask), index; rest && (index = __builtin_ctz(rest), 1); rest &= rest - 1)

// True if the set did not already cover it.
static inline bool ticket_set_add(struct ticket_set *set, device_ticket ticket) {
  assert(!set->queues ||
         ticket_device(set->latest[__builtin_ctz(set->queues)]) == ticket_device(ticket));
  unsigned queue = ticket_queue(ticket);
  if (set->queues >> queue & 1 && set->latest[queue] >= ticket)
    return false;
  set->queues |= 1U << queue;
  set->latest[queue] = ticket;
  return true;
}

// What some work comes after.
struct predecessors {
  LIST(device_ticket) on_other_devices;
  struct ticket_set on_this_device;
};

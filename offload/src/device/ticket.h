// A ticket names a point in one queue of a device: the queue's index and a sequence number.
#pragma once

#include "tomte_link.h"

enum { QUEUE_BITS = 5, MAX_QUEUES = 1 << QUEUE_BITS };

static inline device_ticket ticket_of(unsigned queue, uint64_t sequence) {
  return sequence << QUEUE_BITS | queue;
}
static inline unsigned ticket_queue(device_ticket ticket) { return ticket % MAX_QUEUES; }
static inline uint64_t ticket_sequence(device_ticket ticket) { return ticket >> QUEUE_BITS; }

// A queue keeps order, so its latest ticket stands for all its earlier ones.
struct ticket_set {
  uint32_t queues;                  // a bit for each member
  device_ticket latest[MAX_QUEUES]; // meaningful for members only
};

#define FOR_EACH_BIT(index, mask)                                                                  \
  for (uint32_t rest = (mask), index; rest && (index = __builtin_ctz(rest), 1); rest &= rest - 1)

// True if the set did not already cover it.
static inline bool ticket_set_add(struct ticket_set *set, device_ticket ticket) {
  unsigned queue = ticket_queue(ticket);
  if (set->queues >> queue & 1 && set->latest[queue] >= ticket)
    return false;
  set->queues |= 1U << queue;
  set->latest[queue] = ticket;
  return true;
}

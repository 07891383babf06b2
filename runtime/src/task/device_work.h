// What a target task for an asynchronous device has beyond other tasks. task/graph.h has the
// protocol.
#pragma once

#include "state/task.h"

// Names work that a device has been given; the same as device_ticket.
typedef uint64_t ticket;

enum { INLINE_TICKETS = 3 };

// From the slab of the task's creator, which may still read it after the task's end.
struct device_work {
  _Alignas(CACHE_LINE) struct slab_block block;
  int32_t device;
  _Atomic uint32_t after_count;
  ticket *after; // of the predecessors that were only submitted when the task became ready
  ticket inline_after[INLINE_TICKETS];
  struct edge *_Atomic successors;
  ticket submitted_as;
  uint64_t kinship; // see tomte_link_target_task_kinship
};

// The GPUs' work, and the order that barriers and signals put on it.
#pragma once

#include "signals.h"
#include "topology.h"
#include "worker.h"

enum { MAX_DEPENDENCES = 5 };

// What orders the packets of one queue.
struct lane {
  bool is_stopped; // by an error
  // The engine's, during one look through the work.
  uint64_t look;
  bool is_blocked;
};

struct work {
  struct piece piece;
  struct agent *gpu;
  struct lane *lane; // NULL for a copy
  bool has_barrier_bit, is_barrier_packet;
  struct signal *dependences[MAX_DEPENDENCES], *completion;
  // Called with the lock held once. False if the work will never complete. The engine frees it.
  bool (*run)(struct work *work);
};

void engine_submit(struct work *work);
// Stops all work on the GPU. False if no handler took the event.
bool engine_memory_fault(struct agent *gpu, uint64_t address);

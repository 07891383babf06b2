// The thread that does the GPUs' work: late, one piece at a time, chosen at random among those that
// may start. All functions need the lock.
#pragma once

#include "common.h"

#include <stdint.h>

struct piece {
  struct piece *next;
  // Each look through the pieces has a new number, and visits them in the order of submission.
  bool (*may_start)(struct piece *piece, uint64_t look);
  // Called with the lock held once. It may free the piece.
  void (*perform)(struct piece *piece);
};

void worker_submit(struct piece *piece);
// While held, the worker starts nothing.
void worker_hold(bool held);
// How many pieces have started before one that was submitted earlier.
int worker_overtakings(void);

// Turns a plan's copies in one direction into segments, and transfers them together.
#pragma once

#include "device/batch.h"
#include "mapping/plan.h"

struct copies {
  struct plan *plan;
  struct batch *batch;
  enum copy_direction direction; // attached pointers travel with the uploads
  const struct block *pack;      // has just been allocated, and holds nothing yet; or NULL
};

failure copies_issue(const struct copies *copies);

// Memory that the runtime knows. The host faults on a GPU's memory, except while the mock's own
// thread works on it. Fresh memory holds a pattern, and no address is ever used twice.
#pragma once

#include "topology.h"

struct block {
  char *start;
  size_t size;
  struct pool *pool; // NULL for part of a loaded image
  uint32_t agents;   // those that can reach it
  bool is_hidden;    // from the host
  bool is_protected; // hidden, and not revealed for now
  bool is_freed;
  int users;          // pending copies and dispatches
  struct block *next; // among those not freed
};

// The block that holds the address, freed or not, or NULL.
struct block *block_at(const void *address);
// The block that holds the whole range, which `agent` must be able to reach. `what` names the use.
struct block *block_for(const struct agent *agent, const void *address, size_t size,
                        const char *what);

// Fresh memory of the agent's, still open to the host.
struct block *block_map(const struct agent *gpu, size_t size);
// Makes memory of the host's pass for the GPU's.
struct block *block_adopt(const struct agent *gpu, void *start, size_t size);
void block_free(struct block *block);

void block_reveal(struct block *block, bool revealed);
void blocks_reveal_all(const struct agent *gpu);
// Hiding costs far more than most work, so late in a long run it is done only now and then.
void blocks_hide_after_work(void);

// Memory that a mock driver knows. The host faults on a GPU's memory, except while the mock's own
// thread works on it. No address that the mock hands out is ever used twice.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct block {
  char *start;
  size_t size;
  struct pool *pool; // the mock's record of its kind; NULL for part of a loaded image
  uint32_t agents;   // a bit for each processor that can reach it
  bool is_mapped;    // by block_map
  bool is_hidden;    // from the host
  bool is_protected; // hidden, and not revealed for now
  bool is_freed;
  int users;          // pending copies and kernels
  struct block *next; // among those not freed
};

// A block that shares a byte with the range, freed or not, or NULL.
struct block *block_overlapping(const void *address, size_t size);
static inline struct block *block_at(const void *address) { return block_overlapping(address, 1); }
// The live block that must hold the whole range. `what` names the use.
struct block *block_holding(const void *address, size_t size, const char *what);
struct block *blocks_alive(void);

// Fresh memory of a GPU's. The host can still touch it, until block_reveal first protects it.
struct block *block_map(uint32_t agents, size_t size);
// Fills it with a pattern, so that nobody counts on zeros.
void block_spoil(struct block *block);
// Makes memory of the host's known.
struct block *block_adopt(uint32_t agents, void *start, size_t size);
void block_free(struct block *block);
// Frees an adopted block whose addresses may come again.
void block_forget(struct block *block);

// Lets the host touch a hidden block, or makes it fault again.
void block_reveal(struct block *block, bool revealed);
void blocks_reveal_all(uint32_t agents);
// Hiding costs far more than most work, so late in a long run it is done only now and then.
void blocks_hide_after_work(void);

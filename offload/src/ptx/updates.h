// An update combines a value into memory atomically, with no result and no ordering, by an
// operation that is commutative and associative but for rounding. Its opcode is that operation's
// after "update.", and its address is generic.
#pragma once

#include "ptx/lanes.h"

// From compare-and-swap loops, and from atomic instructions whose result is not used.
void updates_find(struct ptx_body *body);
// From the code between GOMP_atomic_start and GOMP_atomic_end. The frames must have been resolved.
refusal updates_find_locked(struct ptx_body *body);

// Whether the load or store is of the thread's local memory or the kernel's parameters.
bool access_is_private(const struct ptx_instruction *access);
// Whether this is a load that could fetch an updated variable. One whose result is used only as an
// address fetches where a variable is, which no update changes.
bool access_may_read_updates(const struct ptx_body *body, const struct ptx_instruction *load);

static inline const char *update_operation(const struct ptx_instruction *update) {
  return update->opcode + strlen("update.");
}
// The constant that the operation leaves any value unchanged by.
const char *update_identity(const struct ptx_instruction *update);
// Whether many threads can make it to one address without failing and trying again.
bool update_bears_contention(const struct ptx_instruction *update);
// Replaces it with PTX, for sm_60.
void update_write_out(struct ptx_body *body, struct ptx_instruction *update);

// For a function that stays on gcc's runtime: turns each compare-and-swap loop for which the GPU
// has an instruction into that instruction. False if there is none.
bool updates_shorten_loops(struct ptx_body *body);

// Questions about the paths through a body.
#pragma once

#include "ptx/body.h"

// A walk visits each instruction that is added to it once. A body has one walk at a time, and all
// the other functions here start their own.
void walk_begin(struct ptx_body *body, struct ptx_instruction *start);
void walk_add(struct ptx_body *body, struct ptx_instruction *instruction);
// Adds none after an instruction with `ends_walks`.
void walk_add_successors(struct ptx_body *body, const struct ptx_instruction *instruction);
struct ptx_instruction *walk_next(struct ptx_body *body);
// Walks on to the end.
void walk_finish(struct ptx_body *body);
static inline bool walk_has_seen(const struct ptx_body *body,
                                 const struct ptx_instruction *instruction) {
  return instruction->walk == body->walk;
}

// These two go no further than an instruction with `ends_walks`.
bool flow_is_in_loop(struct ptx_body *body, struct ptx_instruction *instruction);
bool flow_reaches_loop(struct ptx_body *body, struct ptx_instruction *start);

// The instructions that may have been the last to write the register before `use`. Returns 0 if
// they are more than `most`, if one has a guard, or if on some path there is none.
size_t flow_definitions(struct ptx_body *body, struct ptx_instruction *use,
                        const struct ptx_register *reg, struct ptx_instruction **found,
                        size_t most);
// The only one, or NULL.
struct ptx_instruction *flow_definition(struct ptx_body *body, struct ptx_instruction *use,
                                        const struct ptx_register *reg);
// The same, looking through copies. NULL for an operand that is no register.
struct ptx_instruction *flow_origin(struct ptx_body *body, struct ptx_instruction *use,
                                    const struct ptx_operand *operand);
// The operand, or the constant or symbol that it was moved from.
struct ptx_operand flow_value(struct ptx_body *body, struct ptx_instruction *use,
                              const struct ptx_operand *operand);
bool flow_is_number(struct ptx_body *body, struct ptx_instruction *use,
                    const struct ptx_operand *operand, int64_t number);

// Removes what cannot be reached, labels that nothing names, and computations and loads whose
// results are never used. Sets `is_used` in each register.
void flow_remove_dead_code(struct ptx_body *body);

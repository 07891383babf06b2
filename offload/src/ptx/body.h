// A function's body as a list of instructions that passes can change.
//
// It is simpler than PTX. Registers have one scope. A vector is two registers. A call, with the
// moves to and from its parameters, is one instruction. No instruction has more than one result:
// the halves of a 64-bit value are taken by `low.b64` and `high.b64`, and joined by `pack.b64`.
#pragma once

#include "ptx/program.h"

#include <stdint.h>

struct ptx_register {
  const char *name;          // unique in the body
  const char *original_name; // gcc gives fixed names to those of its prologues
  const char *type;          // "u32"
  size_t number;             // below the body's register_count
  struct ptx_register *next;
  bool is_used;    // see flow.h
  bool is_derived; // for a pass's own use
};

// `reg`, or else `text`, or else `number` alone. In an address or after a symbol, `number` is
// added.
struct ptx_operand {
  struct ptx_register *reg;
  const char *text; // a symbol, a special register or a floating-point constant
  int64_t number;
  bool is_address;
  const char *parameter_type; // in a call
};

enum ptx_kind {
  PTX_LABEL,
  PTX_COMPUTE,  // its result depends only on its operands, and it has no other effect
  PTX_LOAD,     // address
  PTX_STORE,    // address, value
  PTX_ATOMIC,   // address, values
  PTX_UPDATE,   // address, value. An atomic with no result, such as update.add.f64: see updates.h
  PTX_BRANCH,   //
  PTX_CALL,     // function, arguments
  PTX_RETURN,   //
  PTX_TRAP,     //
  PTX_EXCHANGE, // between the lanes of a warp: a shuffle, a vote or the warp's barrier
  PTX_MARK,     // a place that passes know by its opcode, and remove in the end
  PTX_OTHER,    // a fence or the block's barrier
};

enum { PTX_MOST_OPERANDS = 5 };

struct ptx_instruction {
  struct ptx_instruction *previous, *next;
  enum ptx_kind kind;
  const char *opcode; // with its suffixes. A label's is its name, and a call's is its result's type
  struct ptx_register *guard, *result;
  bool is_guard_negated;
  bool is_removed; // it then keeps `next`, so a loop can go on
  size_t count;
  struct ptx_operand *operands;              // room for PTX_MOST_OPERANDS at least
  struct ptx_instruction *target;            // of a branch
  struct ptx_instruction *jumps, *next_jump; // a label's branches, with those that were removed

  // For flow.h.
  bool ends_walks;
  unsigned walk, ways_in;
  struct ptx_instruction *next_in_walk;
};

struct ptx_body {
  struct ptx_program *program;
  struct arena *arena;
  struct ptx_module *module;
  struct ptx_instruction *first, *last; // labels that are never removed
  struct ptx_register *registers;
  size_t register_count, label_count;
  const char *arrays; // declarations of local memory
  bool is_spoilt;     // an insertion has failed
  unsigned walk;
  struct ptx_instruction *to_walk;
};

#define FOR_EACH_INSTRUCTION(at, body)                                                             \
  for (struct ptx_instruction *at = (body)->first; at; at = at->next)
#define FOR_EACH_OPERAND(operand, instruction)                                                     \
  for (struct ptx_operand *operand = (instruction)->operands;                                      \
       operand < (instruction)->operands + (instruction)->count; operand++)

struct ptx_body *ptx_body_create(struct ptx_program *program, struct ptx_module *module);
// NULL if the body has anything that this form cannot hold, such as an indirect call, or if
// `definition` is NULL.
struct ptx_body *ptx_body_read(struct ptx_program *program, const struct ptx_statement *definition);
// The body's text, with its braces. NULL if it is spoilt.
const char *ptx_body_write(const struct ptx_body *body);

// Moves the other body's instructions before `place`. Its `ret` goes to `place`. The other
// body is of no use afterwards.
void ptx_body_splice(struct ptx_body *body, struct ptx_instruction *place, struct ptx_body *other);

struct ptx_register *ptx_new_register(struct ptx_body *body, const char *type);
// Inserts before `place`, unless that is NULL, with room for that many operands.
struct ptx_instruction *ptx_new_instruction(struct ptx_body *body, struct ptx_instruction *place,
                                            enum ptx_kind kind, const char *opcode, size_t count);
void ptx_link_before(struct ptx_instruction *place, struct ptx_instruction *instruction);
struct ptx_instruction *ptx_new_label(struct ptx_body *body, struct ptx_instruction *place);
void ptx_set_target(struct ptx_instruction *branch, struct ptx_instruction *label);
struct ptx_instruction *ptx_new_branch(struct ptx_body *body, struct ptx_instruction *place,
                                       struct ptx_instruction *label);
void ptx_remove(struct ptx_instruction *instruction);
// Turns an instruction with a result into a move. It keeps its guard.
void ptx_make_move(struct ptx_body *body, struct ptx_instruction *instruction,
                   struct ptx_operand source);

// Inserts our own PTX before `place`, and returns its last instruction. It may declare registers
// and labels for itself, and name the body's registers by their `name`.
__attribute__((format(printf, 3, 4))) struct ptx_instruction *
ptx_insert(struct ptx_body *body, struct ptx_instruction *place, const char *format, ...);
// The operand in PTX's syntax.
const char *ptx_operand_text(const struct ptx_body *body, const struct ptx_operand *operand);

// Whether the opcode is this one, or this one with further suffixes.
bool ptx_does(const struct ptx_instruction *instruction, const char *opcode);
bool ptx_calls(const struct ptx_instruction *instruction, const char *function);
bool ptx_reads(const struct ptx_instruction *instruction, const struct ptx_register *reg);
// The last suffix, such as "u32".
const char *ptx_type_of(const struct ptx_instruction *instruction);
// 0 for a predicate.
int ptx_bits(const char *type);

static inline bool ptx_is_named(const struct ptx_register *reg, const char *original_name) {
  return reg && strcmp(reg->original_name, original_name) == 0;
}

static inline bool ptx_is_text(const struct ptx_operand *operand, const char *text) {
  return operand->text && strcmp(operand->text, text) == 0;
}

static inline bool ptx_is_number(const struct ptx_operand *operand) {
  return !operand->reg && !operand->text;
}

static inline bool ptx_is_derived(const struct ptx_operand *operand) {
  return operand->reg && operand->reg->is_derived;
}

// An unguarded copy from one register to another of its size.
static inline bool ptx_is_copy(const struct ptx_instruction *instruction) {
  return instruction && ptx_does(instruction, "mov") && !instruction->guard &&
         instruction->operands[0].reg;
}

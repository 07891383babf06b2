// A function's integer arithmetic and its accesses to global memory, decoded once for the passes
// that follow addresses back to their sources.
#pragma once

#include "link/ptx.h"

// A register, a special register or a symbol. Registers of one name in different blocks are one
// variable with several writers.
struct variable {
  struct ptx_token name;
  size_t number;               // below `variable_count`
  LIST(struct step *) writers; // none for a special register or a symbol
};

struct operand {
  struct variable *variable; // NULL for a constant
  int64_t constant;
};

enum operation {
  OPERATION_OTHER,
  OPERATION_PARAMETER, // a load of one
  OPERATION_LOAD,      // from global memory, at the sum of the operands
  OPERATION_COPY,      // also between sizes and address spaces
  OPERATION_ADD,
  OPERATION_SUBTRACT,
  OPERATION_MULTIPLY,  // the first two operands, plus the third
  OPERATION_HIGH_HALF, // of a product
  OPERATION_DIVIDE,
  OPERATION_REMAINDER,
  OPERATION_SHIFT_LEFT,
  OPERATION_SHIFT_RIGHT,
  OPERATION_AND,
  OPERATION_OR,
  OPERATION_XOR,
  OPERATION_LESSER,
  OPERATION_GREATER,
  OPERATION_EITHER, // of the first two operands, by the third
};

enum { MOST_INPUTS = 3 };

// One result of a statement. Inputs that it lacks are the constant 0.
struct step {
  const struct statement *statement;
  enum operation operation;
  struct variable *result;
  struct operand inputs[MOST_INPUTS];
  unsigned bits; // of the inputs
  bool is_signed;
};

// A plain load or store, in global or generic memory.
struct access {
  const struct statement *statement;
  struct ptx_token address; // with its brackets
  struct variable *base;
  int64_t offset;
  unsigned bytes;
  bool is_store;
};

struct arithmetic {
  const struct function *function;
  LIST(struct step *) steps;    // in the order of the text
  LIST(struct access) accesses; // likewise
  size_t variable_count;
  void *by_name; // a tsearch tree of the variables
};

struct arithmetic *arithmetic_read(const struct function *function);
struct variable *arithmetic_variable(struct arithmetic *arithmetic, struct ptx_token name);

// NULL unless the variable has one writer, and that has no guard.
static inline const struct step *variable_definition(const struct variable *variable) {
  const struct step *step =
      variable && variable->writers.count == 1 ? *variable->writers.items : NULL;
  return step && !step->statement->guard.length ? step : NULL;
}

// A function needs its own frame, and the most that any function needs which it names. It names one
// by calling it, or by handing it to GOMP_parallel. The need is unknown after recursion, alloca, a
// call through a pointer, or a routine of libgomp's that may run tasks of others.
#include "ptx/soft_stack.h"

#include "base/basics.h"

enum {
  // gomp_nvptx_main keeps a record of under 200 bytes for each of at most 32 threads.
  ENTRY_BYTES = 8 * KIB,
  // For the frames of one of the routines below, which take a few hundred bytes.
  ROUTINE_BYTES = 2 * KIB,
  LARGEST_FRAME = 64 * MIB,
  DEEPEST_CALLS = 64,
};

// These are not examined, since they call through pointers: the region that they are handed, and
// tasks, of which there are none unless the kernel also calls a routine that is not listed.
static bool is_shallow_routine(const char *name) {
  static const char *const prefixes[] = {"GOMP_parallel", "GOMP_teams4",   "GOMP_barrier",
                                         "GOMP_loop_",    "GOMP_single_",  "GOMP_sections",
                                         "GOMP_atomic_",  "GOMP_critical_"};
  for (size_t index = 0; index < sizeof prefixes / sizeof *prefixes; index++)
    if (ptx_starts(name, prefixes[index]))
      return true;
  return false;
}

static int64_t bytes_subtracted(const struct ptx_instruction *instruction, const char *from,
                                const char *result) {
  const struct ptx_operand *operands = instruction->operands;
  bool matches = ptx_does(instruction, "sub.u64") && ptx_is_named(instruction->result, result) &&
                 ptx_is_named(operands[0].reg, from) && ptx_is_number(&operands[1]);
  return matches && (uint64_t)operands[1].number <= LARGEST_FRAME ? operands[1].number : -1;
}

int64_t soft_stack_frame_bytes(const struct ptx_instruction *instruction) {
  return bytes_subtracted(instruction, "%sspprev", "%frame");
}

bool soft_stack_is_saved_by(const struct ptx_instruction *store) {
  const struct ptx_instruction *next = store->next;
  return store->kind == PTX_STORE && ptx_is_named(store->operands[1].reg, "%stack") &&
         ptx_does(next, "sub.u64") && ptx_is_named(next->result, "%stack") &&
         next->operands[0].reg == store->operands[0].reg && store->operands[0].number < 0;
}

static bool switches_stacks(const struct ptx_instruction *instruction) {
  return instruction->kind == PTX_LOAD || soft_stack_is_saved_by(instruction->previous);
}

// Negative if it is not known.
static int64_t bytes_taken(const struct ptx_instruction *instruction) {
  if (ptx_is_named(instruction->result, "%frame"))
    return soft_stack_frame_bytes(instruction);
  if (!ptx_is_named(instruction->result, "%stack") || switches_stacks(instruction))
    return 0;
  return bytes_subtracted(instruction, "%frame", "%stack");
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_CALLS deep
static bool measure(struct ptx_program *program, struct ptx_symbol *function, int depth) {
  if (function->stack_finding != UNEXAMINED || depth == DEEPEST_CALLS)
    return function->stack_finding == ACCEPTED;
  function->stack_finding = REFUSED; // which also answers a recursive call
  const struct ptx_body *body = ptx_body_read(program, ptx_function_definition(function));
  if (!body)
    return false;
  size_t own = ROUTINE_BYTES;
  size_t deepest = 0;
  FOR_EACH_INSTRUCTION(at, body) {
    if (bytes_taken(at) < 0)
      return false;
    own += bytes_taken(at);
    FOR_EACH_OPERAND(operand, at) {
      struct ptx_symbol *named =
          operand->text ? ptx_find(program, body->module, ptx_token_of(operand->text)) : NULL;
      if (!named || named->kind != SYMBOL_FUNCTION || is_shallow_routine(operand->text))
        continue;
      if (!measure(program, named, depth + 1))
        return false;
      deepest = larger(deepest, named->stack_bytes);
    }
  }
  function->stack_bytes = own + deepest;
  function->stack_finding = ACCEPTED;
  return true;
}

size_t soft_stack_bytes(struct ptx_program *program, struct ptx_symbol *region) {
  return region && measure(program, region, 0) ? round_up(ENTRY_BYTES + region->stack_bytes, KIB)
                                               : SOFT_STACK_FALLBACK_BYTES;
}

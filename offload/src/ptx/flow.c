#include "ptx/flow.h"

enum { LONGEST_CHAIN_OF_COPIES = 16 };

void walk_add(struct ptx_body *body, struct ptx_instruction *instruction) {
  if (!instruction || walk_has_seen(body, instruction))
    return;
  instruction->walk = body->walk;
  instruction->next_in_walk = body->to_walk;
  body->to_walk = instruction;
}

void walk_begin(struct ptx_body *body, struct ptx_instruction *start) {
  body->walk++;
  body->to_walk = NULL;
  walk_add(body, start);
}

struct ptx_instruction *walk_next(struct ptx_body *body) {
  struct ptx_instruction *next = body->to_walk;
  if (next)
    body->to_walk = next->next_in_walk;
  return next;
}

// The next instruction, if it can follow this one.
static struct ptx_instruction *falls_to(const struct ptx_instruction *instruction) {
  enum ptx_kind kind = instruction->kind;
  bool leaves = kind == PTX_BRANCH || kind == PTX_RETURN || kind == PTX_TRAP;
  return leaves && !instruction->guard ? NULL : instruction->next;
}

void walk_add_successors(struct ptx_body *body, const struct ptx_instruction *instruction) {
  if (instruction->ends_walks)
    return;
  walk_add(body, falls_to(instruction));
  walk_add(body, instruction->target);
}

void walk_finish(struct ptx_body *body) {
  for (struct ptx_instruction *at; (at = walk_next(body));)
    walk_add_successors(body, at);
}

static void walk_add_predecessors(struct ptx_body *body,
                                  const struct ptx_instruction *instruction) {
  if (instruction->previous && falls_to(instruction->previous))
    walk_add(body, instruction->previous);
  for (struct ptx_instruction *jump = instruction->jumps; jump; jump = jump->next_jump)
    if (!jump->is_removed)
      walk_add(body, jump);
}

bool flow_is_in_loop(struct ptx_body *body, struct ptx_instruction *instruction) {
  walk_begin(body, NULL);
  walk_add_successors(body, instruction);
  walk_finish(body);
  return walk_has_seen(body, instruction);
}

static void count_way_in(struct ptx_instruction *instruction) {
  if (instruction)
    instruction->ways_in++;
}

static void close_way_in(struct ptx_body *body, struct ptx_instruction *instruction) {
  if (instruction && !--instruction->ways_in)
    walk_add(body, instruction);
}

// A topological sort of what `start` reaches. It leaves some instructions over only if there is a
// loop.
bool flow_reaches_loop(struct ptx_body *body, struct ptx_instruction *start) {
  FOR_EACH_INSTRUCTION(at, body) { at->ways_in = 0; }
  size_t remaining = 0;
  walk_begin(body, start);
  for (struct ptx_instruction *at; (at = walk_next(body)); remaining++) {
    walk_add_successors(body, at);
    if (!at->ends_walks) {
      count_way_in(falls_to(at));
      count_way_in(at->target);
    }
  }
  walk_begin(body, start->ways_in ? NULL : start);
  for (struct ptx_instruction *at; (at = walk_next(body)); remaining--)
    if (!at->ends_walks) {
      close_way_in(body, falls_to(at));
      close_way_in(body, at->target);
    }
  return remaining != 0;
}

size_t flow_definitions(struct ptx_body *body, struct ptx_instruction *use,
                        const struct ptx_register *reg, struct ptx_instruction **found,
                        size_t most) {
  size_t count = 0;
  walk_begin(body, NULL);
  walk_add_predecessors(body, use);
  for (struct ptx_instruction *at; (at = walk_next(body));) {
    if (at == body->first || (at->result == reg && (count == most || at->guard)))
      return 0;
    if (at->result == reg)
      found[count++] = at;
    else
      walk_add_predecessors(body, at);
  }
  return count;
}

struct ptx_instruction *flow_definition(struct ptx_body *body, struct ptx_instruction *use,
                                        const struct ptx_register *reg) {
  struct ptx_instruction *found;
  return flow_definitions(body, use, reg, &found, 1) ? found : NULL;
}

struct ptx_instruction *flow_origin(struct ptx_body *body, struct ptx_instruction *use,
                                    const struct ptx_operand *operand) {
  for (int copies = 0; operand->reg && copies < LONGEST_CHAIN_OF_COPIES; copies++) {
    use = flow_definition(body, use, operand->reg);
    if (!ptx_is_copy(use))
      return use;
    operand = use->operands;
  }
  return NULL;
}

struct ptx_operand flow_value(struct ptx_body *body, struct ptx_instruction *use,
                              const struct ptx_operand *operand) {
  const struct ptx_instruction *origin = flow_origin(body, use, operand);
  return ptx_does(origin, "mov") ? origin->operands[0] : *operand;
}

bool flow_is_number(struct ptx_body *body, struct ptx_instruction *use,
                    const struct ptx_operand *operand, int64_t number) {
  struct ptx_operand value = flow_value(body, use, operand);
  return ptx_is_number(&value) && value.number == number;
}

static bool is_named_by_branch(const struct ptx_instruction *label) {
  const struct ptx_instruction *jump = label->jumps;
  while (jump && jump->is_removed)
    jump = jump->next_jump;
  return jump != NULL;
}

static void remove_unreachable(struct ptx_body *body) {
  walk_begin(body, body->first);
  for (struct ptx_instruction *at; (at = walk_next(body));) {
    walk_add(body, falls_to(at));
    walk_add(body, at->target);
  }
  for (struct ptx_instruction *at = body->first->next; at != body->last; at = at->next)
    if (!walk_has_seen(body, at) || (at->target == at->next))
      ptx_remove(at);
  for (struct ptx_instruction *at = body->first->next; at != body->last; at = at->next)
    if (at->kind == PTX_LABEL && !is_named_by_branch(at))
      ptx_remove(at);
}

static bool is_needed(const struct ptx_instruction *instruction) {
  bool only_has_result =
      instruction->kind == PTX_COMPUTE ||
      (instruction->kind == PTX_LOAD && !strstr(instruction->opcode, "volatile"));
  return !only_has_result || instruction->result->is_used;
}

static bool mark_used(struct ptx_register *reg) {
  if (!reg || reg->is_used)
    return false;
  return reg->is_used = true;
}

void flow_remove_dead_code(struct ptx_body *body) {
  remove_unreachable(body);
  for (struct ptx_register *reg = body->registers; reg; reg = reg->next)
    reg->is_used = false;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (struct ptx_instruction *at = body->last; at; at = at->previous) {
      if (!is_needed(at))
        continue;
      has_changed |= mark_used(at->guard);
      FOR_EACH_OPERAND(operand, at) { has_changed |= mark_used(operand->reg); }
    }
  }
  FOR_EACH_INSTRUCTION(at, body) {
    if (!is_needed(at))
      ptx_remove(at);
  }
}

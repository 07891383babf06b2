#include "ptx/body.h"

#include "base/basics.h"

#include <assert.h>
#include <stdlib.h>

static void adopt_register(struct ptx_body *body, struct ptx_register *reg) {
  reg->number = body->register_count++;
  reg->name = arena_format(body->arena, "%%_%zu", reg->number);
  reg->next = body->registers;
  body->registers = reg;
}

struct ptx_register *ptx_new_register(struct ptx_body *body, const char *type) {
  struct ptx_register *reg = ARENA_NEW(body->arena, struct ptx_register);
  reg->type = type;
  reg->original_name = "";
  adopt_register(body, reg);
  return reg;
}

void ptx_link_before(struct ptx_instruction *place, struct ptx_instruction *instruction) {
  assert(!place->is_removed);
  instruction->next = place;
  instruction->previous = place->previous;
  if (place->previous)
    place->previous->next = instruction;
  place->previous = instruction;
}

struct ptx_instruction *ptx_new_instruction(struct ptx_body *body, struct ptx_instruction *place,
                                            enum ptx_kind kind, const char *opcode, size_t count) {
  struct ptx_instruction *made = ARENA_NEW(body->arena, struct ptx_instruction);
  made->kind = kind;
  made->opcode = opcode;
  made->count = count;
  made->operands =
      arena_allocate(body->arena, larger(count, PTX_MOST_OPERANDS) * sizeof *made->operands);
  if (place)
    ptx_link_before(place, made);
  return made;
}

static const char *new_label_name(struct ptx_body *body) {
  return arena_format(body->arena, "$L_%zu", body->label_count++);
}

struct ptx_instruction *ptx_new_label(struct ptx_body *body, struct ptx_instruction *place) {
  return ptx_new_instruction(body, place, PTX_LABEL, new_label_name(body), 0);
}

struct ptx_body *ptx_body_create(struct ptx_program *program, struct ptx_module *module) {
  struct ptx_body *body = ARENA_NEW(&program->arena, struct ptx_body);
  *body = (struct ptx_body){program, &program->arena, module, .arrays = ""};
  body->last = ptx_new_label(body, NULL);
  body->first = ptx_new_label(body, body->last);
  return body;
}

void ptx_set_target(struct ptx_instruction *branch, struct ptx_instruction *label) {
  assert(branch->kind == PTX_BRANCH && !branch->target && label->kind == PTX_LABEL);
  branch->target = label;
  branch->next_jump = label->jumps;
  label->jumps = branch;
}

struct ptx_instruction *ptx_new_branch(struct ptx_body *body, struct ptx_instruction *place,
                                       struct ptx_instruction *label) {
  struct ptx_instruction *branch = ptx_new_instruction(body, place, PTX_BRANCH, "bra", 0);
  ptx_set_target(branch, label);
  return branch;
}

void ptx_remove(struct ptx_instruction *instruction) {
  assert(!instruction->is_removed && instruction->previous && instruction->next);
  instruction->previous->next = instruction->next;
  instruction->next->previous = instruction->previous;
  instruction->is_removed = true;
}

void ptx_make_move(struct ptx_body *body, struct ptx_instruction *instruction,
                   struct ptx_operand source) {
  const char *type = instruction->result->type;
  instruction->kind = PTX_COMPUTE;
  instruction->opcode =
      ptx_bits(type) ? arena_format(body->arena, "mov.b%d", ptx_bits(type)) : "mov.pred";
  instruction->count = 1;
  instruction->operands[0] = source;
}

void ptx_body_splice(struct ptx_body *body, struct ptx_instruction *place, struct ptx_body *other) {
  for (struct ptx_register *reg = other->registers, *next; reg; reg = next) {
    next = reg->next;
    adopt_register(body, reg);
  }
  for (struct ptx_instruction *at = other->first, *next; at; at = next) {
    next = at->next;
    at->walk = 0;
    if (at->kind == PTX_LABEL)
      at->opcode = new_label_name(body);
    if (at->kind == PTX_RETURN) {
      at->kind = PTX_BRANCH;
      at->opcode = "bra";
      ptx_set_target(at, other->last);
    }
    ptx_link_before(place, at);
  }
  body->arrays = arena_format(body->arena, "%s%s", body->arrays, other->arrays);
  body->is_spoilt |= other->is_spoilt;
}

bool ptx_does(const struct ptx_instruction *instruction, const char *opcode) {
  return instruction && ptx_starts(instruction->opcode, opcode) &&
         strchr(".", instruction->opcode[strlen(opcode)]);
}

bool ptx_calls(const struct ptx_instruction *instruction, const char *function) {
  return instruction && instruction->kind == PTX_CALL &&
         ptx_is_text(&instruction->operands[0], function);
}

bool ptx_reads(const struct ptx_instruction *instruction, const struct ptx_register *reg) {
  FOR_EACH_OPERAND(operand, instruction) {
    if (operand->reg == reg)
      return true;
  }
  return instruction->guard == reg;
}

const char *ptx_type_of(const struct ptx_instruction *instruction) {
  const char *dot = strrchr(instruction->opcode, '.');
  return dot ? dot + 1 : "";
}

int ptx_bits(const char *type) { return *type ? (int)(strtoul(type + 1, NULL, 10) % 256) : 0; }

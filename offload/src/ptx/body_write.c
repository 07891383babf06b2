// Prints a body as PTX.
#include "ptx/body.h"

#include <inttypes.h>

static void print_operand(struct arena *out, const struct ptx_operand *operand) {
  const char *base = operand->reg ? operand->reg->name : operand->text;
  arena_print(out, "%s%s", operand->is_address ? "[" : "", base ?: "");
  if (!base || operand->number)
    arena_print(out, "%s%" PRId64, base ? "+" : "", operand->number);
  arena_print(out, "%s", operand->is_address ? "]" : "");
}

const char *ptx_operand_text(const struct ptx_body *body, const struct ptx_operand *operand) {
  print_operand(body->arena, operand);
  return arena_finish(body->arena);
}

static void print_operands(struct arena *out, const struct ptx_instruction *instruction) {
  FOR_EACH_OPERAND(operand, instruction) {
    arena_print(out, "%s", operand == instruction->operands ? "" : ",");
    print_operand(out, operand);
  }
}

static void print_call(struct arena *out, const struct ptx_instruction *call) {
  arena_print(out, "{\n");
  for (size_t index = 1; index < call->count; index++) {
    const char *type = call->operands[index].parameter_type;
    arena_print(out, ".param .%s %%argument%zu;\nst.param.%s [%%argument%zu],", type, index, type,
                index);
    print_operand(out, &call->operands[index]);
    arena_print(out, ";\n");
  }
  if (*call->opcode)
    arena_print(out, ".param %s %%result;\n", call->opcode);
  arena_print(out, "call %s%s", *call->opcode ? "(%result)," : "", call->operands[0].text);
  for (size_t index = 1; index < call->count; index++)
    arena_print(out, ",%s%%argument%zu", index == 1 ? "(" : "", index);
  arena_print(out, "%s;\n", call->count > 1 ? ")" : "");
  if (call->result)
    arena_print(out, "ld.param%s %s,[%%result];\n", call->opcode, call->result->name);
  arena_print(out, "}\n");
}

static void print_instruction(struct arena *out, const struct ptx_instruction *instruction) {
  const char *result = instruction->result ? instruction->result->name : NULL;
  if (instruction->guard)
    arena_print(out, "@%s%s ", instruction->is_guard_negated ? "!" : "", instruction->guard->name);
  if (ptx_does(instruction, "low"))
    arena_print(out, "mov.b64 {%s,%%other_half},", result);
  else if (ptx_does(instruction, "high"))
    arena_print(out, "mov.b64 {%%other_half,%s},", result);
  else if (ptx_does(instruction, "pack"))
    arena_print(out, "mov.b64 %s,{", result);
  else
    arena_print(out, "%s %s%s", instruction->opcode, result ?: "",
                result && instruction->count ? "," : "");
  print_operands(out, instruction);
  arena_print(out, "%s%s;\n", instruction->target ? instruction->target->opcode : "",
              ptx_does(instruction, "pack") ? "}" : "");
}

const char *ptx_body_write(const struct ptx_body *body) {
  if (body->is_spoilt)
    return NULL;
  struct arena *out = body->arena;
  arena_print(out, "{\n%s.reg .b32 %%other_half;\n", body->arrays);
  for (const struct ptx_register *reg = body->registers; reg; reg = reg->next)
    arena_print(out, ".reg .%s %s;\n", reg->type, reg->name);
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind == PTX_LABEL)
      arena_print(out, "%s:\n", at->opcode);
    else if (at->kind == PTX_CALL)
      print_call(out, at);
    else
      print_instruction(out, at);
  }
  arena_print(out, "ret;\n}");
  return arena_finish(out);
}

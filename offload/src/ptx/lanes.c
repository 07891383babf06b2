// The prologues are recognised by the names that gcc gives their registers. Only their effects are
// removed here. The rest of them is then dead code, and if it is not, because the function uses it
// in some other way, lanes_check_independence finds a special register or shared memory and
// refuses.
#include "ptx/lanes.h"

#include "base/basics.h"
#include "ptx/flow.h"
#include "ptx/soft_stack.h"

enum { DEEPEST_CALLS = 32 };

// The address of the warp's word in __nvptx_uni, which is 0 outside `simd` and all ones inside.
static const struct ptx_register *find_mask_address(const struct ptx_body *body) {
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "mov") && ptx_is_text(at->operands, "__nvptx_uni"))
      return at->result;
  }
  return NULL;
}

struct lane_guards lanes_find_guards(const struct ptx_body *body) {
  const struct ptx_register *address = find_mask_address(body);
  const struct ptx_register *mask = NULL;
  struct lane_guards guards = {0};
  FOR_EACH_INSTRUCTION(at, body) {
    if (address && ptx_does(at, "ld.shared") && at->operands[0].reg == address)
      mask = at->result;
    else if (mask && ptx_does(at, "setp.eq") && at->operands[0].reg == mask)
      *(at->operands[1].reg ? &guards.acts : &guards.broadcasts) = at->result;
  }
  return guards;
}

static void remove_guards(struct ptx_body *body) {
  const struct ptx_register *address = find_mask_address(body);
  struct lane_guards guards = lanes_find_guards(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->guard && !at->is_guard_negated && at->guard == guards.acts)
      at->guard = NULL;
    else if (at->guard && !at->is_guard_negated && at->guard == guards.broadcasts)
      ptx_remove(at);
  }
  FOR_EACH_INSTRUCTION(at, body) {
    if (!address || !ptx_does(at, "st.shared") || at->operands[0].reg != address)
      continue;
    bool enters = flow_is_number(body, at, &at->operands[1], -1);
    if (enters || flow_is_number(body, at, &at->operands[1], 0)) {
      ptx_new_instruction(body, at, PTX_MARK, enters ? "simd.enter" : "simd.exit", 0);
      ptx_remove(at);
    }
  }
}

static refusal remove_soft_stack(struct ptx_body *body) {
  FOR_EACH_INSTRUCTION(at, body) {
    if (soft_stack_frame_bytes(at) >= 0) {
      at->operands[0] = at->operands[1];
      at->count = 1;
      at->opcode = "frame";
    } else if (at->kind == PTX_STORE &&
               (ptx_is_named(at->operands[0].reg, "%sspslot") || soft_stack_is_saved_by(at))) {
      ptx_remove(at);
    }
  }
  flow_remove_dead_code(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_is_named(at->result, "%stack"))
      return "it has a variable-length array, or calls a function like printf";
    if (ptx_is_named(at->result, "%frame") && !ptx_does(at, "frame"))
      return "it has a variable with a large alignment";
  }
  body->arrays = "";
  return NULL;
}

refusal lanes_read(struct ptx_program *program, const struct ptx_symbol *function,
                   struct ptx_body **body) {
  if (!(*body = ptx_body_read(program, ptx_function_definition(function))))
    return arena_format(&program->arena, "Tomte cannot follow the function %s",
                        function ? function->name.text : "of its region");
  remove_guards(*body);
  return remove_soft_stack(*body);
}

void lanes_walk_simd(struct ptx_body *body) {
  walk_begin(body, NULL);
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "simd.enter"))
      walk_add(body, at);
  }
  for (struct ptx_instruction *at; (at = walk_next(body));)
    if (!ptx_does(at, "simd.exit"))
      walk_add_successors(body, at);
}

static bool is_neutral(const struct ptx_body *body, const struct ptx_instruction *instruction,
                       const char *text, bool has_simd) {
  if ((*text >= '0' && *text <= '9') || (has_simd && strcmp(text, "%laneid") == 0))
    return true;
  if (strstr(instruction->opcode, ".param"))
    return ptx_starts(text, "%in_ar") || strcmp(text, "%value_out") == 0;
  const struct ptx_symbol *symbol = ptx_find(body->program, body->module, ptx_token_of(text));
  return symbol && symbol->kind == SYMBOL_VARIABLE;
}

refusal lanes_check_independence(const struct ptx_body *body, bool has_simd) {
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind == PTX_ATOMIC)
      return "it has an atomic operation that is not a simple update";
    if (at->kind == PTX_OTHER || strstr(at->opcode, ".shared") || strstr(at->opcode, ".volatile") ||
        (!has_simd && (at->kind == PTX_EXCHANGE || ptx_does(at, "simd"))))
      return arena_format(body->arena, "it has the instruction %s", at->opcode);
    FOR_EACH_OPERAND(operand, at) {
      bool is_callee = at->kind == PTX_CALL && operand == at->operands;
      if (operand->text && !is_callee && !is_neutral(body, at, operand->text, has_simd))
        return arena_format(body->arena, "it uses %s", operand->text);
    }
  }
  return NULL;
}

void lanes_declare_frame(struct ptx_body *body, struct ptx_instruction *frame, const char *space) {
  const char *name = arena_format(body->arena, "$frame%zu", body->label_count++);
  body->arrays = arena_format(body->arena, "%s.%s .align 16 .b8 %s[%zu];\n", body->arrays, space,
                              name, larger(frame->operands[0].number, 1));
  frame->opcode = arena_format(body->arena, "cvta.%s.u64", space);
  frame->operands[0] = (struct ptx_operand){.text = name};
}

// Most of libgomp's routines read its own variables, which nothing sets in a rewritten kernel.
static bool is_runtime_routine(const char *name) {
  if (ptx_starts(name, "omp_is_initial_device") || ptx_starts(name, "omp_get_device_num"))
    return false;
  return ptx_starts(name, "omp_") || ptx_starts(name, "GOMP_") || ptx_starts(name, "gomp_");
}

// Each declaration and the definition get a twin, so the copy can be named wherever the function
// can.
static void add_copy(struct ptx_program *program, const struct ptx_symbol *function,
                     const char *body) {
  for (struct ptx_statement *at = function->statements; at; at = at->next_of_symbol) {
    const char *rest = at->name + function->name.length;
    int rest_length = (int)(at->body ? (size_t)(at->body - rest) : strlen(rest));
    ptx_add_after(program, at,
                  arena_format(&program->arena, "%.*s$lane%.*s%s", (int)(rest - at->text), at->text,
                               rest_length, rest, at->body ? body : ""));
  }
}

static refusal copy_callees(struct ptx_body *body, size_t *frame_bytes, int depth);

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_CALLS deep
static refusal copy(struct ptx_program *program, struct ptx_symbol *function, int depth) {
  struct ptx_body *body;
  TRY(lanes_read(program, function, &body));
  TRY(lanes_check_independence(body, false));
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "frame")) {
      function->copy_bytes += at->operands[0].number;
      lanes_declare_frame(body, at, "local");
    }
  }
  TRY(copy_callees(body, &function->copy_bytes, depth + 1));
  add_copy(program, function, ptx_body_write(body));
  return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion)
static refusal copy_callees(struct ptx_body *body, size_t *frame_bytes, int depth) {
  size_t most_bytes = 0;
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind != PTX_CALL)
      continue;
    const char *name = at->operands[0].text;
    struct ptx_symbol *callee = ptx_find(body->program, body->module, ptx_token_of(name));
    if (callee && callee->copy_finding == UNEXAMINED && depth < DEEPEST_CALLS) {
      callee->copy_finding = REFUSED; // which also answers a recursive call
      if (!is_runtime_routine(name) && !copy(body->program, callee, depth))
        callee->copy_finding = ACCEPTED;
    }
    if (!callee || callee->copy_finding != ACCEPTED)
      return arena_format(body->arena, "it calls %s", name);
    at->operands[0].text = arena_format(body->arena, "%s$lane", name);
    most_bytes = larger(most_bytes, callee->copy_bytes);
  }
  *frame_bytes += most_bytes;
  return NULL;
}

refusal lanes_copy_callees(struct ptx_body *body, size_t *frame_bytes) {
  return copy_callees(body, frame_bytes, 0);
}

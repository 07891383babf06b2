#include "ptx/region.h"

#include "base/basics.h"
#include "ptx/flow.h"
#include "ptx/frames.h"
#include "ptx/updates.h"

enum {
  // The driver sets local memory aside for every thread that the GPU can hold: 264 MiB for each KiB
  // on an H100.
  MOST_LOCAL_BYTES = 2 * KIB,
  // Some passes take time that grows with the square of this.
  MOST_INSTRUCTIONS = 20000,
};

static void replace_query(struct ptx_instruction *call) {
  static const char *const queries[] = {"omp_get_num_teams", "omp_get_team_num",
                                        "omp_get_num_threads", "omp_get_thread_num"};
  for (size_t index = 0; index < sizeof queries / sizeof *queries; index++)
    if (ptx_calls(call, queries[index]) && call->result) {
      call->kind = PTX_COMPUTE;
      call->opcode = queries[index];
      call->count = 0;
    }
}

static bool is_well_formed(const struct ptx_instruction *instruction) {
  if (ptx_calls(instruction, "GOMP_parallel"))
    return instruction->count == RUNTIME_CALL_OPERANDS;
  if (ptx_calls(instruction, "GOMP_teams4"))
    return instruction->count == RUNTIME_CALL_OPERANDS && instruction->result;
  return !strstr(instruction->opcode, ".param");
}

refusal region_inline(struct ptx_body *body, struct ptx_instruction *place,
                      const struct ptx_symbol *function, struct ptx_operand argument) {
  struct ptx_body *callee;
  TRY(lanes_read(body->program, function, &callee));
  size_t length = 0;
  FOR_EACH_INSTRUCTION(at, callee) { length++; }
  if (length > MOST_INSTRUCTIONS)
    return "it is very long";
  updates_find(callee);
  struct ptx_instruction *first = callee->first->next;
  if (ptx_does(first, "ld.param.u64") && ptx_is_text(first->operands, "%in_ar0"))
    ptx_make_move(callee, first, argument);
  FOR_EACH_INSTRUCTION(at, callee) {
    if (!is_well_formed(at) || callee->module != body->module)
      return "its functions are not laid out as expected";
    replace_query(at);
  }
  ptx_body_splice(body, place, callee);
  return NULL;
}

refusal region_read(struct ptx_program *program, const struct ptx_statement *entry,
                    const struct ptx_symbol *region, struct ptx_body **body) {
  *body = ptx_body_create(program, entry->module);
  struct ptx_instruction *last = (*body)->last;
  struct ptx_instruction *arguments = ptx_new_instruction(*body, last, PTX_COMPUTE, "arguments", 0);
  arguments->result = ptx_new_register(*body, "u64");
  return region_inline(*body, last, region, (struct ptx_operand){.reg = arguments->result});
}

struct ptx_symbol *region_of_parallel(struct ptx_body *body, struct ptx_instruction *call) {
  const char *name = flow_value(body, call, &call->operands[1]).text;
  return name ? ptx_find(body->program, body->module, ptx_token_of(name)) : NULL;
}

bool region_has_simd(const struct ptx_body *body) {
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "simd"))
      return true;
  }
  return false;
}

refusal region_make_private(struct ptx_body *body, struct needs *needs) {
  bool has_simd = region_has_simd(body);
  size_t local_bytes = 0;
  flow_remove_dead_code(body);
  TRY(lanes_check_independence(body, has_simd));
  TRY(frames_resolve(body, has_simd, &needs->word_count, &local_bytes));
  TRY(updates_find_locked(body));
  TRY(lanes_copy_callees(body, &local_bytes));
  needs->local_bytes += local_bytes;
  return needs->local_bytes > MOST_LOCAL_BYTES ? "its private variables are large" : NULL;
}

// Where the lanes repeat each other's work, each would make the update.
static bool updates_outside_simd(struct ptx_body *body) {
  walk_begin(body, body->first);
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "simd.exit") || at->ends_walks)
      walk_add(body, at->next);
  }
  for (struct ptx_instruction *at; (at = walk_next(body));) {
    if (at->kind == PTX_UPDATE)
      return true;
    if (!ptx_does(at, "simd.enter"))
      walk_add_successors(body, at);
  }
  return false;
}

refusal region_finish(struct ptx_body *body) {
  if (region_has_simd(body) && updates_outside_simd(body))
    return "it has a simd loop, and an atomic operation outside it";
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind == PTX_UPDATE)
      update_write_out(body, at);
    else if (at->kind == PTX_MARK)
      ptx_remove(at);
    else if (ptx_starts(at->opcode, "omp_"))
      return arena_format(body->arena, "it uses %s", at->opcode);
  }
  return NULL;
}

refusal region_install(struct ptx_body *body, struct ptx_statement *entry,
                       const struct needs *needs, const char *hidden_parameter,
                       const char *directives) {
  flow_remove_dead_code(body);
  const char *text = ptx_body_write(body);
  if (!text || entry->symbol->statements->next_of_symbol)
    return "it is not laid out as expected";
  arena_print(body->arena, " (%s", hidden_parameter);
  if (needs->word_count)
    arena_print(body->arena, "%s.param .align 8 .b64 " FRAMES_PARAMETER "[%u]",
                *hidden_parameter ? ", " : "", needs->word_count);
  arena_print(body->arena, ")\n%s\n", directives);
  ptx_replace(body->program, entry, arena_finish(body->arena), text);
  return NULL;
}

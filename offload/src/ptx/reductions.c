// An update that a team makes after its loop, even if it has no iterations, is usually the end of
// a reduction. A GPU thread combines the values of its teams in a register, and a block those of
// its threads. The update is then made once, as the block ends, if some thread had reached it.
//
// The program may have written such an update itself, as an `atomic` construct. So the kernel is
// refused unless all teams update the same address, and none can notice the delay.
//
// The same goes for the threads of a parallel loop, whose results each warp combines.
#include "ptx/reductions.h"

#include "ptx/flow.h"
#include "ptx/region.h"
#include "ptx/translate.h"
#include "ptx/updates.h"

enum { MOST_REDUCTIONS = 32, LONGEST_CHAIN = 16, BLOCK_WARPS = FLAT_BLOCK / WARP_LANES };

static const char *combine_lanes(struct ptx_body *body, const struct ptx_register *reg,
                                 const char *operation) {
  const char *shuffle =
      ptx_bits(reg->type) == 32
          ? "shfl.sync.bfly.b32 %other,%own,%distance,31,0xffffffff;"
          : "mov.b64 {%low,%high},%own; shfl.sync.bfly.b32 %low,%low,%distance,31,0xffffffff;"
            "shfl.sync.bfly.b32 %high,%high,%distance,31,0xffffffff; mov.b64 %other,{%low,%high};";
  return arena_format(body->arena,
                      "{ .reg .b%1$d %%own,%%other; .reg .b32 %%low,%%high; mov.b%1$d %%own,%2$s;"
                      "%3$s %4$s %2$s,%%own,%%other; }",
                      ptx_bits(reg->type), reg->name, shuffle, operation);
}

// A thread's `address` is the variable's, or 0.
static void combine_warp(struct ptx_body *body, const char *operation,
                         const struct ptx_register *result, const struct ptx_register *address) {
  // The lanes of a warp that is one thread all have its result.
  if (!region_has_simd(body))
    ptx_insert(body, body->last,
               ".reg .u32 %%distance; .reg .pred %%p; mov.u32 %%distance,16; $halve: %s %s"
               "shr.u32 %%distance,%%distance,1; setp.ne.u32 %%p,%%distance,0; @%%p bra $halve;",
               combine_lanes(body, result, operation), combine_lanes(body, address, "or.b64"));
}

// Leaves the result in the block's first thread.
static void combine_block(struct ptx_body *body, const char *operation,
                          const struct ptx_register *result, const struct ptx_register *address) {
  ptx_insert(
      body, body->last,
      ".shared .align 8 .b64 $warps%1$zu[%2$d];"
      ".reg .u32 %%thread,%%slot,%%end; .reg .pred %%p; .reg .%3$s %%other; .reg .b64 %%where;"
      "mov.u32 %%thread,%%tid.x; shr.u32 %%end,%%thread,5; mov.u32 %%slot,$warps%1$zu;"
      "mad.lo.u32 %%slot,%%end,16,%%slot; and.b32 %%end,%%thread,31; setp.eq.u32 %%p,%%end,0;"
      "@%%p st.shared.%3$s [%%slot],%4$s; @%%p st.shared.b64 [%%slot+8],%5$s;"
      "bar.sync 0;"
      "setp.ne.u32 %%p,%%thread,0; @%%p bra $done;"
      "add.u32 %%end,%%slot,%7$d;"
      "$next: add.u32 %%slot,%%slot,16;"
      "ld.shared.%3$s %%other,[%%slot]; %6$s %4$s,%4$s,%%other;"
      "ld.shared.b64 %%where,[%%slot+8]; or.b64 %5$s,%5$s,%%where;"
      "setp.lt.u32 %%p,%%slot,%%end; @%%p bra $next; $done:",
      result->number, 2 * BLOCK_WARPS, result->type, result->name, address->name, operation,
      16 * (BLOCK_WARPS - 1));
}

static void postpone(struct ptx_body *body, struct ptx_instruction *update,
                     enum gathering gathering) {
  const char *operation = update_operation(update);
  struct ptx_register *result = ptx_new_register(body, ptx_type_of(update));
  struct ptx_register *address = ptx_new_register(body, "b64");
  ptx_insert(body, body->first->next, "mov.%s %s,%s; mov.b64 %s,0;", result->type, result->name,
             update_identity(update), address->name);
  struct ptx_operand base = {.reg = update->operands[0].reg};
  ptx_insert(body, update, "%1$s %2$s,%2$s,%3$s; mov.b64 %4$s,%5$s;", operation, result->name,
             ptx_operand_text(body, &update->operands[1]), address->name,
             ptx_operand_text(body, &base));
  ptx_remove(update);

  combine_warp(body, operation, result, address);
  if (gathering == GATHER_IN_BLOCK)
    combine_block(body, operation, result, address);
  struct ptx_instruction *label =
      ptx_insert(body, body->last,
                 ".reg .pred %%p; .reg .u32 %%index; mov.u32 %%index,%s; setp.ne.u32 "
                 "%%p,%%index,0; @%%p bra $skip;"
                 "setp.eq.b64 %%p,%s,0; @%%p bra $skip; $skip:",
                 gathering == GATHER_IN_BLOCK ? "%tid.x" : "%laneid", address->name);
  struct ptx_instruction *last = ptx_new_instruction(body, label, PTX_UPDATE, update->opcode, 2);
  last->operands[0] = update->operands[0];
  last->operands[0].reg = address;
  last->operands[1].reg = result;
  update_write_out(body, last);
}

// True only of an address that is reached from an argument or a global variable by adding
// constants and following pointers. `low`, `high` and `pack` take a pointer through a frame.
// NOLINTNEXTLINE(misc-no-recursion): at most LONGEST_CHAIN deep
static bool is_same_for_all(struct ptx_body *body, struct ptx_instruction *use,
                            const struct ptx_operand *operand, const struct ptx_register *argument,
                            int depth) {
  if (!operand->reg)
    return !operand->text || *operand->text != '%';
  if (operand->reg == argument)
    return true;
  struct ptx_instruction *at = flow_definition(body, use, operand->reg);
  if (!at || depth == LONGEST_CHAIN || strstr(at->opcode, ".local"))
    return false;
  bool is_step = at->kind == PTX_LOAD || ptx_does(at, "mov") || ptx_does(at, "cvta") ||
                 ptx_does(at, "low") || ptx_does(at, "high") || ptx_does(at, "pack") ||
                 (ptx_does(at, "add") && ptx_is_number(&at->operands[1]));
  FOR_EACH_OPERAND(source, at) {
    is_step = is_step && is_same_for_all(body, at, source, argument, depth + 1);
  }
  return is_step;
}

// Whether the team may go on to read or overwrite what it has updated. A load that only fetches
// the address of another reduction's variable does not.
static bool is_followed_by_access(struct ptx_body *body, struct ptx_instruction *update) {
  walk_begin(body, update);
  for (struct ptx_instruction *at; (at = walk_next(body));) {
    if ((at->kind == PTX_STORE && !access_is_private(at)) || access_may_read_updates(body, at))
      return true;
    walk_add_successors(body, at);
  }
  return false;
}

static refusal check_postponing(struct ptx_body *body, struct ptx_instruction *update,
                                const struct ptx_register *argument) {
  if (flow_reaches_loop(body, update))
    return "it has an atomic operation before its loop";
  if (!is_same_for_all(body, update, update->operands, argument, 0))
    return "an atomic operation after its loop may have a different address in each thread";
  if (is_followed_by_access(body, update))
    return "it accesses memory after an atomic operation that follows its loop";
  // Only the value of a warp's first lane would count.
  lanes_walk_simd(body);
  return walk_has_seen(body, update) ? "it has a simd loop beside its parallel one" : NULL;
}

// Walks the code that a team or thread runs even if it has no iterations, so that walk_has_seen
// tells it from the loop's. False if that code has a loop of its own.
static bool walk_overhead(struct ptx_body *body, struct ptx_instruction *iterations) {
  iterations->ends_walks = true;
  FOR_EACH_INSTRUCTION(at, body) {
    if ((at == body->first || (at->ends_walks && at != iterations)) &&
        flow_reaches_loop(body, at->next))
      return false;
  }
  walk_begin(body, body->first);
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->ends_walks && at != iterations)
      walk_add(body, at->next);
  }
  walk_finish(body);
  iterations->ends_walks = false;
  return true;
}

refusal reductions_gather(struct ptx_body *body, struct ptx_instruction *iterations,
                          const struct ptx_register *argument, enum gathering gathering) {
  if (!walk_overhead(body, iterations))
    return "it has another loop around or beside its parallel one, as for the reduction of an "
           "array";
  struct ptx_instruction *outside[MOST_REDUCTIONS];
  size_t count = 0;
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind == PTX_CALL && walk_has_seen(body, at))
      return arena_format(body->arena, "it calls %s outside its loop", at->operands[0].text);
    if (at->kind != PTX_UPDATE || !walk_has_seen(body, at))
      continue;
    if (count == MOST_REDUCTIONS)
      return "it has very many reductions";
    outside[count++] = at;
  }
  size_t passed = 0;
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind != PTX_UPDATE)
      continue;
    bool is_outside = passed < count && at == outside[passed];
    passed += is_outside;
    if (is_outside)
      TRY(check_postponing(body, at, argument));
    // One that follows the loop would be made for each iteration, all to one address.
    if (!is_outside && !(update_bears_contention(at) && flow_reaches_loop(body, at)))
      return "its atomic operations would hold each other up";
  }
  for (size_t index = 0; index < count; index++)
    postpone(body, outside[index], gathering);
  return NULL;
}

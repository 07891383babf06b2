// Why the two rewrites are right:
//
// A loop that computes `new = old OP value` and retries until it has swapped `old` for `new` has
// one effect, which is an atomic OP. The loop is accepted only if it holds nothing else, `value` is
// the same in each round, a retry starts from what the swap returned, and nothing after the loop
// reads that, `old` or `new`.
//
// The lock guards reductions of several variables, and `atomic` on types with no instruction. If
// each store under it writes back `old OP value`, and nothing else reads memory that others can
// write, then no thread can see whether the stores happen together.
#include "ptx/updates.h"

#include "ptx/flow.h"

// In instructions: on each side of the swap, and all the way round the loop.
enum { LONGEST_LOOP = 32, LONGEST_ROUND = 3 * LONGEST_LOOP };

static const struct operation {
  const char *opcode, *identity;
  bool is_instruction; // `red` has it, with the same result
} operations[] = {
    {"add.u32", "0", true},
    {"add.u64", "0", true},
    {"add.f32", "0f80000000", false}, // -0
    {"add.f64", "0d8000000000000000", true},
    {"mul.lo.u32", "1", false},
    {"mul.lo.u64", "1", false},
    {"mul.f32", "0f3F800000", false},
    {"mul.f64", "0d3FF0000000000000", false},
    {"min.u32", "-1", true},
    {"min.u64", "-1", true},
    {"min.s32", "0x7FFFFFFF", true},
    {"min.s64", "0x7FFFFFFFFFFFFFFF", true},
    {"min.f32", "0f7FFFFFFF", false}, // min and max pass over a NaN
    {"min.f64", "0d7FFFFFFFFFFFFFFF", false},
    {"max.u32", "0", true},
    {"max.u64", "0", true},
    {"max.s32", "0x80000000", true},
    {"max.s64", "0x8000000000000000", true},
    {"max.f32", "0f7FFFFFFF", false},
    {"max.f64", "0d7FFFFFFFFFFFFFFF", false},
    {"and.b32", "-1", true},
    {"and.b64", "-1", true},
    {"or.b32", "0", true},
    {"or.b64", "0", true},
    {"xor.b32", "0", true},
    {"xor.b64", "0", true},
};

static const struct operation *find_operation(const char *opcode) {
  for (size_t index = 0; index < sizeof operations / sizeof *operations; index++)
    if (strcmp(opcode, operations[index].opcode) == 0)
      return &operations[index];
  return NULL;
}

const char *update_identity(const struct ptx_instruction *update) {
  return find_operation(update_operation(update))->identity;
}

// A minimum or maximum soon stops changing, and then needs no swap.
bool update_bears_contention(const struct ptx_instruction *update) {
  return !ptx_does(update, "update.mul");
}

// ---- Straight-line code ------------------------------------------------------------------------

// Code that is entered only at `head`. Instructions that broadcast an atomic's result do not count.
struct stretch {
  struct ptx_instruction *head;
  struct lane_guards guards;
};

// A value is the result of an instruction in the stretch, or else what `reg` held at the head.
struct source {
  struct ptx_instruction *instruction;
  const struct ptx_register *reg;
};

static bool is_broadcast(const struct stretch *stretch, const struct ptx_instruction *instruction) {
  return instruction->guard && instruction->guard == stretch->guards.broadcasts;
}

static struct source source_of(const struct stretch *stretch, const struct ptx_instruction *use,
                               const struct ptx_register *reg) {
  for (struct ptx_instruction *at = use->previous; reg && at != stretch->head; at = at->previous) {
    if (at->result != reg || is_broadcast(stretch, at))
      continue;
    if (!ptx_is_copy(at))
      return (struct source){at, NULL};
    reg = at->operands[0].reg;
  }
  return (struct source){NULL, reg};
}

static bool is_same(struct source a, struct source b) {
  return a.instruction == b.instruction && a.reg == b.reg;
}

// What `step` adds to, or otherwise combines with, the operand `old`. A difference is the sum with
// a negated value, and a fused multiply-add the sum with a product.
static const char *operation_of(struct ptx_body *body, const struct ptx_instruction *step,
                                size_t old) {
  const char *type = ptx_type_of(step);
  bool is_sum = (ptx_does(step, "sub") && old == 0 && strlen(step->opcode) == strlen("sub.f64")) ||
                ((ptx_does(step, "fma.rn") || ptx_does(step, "mad.lo")) && old == 2 &&
                 strlen(step->opcode) == strlen("fma.rn.f64"));
  const struct operation *found =
      find_operation(is_sum ? arena_format(body->arena, "add.%s", type) : step->opcode);
  return found && !step->guard && (is_sum || step->count == 2) ? found->opcode : NULL;
}

// Computes the value just before `step`, where its operands are sure to be intact.
static struct ptx_operand value_of(struct ptx_body *body, struct ptx_instruction *step,
                                   size_t old) {
  const char *type = ptx_type_of(step);
  bool is_float = *type == 'f';
  const char *opcode = step->count == 3        ? is_float ? "mul.rn.f" : "mul.lo.u"
                       : ptx_does(step, "sub") ? is_float ? "neg.f" : "neg.s"
                       : is_float              ? "mov.f"
                                               : "mov.b";
  struct ptx_instruction *value =
      ptx_new_instruction(body, step, PTX_COMPUTE,
                          arena_format(body->arena, "%s%s", opcode, type + 1), step->count - 1);
  value->result = ptx_new_register(body, type);
  memcpy(value->operands, step->operands + !old, value->count * sizeof *value->operands);
  return (struct ptx_operand){.reg = value->result};
}

// Whether the address is generic, or is a global variable's name. Only for the latter does gcc name
// the state space.
static bool has_plain_address(const struct ptx_instruction *access) {
  const char *space = strchrnul(access->opcode, '.');
  return access->operands[0].text ? ptx_starts(space, ".global.")
                                  : !strstr(space, ".global") && !strstr(space, ".shared") &&
                                        !strstr(space, ".local") && !strstr(space, ".param");
}

static void become_update(struct ptx_body *body, struct ptx_instruction *access,
                          const char *operation, struct ptx_operand value) {
  struct ptx_operand *address = &access->operands[0];
  if (address->text) {
    address->reg = ptx_new_register(body, "u64");
    ptx_insert(body, access, "cvta.global.u64 %s,%s;", address->reg->name, address->text);
    address->text = NULL;
  }
  access->kind = PTX_UPDATE;
  access->opcode = arena_format(body->arena, "update.%s", operation);
  access->result = NULL;
  access->count = 2;
  access->operands[1] = value;
}

// ---- Compare-and-swap loops --------------------------------------------------------------------

struct swap_loop {
  struct stretch stretch; // from the label to the branch
  struct ptx_instruction *step, *swap, *branch;
  struct ptx_instruction *on_success, *on_failure;
  const struct ptx_register *old; // at the head
  size_t old_index;               // among the operands of `step`
  const char *operation;
};

static bool is_constant_move(const struct ptx_instruction *instruction) {
  return ptx_does(instruction, "mov") && !instruction->guard && !instruction->operands[0].reg;
}

static bool find_stretch(struct swap_loop *loop) {
  struct ptx_instruction *head = loop->swap;
  struct ptx_instruction *branch = loop->swap;
  for (int length = 0; head->kind != PTX_LABEL && length < LONGEST_LOOP; length++)
    head = head->previous;
  for (int length = 0; branch->next && !branch->target && length < LONGEST_LOOP; length++)
    branch = branch->next;
  loop->stretch.head = head;
  loop->branch = branch;
  return head->kind == PTX_LABEL && branch->target && branch->guard;
}

static bool find_step(struct ptx_body *body, struct swap_loop *loop) {
  const struct ptx_instruction *swap = loop->swap;
  struct source old = source_of(&loop->stretch, swap, swap->operands[1].reg);
  struct ptx_instruction *step = source_of(&loop->stretch, swap, swap->operands[2].reg).instruction;
  if (!old.reg || !step || ptx_bits(ptx_type_of(step)) != ptx_bits(ptx_type_of(swap)))
    return false;
  size_t uses = 0;
  for (size_t index = 0; index < step->count; index++)
    if (is_same(source_of(&loop->stretch, step, step->operands[index].reg), old)) {
      loop->old_index = index;
      uses++;
    }
  loop->old = old.reg;
  loop->step = step;
  return uses == 1 && (loop->operation = operation_of(body, step, loop->old_index));
}

// Also checks that the stretch holds nothing else.
static bool find_exits(struct swap_loop *loop) {
  const struct stretch *stretch = &loop->stretch;
  struct ptx_instruction *branch = loop->branch;
  const struct ptx_instruction *test = source_of(stretch, branch, branch->guard).instruction;
  if ((!ptx_does(test, "setp.eq") && !ptx_does(test, "setp.ne")) || test->count != 2 ||
      test->guard || *ptx_type_of(test) == 'f')
    return false;
  struct source left = source_of(stretch, test, test->operands[0].reg);
  struct source right = source_of(stretch, test, test->operands[1].reg);
  if (!(left.reg == loop->old && right.instruction == loop->swap) &&
      !(right.reg == loop->old && left.instruction == loop->swap))
    return false;
  bool jumps_on_success = ptx_does(test, "setp.eq") != branch->is_guard_negated;
  loop->on_success = jumps_on_success ? branch->target : branch->next;
  loop->on_failure = jumps_on_success ? branch->next : branch->target;
  for (const struct ptx_instruction *at = stretch->head->next; at != branch; at = at->next)
    if (at != loop->step && at != loop->swap && at != test && !ptx_is_copy(at) &&
        !is_constant_move(at) && !is_broadcast(stretch, at))
      return false;
  return true;
}

static bool is_input(const struct swap_loop *loop, const struct ptx_register *reg) {
  FOR_EACH_OPERAND(operand, loop->step) {
    if (reg != loop->old && source_of(&loop->stretch, loop->step, operand->reg).reg == reg)
      return true;
  }
  return source_of(&loop->stretch, loop->swap, loop->swap->operands[0].reg).reg == reg;
}

// Whether code after the loop may read the register. Running the loop again does not count, since
// `old` is then only its first guess.
static bool is_read_afterwards(struct ptx_body *body, const struct swap_loop *loop,
                               const struct ptx_register *reg) {
  walk_begin(body, loop->on_success);
  for (struct ptx_instruction *at; (at = walk_next(body));) {
    if (ptx_reads(at, reg))
      return true;
    bool overwrites = at->result == reg && (!at->guard || at->guard == loop->stretch.guards.acts);
    if (!overwrites && at != loop->stretch.head)
      walk_add_successors(body, at);
  }
  return false;
}

// Whether a round, given as its instructions in order, leaves the swap's result in `old`. A loop
// that retries with any other value waits for the variable to have that value.
static bool retries_with_result(const struct swap_loop *loop,
                                const struct ptx_instruction *const *round, size_t length) {
  const struct ptx_register *reg = loop->old;
  while (length--) {
    const struct ptx_instruction *at = round[length];
    if (at->result != reg || is_broadcast(&loop->stretch, at))
      continue;
    if (!ptx_is_copy(at))
      return at == loop->swap;
    reg = at->operands[0].reg;
  }
  return false;
}

// Goes once around the loop.
static bool only_updates(struct ptx_body *body, const struct swap_loop *loop) {
  const struct ptx_instruction *round[LONGEST_ROUND];
  size_t length = 0;
  bool has_failed = false;
  for (const struct ptx_instruction *at = loop->stretch.head->next; at != loop->stretch.head;) {
    if (!at || length == LONGEST_ROUND ||
        (has_failed && (at->guard || !(ptx_is_copy(at) || at->target || at->kind == PTX_LABEL))))
      return false;
    bool is_harmless = is_broadcast(&loop->stretch, at) || is_constant_move(at);
    if (at->result && (is_input(loop, at->result) ||
                       (!is_harmless && is_read_afterwards(body, loop, at->result))))
      return false;
    round[length++] = at;
    has_failed |= at == loop->branch;
    at = at == loop->branch ? loop->on_failure : at->target ?: at->next;
  }
  return retries_with_result(loop, round, length) && !is_read_afterwards(body, loop, loop->old);
}

static bool find_loop(struct ptx_body *body, struct swap_loop *loop) {
  const struct ptx_instruction *swap = loop->swap;
  return swap->kind == PTX_ATOMIC && strstr(swap->opcode, ".cas.") && swap->count == 3 &&
         swap->guard == loop->stretch.guards.acts && has_plain_address(swap) &&
         find_stretch(loop) && find_step(body, loop) && find_exits(loop) &&
         only_updates(body, loop);
}

static void replace_loop(struct ptx_body *body, const struct swap_loop *loop) {
  become_update(body, loop->swap, loop->operation, value_of(body, loop->step, loop->old_index));
  for (struct ptx_instruction *at = loop->swap; at != loop->branch; at = at->next)
    if (is_broadcast(&loop->stretch, at))
      ptx_remove(at);
  if (loop->on_success == loop->branch->target)
    ptx_new_branch(body, loop->branch, loop->on_success);
  ptx_remove(loop->branch);
}

void updates_find(struct ptx_body *body) {
  FOR_EACH_INSTRUCTION(at, body) {
    struct swap_loop loop = {.swap = at};
    if (find_loop(body, &loop))
      replace_loop(body, &loop);
  }
  flow_remove_dead_code(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind != PTX_ATOMIC || (at->result && at->result->is_used) || at->count != 2 ||
        at->guard || !has_plain_address(at))
      continue;
    const char *suffixes =
        strchrnul(at->opcode, '.') + (at->operands[0].text ? strlen(".global") : 0);
    const struct operation *operation = *suffixes ? find_operation(suffixes + 1) : NULL;
    if (operation)
      become_update(body, at, operation->opcode, at->operands[1]);
  }
}

bool updates_shorten_loops(struct ptx_body *body) {
  struct lane_guards guards = lanes_find_guards(body);
  bool has_changed = false;
  FOR_EACH_INSTRUCTION(at, body) {
    struct swap_loop loop = {.stretch.guards = guards, .swap = at};
    if (!guards.broadcasts || !find_loop(body, &loop) ||
        !find_operation(loop.operation)->is_instruction)
      continue;
    replace_loop(body, &loop);
    // The other lanes may go on to read what this one has written.
    ptx_insert(body, at->next, "@%s bar.warp.sync 0xffffffff;", guards.broadcasts->name);
    update_write_out(body, at);
    has_changed = true;
  }
  flow_remove_dead_code(body);
  return has_changed;
}

// ---- The lock ----------------------------------------------------------------------------------

bool access_is_private(const struct ptx_instruction *access) {
  return strstr(access->opcode, ".local") || strstr(access->opcode, ".param");
}

static bool loads_what_is_stored(const struct stretch *stretch, const struct ptx_instruction *load,
                                 const struct ptx_instruction *store) {
  if (!load || load->kind != PTX_LOAD || !has_plain_address(load) ||
      ptx_bits(ptx_type_of(load)) != ptx_bits(ptx_type_of(store)))
    return false;
  const struct ptx_operand *from = load->operands;
  const struct ptx_operand *to = store->operands;
  return from->number == to->number && (to->text ? ptx_is_text(from, to->text)
                                                 : is_same(source_of(stretch, load, from->reg),
                                                           source_of(stretch, store, to->reg)));
}

static bool replace_store(struct ptx_body *body, const struct stretch *stretch,
                          struct ptx_instruction *store) {
  struct ptx_instruction *step = source_of(stretch, store, store->operands[1].reg).instruction;
  if (!step || !has_plain_address(store) ||
      ptx_bits(ptx_type_of(step)) != ptx_bits(ptx_type_of(store)))
    return false;
  for (size_t old = 0; old < step->count; old++) {
    const char *operation = operation_of(body, step, old);
    if (operation &&
        loads_what_is_stored(stretch, source_of(stretch, step, step->operands[old].reg).instruction,
                             store)) {
      become_update(body, store, operation, value_of(body, step, old));
      return true;
    }
  }
  return false;
}

bool access_may_read_updates(const struct ptx_body *body, const struct ptx_instruction *load) {
  if (load->kind != PTX_LOAD || access_is_private(load))
    return false;
  FOR_EACH_INSTRUCTION(at, body) {
    FOR_EACH_OPERAND(operand, at) {
      if (operand->reg == load->result && !operand->is_address)
        return true;
    }
  }
  return false;
}

static bool replace_locked(struct ptx_body *body, struct ptx_instruction *start) {
  struct stretch stretch = {.head = start};
  struct ptx_instruction *end = start->next;
  for (; !ptx_calls(end, "GOMP_atomic_end"); end = end->next) {
    bool is_simple = end->kind == PTX_COMPUTE || end->kind == PTX_LOAD || end->kind == PTX_STORE;
    if (!is_simple || end->guard ||
        (end->kind == PTX_STORE && !access_is_private(end) && !replace_store(body, &stretch, end)))
      return false;
  }
  flow_remove_dead_code(body);
  for (const struct ptx_instruction *at = start; at != end; at = at->next)
    if (access_may_read_updates(body, at))
      return false;
  ptx_remove(start);
  ptx_remove(end);
  return true;
}

refusal updates_find_locked(struct ptx_body *body) {
  flow_remove_dead_code(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (!at->is_removed && ptx_calls(at, "GOMP_atomic_start") && !replace_locked(body, at))
      return "it has a reduction or an atomic operation that needs a lock";
  }
  return NULL;
}

// ---- Back to PTX -------------------------------------------------------------------------------

void update_write_out(struct ptx_body *body, struct ptx_instruction *update) {
  const char *operation = update_operation(update);
  if (find_operation(operation)->is_instruction) {
    update->kind = PTX_ATOMIC;
    update->opcode = arena_format(body->arena, "red.%s", operation);
    return;
  }
  const char *address = ptx_operand_text(body, &update->operands[0]);
  const char *value = ptx_operand_text(body, &update->operands[1]);
  // red.add.f32 takes subnormal numbers for zero. Beside a value of at least 2^-100 a subnormal is
  // lost in rounding anyway, and the sum cannot be one.
  const char *shortcut = strcmp(operation, "add.f32") != 0
                             ? ""
                             : arena_format(body->arena,
                                            "abs.f32 %%new,%s; setp.ge.f32 %%p,%%new,0f0D800000;"
                                            "@%%p red.add.f32 %s,%s; @%%p bra $done;",
                                            value, address, value);
  ptx_insert(body, update,
             ".reg .b%1$d %%old,%%new,%%seen; .reg .pred %%p; %5$s"
             "ld.volatile.b%1$d %%old,%2$s;"
             "$again: %3$s %%new,%%old,%4$s; setp.eq.b%1$d %%p,%%new,%%old; @%%p bra $done;"
             "atom.cas.b%1$d %%seen,%2$s,%%old,%%new; setp.ne.b%1$d %%p,%%seen,%%old;"
             "mov.b%1$d %%old,%%seen; @%%p bra $again; $done:",
             ptx_bits(ptx_type_of(update)), address, operation, value, shortcut);
  ptx_remove(update);
}

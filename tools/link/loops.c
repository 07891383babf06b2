#include "link/loops.h"

#include "link/flow.h"

// LLVM guards a 64-bit division with a 32-bit one for small numbers. Behind that branch, ptxas does
// not take the divisor's part of the work out of the loop. This finds the statement that gives such
// a divisor its value, if that runs only once.
static const struct statement *fixed_divisor_of(const struct function *function,
                                                const struct statement *division) {
  if (division->guard.length ||
      !(ptx_is(division->operation, "div.u32") || ptx_is(division->operation, "rem.u32")))
    return NULL;
  // Inline assembly may name its registers like those that the new code declares.
  if (!ptx_begins(division->operands[0], "%") || !ptx_begins(division->operands[1], "%") ||
      !ptx_begins(division->operands[2], "%"))
    return NULL;
  const struct statement *narrowing = flow_only_writer(function, division->operands[2]);
  if (!narrowing || narrowing->guard.length || !ptx_is(narrowing->operation, "cvt.u32.u64"))
    return NULL;
  const struct statement *source = flow_only_writer(function, narrowing->operands[1]);
  bool is_fixed = source && ptx_match(source->operands[0], narrowing->operands[1]) &&
                  !flow_repeats(function, source);
  return is_fixed && flow_repeats(function, division) ? source : NULL;
}

// With m = (2^32 - 1) / d, the upper half of n * m is n / d or one less.
void loops_hoist_divisions(struct module *module, const struct function *function) {
  FOR_EACH(division, &function->statements) {
    const struct statement *source = fixed_divisor_of(function, division);
    if (!source)
      continue;
    char *reciprocal = new_text("%%tomte_reciprocal%td", division - function->statements.items);
    ptx_insert_after(module, (struct ptx_token){function->body.text, 1},
                     new_text("\n\t.reg .b32 %s;", reciprocal));
    ptx_insert_after(module, source->whole,
                     new_text("\n\tcvt.u32.u64 %1$s, %3$.*2$s;\n\tdiv.u32 %1$s, 0xffffffff, %1$s;",
                              reciprocal, SHOW(source->operands[0])));
    bool wants_quotient = ptx_begins(division->operation, "div");
    ptx_replace(module, division->whole,
                new_text("{ .reg .b32 n, d, quotient, remainder; .reg .pred is_short;\n"
                         "\tmov.b32 n, %.*s; mov.b32 d, %.*s;\n"
                         "\tmul.hi.u32 quotient, n, %s;\n"
                         "\tmul.lo.u32 remainder, quotient, d; sub.u32 remainder, n, remainder;\n"
                         "\tsetp.ge.u32 is_short, remainder, d;\n"
                         "\t@is_short add.u32 quotient, quotient, 1;\n"
                         "\t@is_short sub.u32 remainder, remainder, d;\n"
                         "\tmov.b32 %.*s, %s; }",
                         SHOW(division->operands[1]), SHOW(division->operands[2]), reciprocal,
                         SHOW(division->operands[0]), wants_quotient ? "quotient" : "remainder"));
  }
}

static bool is_clipped(const struct function *function, struct ptx_token name) {
  FOR_EACH(statement, &function->statements) {
    if (ptx_begins(statement->operation, "min.") && flow_writes(statement, name))
      return true;
  }
  return false;
}

// The label of the loop that this branch closes, if its test compares with a bound that has been
// clipped, as a chunk's end is to the end of the whole loop.
static const struct statement *start_of_chunk_loop(const struct function *function,
                                                   const struct statement *branch) {
  const struct statement *label = branch->guard.length ? flow_target(function, branch) : NULL;
  if (!label || label > branch)
    return NULL;
  const struct statement *test = flow_only_writer(function, branch->guard);
  bool has_clipped_bound =
      test && ptx_begins(test->operation, "setp.") &&
      (is_clipped(function, test->operands[1]) || is_clipped(function, test->operands[2]));
  return has_clipped_bound ? label : NULL;
}

void loops_keep_chunks_rolled(struct module *module, const struct function *kernel) {
  FOR_EACH(branch, &kernel->statements) {
    const struct statement *label = start_of_chunk_loop(kernel, branch);
    if (label)
      ptx_insert_after(module, label->whole, "\n\t.pragma \"nounroll\";");
  }
}

// One side of such a loop: "add ADDRESS, BASE, INDEX" and then a load or store of a byte there.
struct access {
  struct ptx_token base, byte;
  struct ptx_token operation; // without its type
};

static bool read_access(const struct statement *sum, const struct statement *move,
                        struct ptx_token index, bool is_load, struct access *access) {
  struct ptx_token address = move->operands[is_load];
  struct ptx_token type = ptx_find(move->operation, ".b8");
  if (!type.length)
    type = ptx_find(move->operation, ".u8");
  if (!ptx_is(sum->operation, "add.s64") || !ptx_match(sum->operands[2], index) ||
      !ptx_begins(move->operation, is_load ? "ld." : "st.") || !type.length || address.length < 2 ||
      !ptx_match((struct ptx_token){address.text + 1, address.length - 2}, sum->operands[0]))
    return false;
  *access = (struct access){sum->operands[1],
                            move->operands[!is_load],
                            {move->operation.text, type.text - move->operation.text}};
  struct ptx_token space = {access->operation.text + 2, access->operation.length - 2};
  return !space.length || ptx_is(space, ".local") || ptx_is(space, ".shared") ||
         ptx_is(space, ".global");
}

struct byte_loop {
  struct ptx_token label, index;
  struct access from, to; // `from` is empty if it fills with zeros
  unsigned long count;
};

// Whether the loop has no guarded statement, and leaves its two base addresses unchanged.
static bool keeps_bases(const struct statement *label, const struct statement *branch,
                        const struct byte_loop *loop) {
  for (const struct statement *at = label + 1; at < branch; at++)
    if (at->guard.length || flow_writes(at, loop->to.base) ||
        (loop->from.base.length && flow_writes(at, loop->from.base)))
      return false;
  return true;
}

static bool clears(const struct statement *statement, struct ptx_token name) {
  return ptx_begins(statement->operation, "mov.") && ptx_match(statement->operands[0], name) &&
         ptx_is(statement->operands[1], "0");
}

// The loop is "INDEX = 0; do { accesses; INDEX++ } while (INDEX < COUNT)".
static bool read_byte_loop(const struct function *function, const struct statement *branch,
                           struct byte_loop *loop) {
  // Statements after the label. LLVM 20 clears a register for each byte that it fills.
  enum { IN_FILL = 5, IN_FILL_FROM_REGISTER = 6, IN_COPY = 7 };
  const struct statement *label = branch->guard.length ? flow_target(function, branch) : NULL;
  if (!label || branch - label < IN_FILL || branch - label > IN_COPY)
    return false;
  bool copies = branch - label == IN_COPY;
  const struct statement *step = branch - 2;
  const struct statement *test = branch - 1;
  *loop = (struct byte_loop){.label = label->operation, .index = step->operands[0]};
  if (!ptx_is(step->operation, "add.s64") || !ptx_match(step->operands[1], loop->index) ||
      !ptx_is(step->operands[2], "1") || !ptx_is(test->operation, "setp.lt.u64") ||
      !ptx_match(test->operands[0], branch->guard) || branch->guard.text[-1] == '!' ||
      !ptx_match(test->operands[1], loop->index) ||
      !read_access(copies ? step - 2 : label + 1, step - 1, loop->index, false, &loop->to))
    return false;
  loop->count = strtoul(test->operands[2].text, NULL, 10);
  if (copies && !read_access(label + 1, label + 2, loop->index, true, &loop->from))
    return false;
  bool is_zero = branch - label == IN_FILL_FROM_REGISTER ? clears(label + 2, loop->to.byte)
                                                         : ptx_is(loop->to.byte, "0");
  return (copies ? ptx_match(loop->from.byte, loop->to.byte) : is_zero) &&
         keeps_bases(label, branch, loop);
}

// The new loop goes in front, and leaves the last word to the old one, so every register ends up as
// it would have. Aligned words overlap wholly or not at all, so the order of the bytes is moot.
static char *word_loop(const struct byte_loop *loop) {
  enum { WORD = 8 };
  bool copies = loop->from.base.length;
  char *label = new_text("%.*s", SHOW(loop->label));
  char *index = new_text("%.*s", SHOW(loop->index));
  char *to = new_text("%.*s", SHOW(loop->to.base));
  char *from = copies ? new_text("%.*s", SHOW(loop->from.base)) : to;
  char *unless_aligned = new_text("or.b64 at, %s, %s; and.b64 at, at, 7; or.b64 at, at, %s;\n"
                                  "\tsetp.ne.b64 test, at, 0; @test bra %s;",
                                  to, from, index, label);
  char *load = copies ? new_text("add.s64 at, %s, %s; %.*s.b64 word, [at];", from, index,
                                 SHOW(loop->from.operation))
                      : "mov.b64 word, 0;";
  char *store =
      new_text("add.s64 at, %s, %s; %.*s.b64 [at], word;", to, index, SHOW(loop->to.operation));
  char *repeat = new_text("add.s64 %s, %s, 8; setp.lt.u64 test, %s, %lu; @test bra %s_words;",
                          index, index, index, loop->count - WORD, label);
  return new_text("{ .reg .b64 at, word; .reg .pred test;\n\t%s\n%s_words:\n\t%s\n\t%s\n\t%s }\n",
                  unless_aligned, label, load, store, repeat);
}

void loops_widen_copies(struct module *module, const struct function *function) {
  enum { LEAST_BYTES = 32 };
  FOR_EACH(branch, &function->statements) {
    struct byte_loop loop;
    if (!read_byte_loop(function, branch, &loop) || loop.count < LEAST_BYTES)
      continue;
    ptx_insert_before(module, loop.label, word_loop(&loop));
    ptx_insert_after(module, flow_target(function, branch)->whole, "\n\t.pragma \"nounroll\";");
  }
}

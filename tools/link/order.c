// A "row" is the run of iterations in which the outer loop's variable stays the same. Its length
// shows in the division that takes the collapsed loop's counter apart.
#include "link/order.h"

#include "device_abi.h"
#include "link/calls.h"
#include "link/flow.h"
#include "link/probe.h"

enum {
  // In bytes between neighbouring threads. Up to the first, a warp shares its cache lines.
  NEAR = 16,
  FARTHEST_USEFUL = 128,
  LEAST_GAIN = 4,
  SHORTEST_ROW = 4,
  LONGEST_ROW = 1 << 30,
  // Made-up bounds often leave a loop empty.
  SEEDS = 16,
  SEEDS_THAT_MUST_AGREE = 2,
};

struct job {
  struct function *kernel;
  struct arithmetic *arithmetic;
  struct probe *probe;
  int64_t *addresses; // room for three for each access
};

// ---- Finding the row --------------------------------------------------------------------------

// Whether every access would be near its neighbour's, and one is now far from it.
static bool gains_by_turning(const struct job *job, unsigned seed, int64_t length) {
  // The middle of a row is clear of the special cases at an array's edges.
  int64_t middle = 2 * length + length / 2;
  const int64_t indices[] = {middle, middle + 1, middle + length};
  size_t count = job->arithmetic->accesses.count;
  for (size_t run = 0; run < COUNT_OF(indices); run++) {
    probe_run(job->probe, seed, indices[run]);
    for (size_t at = 0; at < count; at++)
      job->addresses[run * count + at] =
          probe_value(job->probe, job->arithmetic->accesses.items[at].base);
  }
  bool gains = false;
  for (size_t at = 0; at < count; at++) {
    // Indices may have wrapped at 32 bits, but their differences are still right.
    int64_t now = llabs((int32_t)((uint64_t)job->addresses[count + at] - job->addresses[at]));
    int64_t turned =
        llabs((int32_t)((uint64_t)job->addresses[2 * count + at] - job->addresses[at]));
    if (turned > FARTHEST_USEFUL || (turned > NEAR && turned * LEAST_GAIN > now))
      return false;
    gains |= turned && now > NEAR && turned * LEAST_GAIN <= now;
  }
  return gains;
}

static bool is_row_length(const struct job *job, struct operand length) {
  unsigned agreeing = 0;
  for (unsigned seed = 0; seed < SEEDS && agreeing < SEEDS_THAT_MUST_AGREE; seed++) {
    probe_run(job->probe, seed, 0);
    int64_t value = length.variable ? probe_value(job->probe, length.variable) : length.constant;
    // The index has to stay within a 32-bit counter.
    if (value < SHORTEST_ROW || value > LONGEST_ROW / 2)
      continue;
    if (!gains_by_turning(job, seed, value))
      return false;
    agreeing++;
  }
  return agreeing == SEEDS_THAT_MUST_AGREE;
}

static int64_t value_at(const struct job *job, const struct variable *variable, int64_t index) {
  probe_run(job->probe, 0, index);
  return probe_value(job->probe, variable);
}

// A division by a constant has become multiplications and shifts. The constant is the first index
// at which their result changes.
static int64_t first_change_of(const struct job *job, const struct variable *variable) {
  int64_t first = value_at(job, variable, 0);
  int64_t changed = 1;
  while (changed < LONGEST_ROW && value_at(job, variable, changed) == first)
    changed *= 2;
  for (int64_t same = changed / 2; changed - same > 1;) {
    int64_t middle = same + (changed - same) / 2;
    *(value_at(job, variable, middle) == first ? &same : &changed) = middle;
  }
  return changed;
}

// ---- Working out its length as the kernel starts ----------------------------------------------

// Every thread must get the same result. One that all of them load cannot change meanwhile, or the
// program has a race.
static bool can_run_early(const struct job *job, const struct step *step) {
  const struct statement *statement = step->statement;
  if (statement->is_in_block)
    return false;
  if (step->operation == OPERATION_LOAD)
    return flow_always_runs(job->kernel, statement);
  return step->operation != OPERATION_OTHER || ptx_begins(statement->operation, "setp.") ||
         ptx_begins(statement->operation, "abs.");
}

// Returns the statements that give the variable its value, or NULL if they cannot be repeated
// early. NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of computations
static const char *early_copy(const struct job *job, const struct variable *variable,
                              bool *is_copied) {
  if (!variable || is_copied[variable->number])
    return "";
  const struct step *step = variable_definition(variable);
  if (!step || !can_run_early(job, step))
    return NULL;
  is_copied[variable->number] = true;
  const char *text = "";
  for (size_t index = 0; index < MOST_INPUTS; index++) {
    const char *input = early_copy(job, step->inputs[index].variable, is_copied);
    if (!input)
      return NULL;
    text = new_text("%s%s", text, input);
  }
  return new_text("%s%.*s\n\t", text, SHOW(step->statement->whole));
}

// Returns code that puts the length in %tomte_row_length, or NULL if the step does not divide by
// the length of a row that is worth turning.
static const char *length_from(const struct job *job, const struct step *step) {
  if (!probe_depends_on_index(job->probe, step->result))
    return NULL;
  struct operand length = step->inputs[1];
  if (step->operation == OPERATION_SHIFT_RIGHT || step->operation == OPERATION_AND)
    length = (struct operand){.constant = first_change_of(job, step->result)};
  else if (step->operation != OPERATION_DIVIDE && step->operation != OPERATION_REMAINDER)
    return NULL;
  if (!is_row_length(job, length))
    return NULL;
  if (!length.variable)
    return new_text("mov.u32 %%tomte_row_length, %ld;", length.constant);
  const char *early = early_copy(job, length.variable, allocate(job->arithmetic->variable_count));
  return early ? new_text("%scvt.u32.u%u %%tomte_row_length, %.*s;", early, step->bits,
                          SHOW(length.variable->name))
               : NULL;
}

static const char *find_row_length(struct job *job, struct ptx_token index) {
  job->arithmetic = arithmetic_read(job->kernel);
  job->probe = probe_create(job->arithmetic, arithmetic_variable(job->arithmetic, index));
  job->addresses = allocate((3 * job->arithmetic->accesses.count + 1) * sizeof *job->addresses);
  FOR_EACH(step, &job->arithmetic->steps) {
    const char *code = length_from(job, *step);
    if (code)
      return code;
  }
  return NULL;
}

// ---- Renumbering ------------------------------------------------------------------------------

// In a block with the 64-bit registers `index` and `total`. The threads are laid out in as many
// whole rows as they fill, and then counted down the columns. Those left over keep their numbers.
static const char renumbering[] =
    ".reg .b32 number, rows, in_rows, row, column; .reg .pred moves;\n"
    "\tcvt.u32.u64 rows, total; div.u32 rows, rows, %tomte_row_length;\n"
    "\tmul.lo.u32 in_rows, rows, %tomte_row_length; cvt.u32.u64 number, index;\n"
    "\tsetp.le.u64 moves, total, 0xffffffff; setp.lt.and.u32 moves, number, in_rows, moves;\n"
    "\tdiv.u32 column, number, rows; mul.lo.u32 row, column, rows; sub.u32 row, number, row;\n"
    "\tmad.lo.u32 number, row, %tomte_row_length, column; @moves cvt.u64.u32 index, number;";

// The statement is "min.u64 RESULT, INDEX, TOTAL".
static void renumber_in_league(struct module *module, const struct statement *mark) {
  ptx_replace(module, mark->whole,
              new_text("{ .reg .b64 index, total; mov.b64 index, %.*s; mov.b64 total, %.*s;\n"
                       "\t%s\n\tmov.b64 %.*s, index; }",
                       SHOW(mark->operands[1]), SHOW(mark->operands[2]), renumbering,
                       SHOW(mark->operands[0])));
}

static void replace_all(struct module *module, struct ptx_token text, const char *old,
                        const char *replacement) {
  for (struct ptx_token found; (found = ptx_find(text, old)).length;) {
    ptx_replace(module, found, replacement);
    text.length -= found.text + found.length - text.text;
    text.text = found.text + found.length;
  }
}

// Each thread plays another's part throughout, with that one's team and number.
static void renumber_throughout(struct module *module, const struct function *kernel,
                                const struct statement *start) {
  ptx_insert_before(
      module, start->whole,
      new_text(
          "{ .reg .b64 index, total; .reg .b32 size, teams;\n"
          "\tmov.u32 size, %%ntid.x; mov.u32 teams, %%nctaid.x;\n"
          "\tmov.u32 %%tomte_team, %%ctaid.x; mov.u32 %%tomte_thread, %%tid.x;\n"
          "\tcvt.u64.u32 index, %%tomte_thread; mad.wide.u32 index, %%tomte_team, size, index;\n"
          "\tmul.wide.u32 total, teams, size;\n\t%s\n"
          "\t@moves div.u32 %%tomte_team, number, size;\n"
          "\t@moves rem.u32 %%tomte_thread, number, size; }\n\t",
          renumbering));
  replace_all(module, kernel->body, "%tid.x", "%tomte_thread");
  replace_all(module, kernel->body, "%ctaid.x", "%tomte_team");
  // With several iterations for each thread in a chunk, neighbours would be several rows apart.
  replace_all(module, kernel->body, NOTE_TAKES_ANY_SHARE, "");
}

// ---- Which kernels allow it -------------------------------------------------------------------

// NULL unless the kernel has exactly one.
static const struct statement *league_mark_of(const struct function *kernel) {
  const struct statement *mark = NULL;
  FOR_EACH(statement, &kernel->statements) {
    if (!ptx_starts(statement->whole.text + statement->whole.length, " // " NOTE_INDEX_IN_LEAGUE))
      continue;
    if (mark)
      return NULL;
    mark = statement;
  }
  return mark;
}

// What other functions read and write is not looked at. These are the rare cases of NVIDIA's
// mathematics.
static bool calls_only_mathematics(const struct function *kernel) {
  FOR_EACH(callee, &kernel->callees) {
    if (!*callee || !ptx_begins((*callee)->name, "__internal_"))
      return false;
  }
  return true;
}

static bool may_be_renumbered(struct function *kernel, bool has_mark) {
  // A thread that waits for an earlier iteration relies on its having started.
  static const char *const waiting[] = {"atom.", "ld.volatile", "ld.relaxed", "ld.acquire", NULL};
  static const char *const sharing[] = {"ld.shared", "cvta.shared", "%lane", "%warp", NULL};
  if (!calls_only_mathematics(kernel))
    return false;
  // The atomics of a reduction are the runtime's own.
  if (calls_may_meet(kernel))
    return has_mark && !(calls_may_reach(kernel, NOTE_TAKES_ANY_SHARE) &&
                         calls_may_reach(kernel, NOTE_NEEDS_ITS_SHARE));
  return !calls_may_reach_any(kernel, waiting) &&
         (has_mark || !calls_may_reach_any(kernel, sharing));
}

void order_follow_memory(struct module *module, struct function *kernel) {
  const struct statement *start = flow_start(kernel);
  const struct statement *mark = league_mark_of(kernel);
  if (!start || !may_be_renumbered(kernel, mark))
    return;
  struct job job = {.kernel = kernel};
  const char *length = find_row_length(&job, mark ? mark->operands[0] : ptx_token_of("%tid.x"));
  if (!length)
    return;
  ptx_insert_before(
      module, start->whole,
      new_text(".reg .b32 %%tomte_row_length, %%tomte_team, %%tomte_thread;\n\t%s\n\t", length));
  if (mark)
    renumber_in_league(module, mark);
  else
    renumber_throughout(module, kernel, start);
}

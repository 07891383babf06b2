// The two copies use the same registers, so the new one can jump to the same place in the old one
// at any time. It does so where an origin (see alignment.h) gets a value that is not aligned.
//
// ptxas merges words once it can see that their address is aligned, which a mask shows it. It
// leaves bytes alone, so those are turned into words here.
#include "link/wide.h"

#include "link/alignment.h"
#include "link/calls.h"
#include "link/flow.h"

#define LABEL_SUFFIX "_wide"

struct job {
  const struct function *kernel;
  const struct arithmetic *arithmetic;
  const struct alignment *alignments;
  bool threads_meet; // at a barrier or a shuffle, where all must be in the same copy
  unsigned *needed;  // the alignment of each origin, by its number
  struct module copy;
};

// ---- Accesses that can merge ------------------------------------------------------------------

// The accesses through one value of a register, among statements that always run together.
struct group {
  LIST(const struct access *) members;
  struct alignment alignment;
};

// ptxas makes a branch or a call of an exact division or square root.
static bool hides_branch(const struct statement *statement) {
  struct ptx_token operation = statement->operation;
  return ptx_begins(operation, "call") ||
         ((ptx_begins(operation, "div.") || ptx_begins(operation, "sqrt.") ||
           ptx_begins(operation, "rcp.")) &&
          ptx_find(operation, ".rn").length);
}

static bool is_interrupted(const struct access *first, const struct access *second) {
  for (const struct statement *at = first->statement; at < second->statement; at++)
    if (at->is_label || flow_may_leave(at) || hides_branch(at) ||
        flow_writes(at, first->base->name))
      return true;
  return false;
}

static struct group take_group(const struct job *job, const struct access *first, bool *is_taken) {
  const struct access *all = job->arithmetic->accesses.items;
  struct group group = {.alignment = job->alignments[first->base->number]};
  *APPEND(&group.members) = first;
  for (const struct access *next = first + 1; next < all + job->arithmetic->accesses.count;
       next++) {
    if (next->base != first->base)
      continue;
    if (is_interrupted(group.members.items[group.members.count - 1], next))
      break;
    *APPEND(&group.members) = next;
    is_taken[next - all] = true;
  }
  return group;
}

// From the aligned address that is at or below the base.
static int64_t offset_in(const struct group *group, const struct access *access) {
  return access->offset + group->alignment.remainder;
}

static bool has_neighbours(const struct group *group) {
  int64_t mask = -(int64_t)group->alignment.modulus;
  FOR_EACH(first, &group->members) {
    for (const struct access **second = group->members.items; second < first; second++)
      if ((*first)->is_store == (*second)->is_store && (*first)->offset != (*second)->offset &&
          (offset_in(group, *first) & mask) == (offset_in(group, *second) & mask))
        return true;
  }
  return false;
}

static bool is_worth_merging(const struct job *job, const struct group *group) {
  const struct variable *origin = group->alignment.origin;
  const struct access *first = *group->members.items;
  if (!origin ||
      (job->threads_meet && variable_definition(origin)->operation != OPERATION_PARAMETER))
    return false;
  // A structure at a fixed address is often no array, and then not aligned.
  return has_neighbours(group) && !alignment_is_fixed(first->base) &&
         flow_repeats(job->kernel, first->statement);
}

static void show_alignment(struct job *job, const struct group *group) {
  FOR_EACH(member, &group->members) {
    const struct access *access = *member;
    ptx_insert_before(&job->copy, access->statement->whole,
                      new_text("and.b64 %%tomte_aligned, %.*s, -%u; ", SHOW(access->base->name),
                               group->alignment.modulus));
    ptx_replace(&job->copy, access->address,
                new_text("[%%tomte_aligned+%ld]", offset_in(group, access)));
  }
  unsigned *needed = &job->needed[group->alignment.origin->number];
  *needed = *needed > group->alignment.modulus ? *needed : group->alignment.modulus;
}

// ---- Words that are put together from bytes ---------------------------------------------------

// The compiler loads each byte of a packed field, shifts it into place, and joins them with `or`.
struct word {
  const struct access *bytes[sizeof(uint64_t)];
  unsigned count;
};

static const struct access *load_of_byte(const struct group *group, const struct step *step) {
  FOR_EACH(member, &group->members) {
    if ((*member)->statement == step->statement && (*member)->bytes == 1 && !step->is_signed)
      return *member;
  }
  return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): each step comes before its user
static bool gather_bytes(const struct group *group, struct operand operand, uint64_t shift,
                         const struct statement *user, struct word *word) {
  const struct step *step = variable_definition(operand.variable);
  if (!step || step->statement >= user || shift >= 8 * COUNT_OF(word->bytes))
    return false;
  if (step->operation == OPERATION_OR)
    return gather_bytes(group, step->inputs[0], shift, step->statement, word) &&
           gather_bytes(group, step->inputs[1], shift, step->statement, word);
  if (step->operation == OPERATION_SHIFT_LEFT && !step->inputs[1].variable)
    return gather_bytes(group, step->inputs[0], shift + (uint32_t)step->inputs[1].constant,
                        step->statement, word);
  if (shift % 8 != 0 || word->bytes[shift / 8])
    return false;
  word->count++;
  return (word->bytes[shift / 8] = load_of_byte(group, step)) != NULL;
}

// Whether one load just before the `or` would read what the byte loads have read.
static bool is_one_load(const struct group *group, const struct step *join,
                        const struct word *word) {
  const struct access *lowest = word->bytes[0];
  if (word->count != join->bits / 8 || word->count > group->alignment.modulus || !lowest ||
      offset_in(group, lowest) % word->count != 0)
    return false;
  for (unsigned index = 0; index < word->count; index++) {
    const struct access *byte = word->bytes[index];
    if (!byte || byte->offset != lowest->offset + index)
      return false;
    for (const struct statement *at = byte->statement; at < join->statement; at++)
      if (at->is_label || flow_writes(at, lowest->base->name) ||
          !(ptx_begins(at->operation, "or.") || ptx_begins(at->operation, "shl.") ||
            ptx_match(at->operation, lowest->statement->operation)))
        return false;
  }
  return true;
}

// False if there is no such word. The byte loads stay, and ptxas drops those that nothing else
// uses.
static bool load_words_whole(struct job *job, const struct group *group) {
  bool has_word = false;
  const struct statement *first = (*group->members.items)->statement;
  FOR_EACH(next, &job->arithmetic->steps) {
    const struct step *join = *next;
    struct word word = {0};
    if (join->operation != OPERATION_OR || join->statement < first ||
        join->statement->guard.length ||
        !gather_bytes(group, join->inputs[0], 0, join->statement, &word) ||
        !gather_bytes(group, join->inputs[1], 0, join->statement, &word) ||
        !is_one_load(group, join, &word))
      continue;
    const struct access *lowest = word.bytes[0];
    struct ptx_token space = lowest->statement->operation;
    space.length -= strlen(".b8");
    ptx_replace(
        &job->copy, join->statement->whole,
        new_text("and.b64 %%tomte_aligned, %.*s, -%u; %.*s.b%u %.*s, [%%tomte_aligned+%ld];",
                 SHOW(lowest->base->name), group->alignment.modulus, SHOW(space), join->bits,
                 SHOW(join->result->name), offset_in(group, lowest)));
    has_word = true;
  }
  return has_word;
}

static bool has_bytes(const struct group *group) {
  FOR_EACH(member, &group->members) {
    if ((*member)->bytes == 1)
      return true;
  }
  return false;
}

static void merge_groups(struct job *job) {
  bool *is_taken = allocate(job->arithmetic->accesses.count + 1);
  FOR_EACH(first, &job->arithmetic->accesses) {
    if (is_taken[first - job->arithmetic->accesses.items] ||
        !job->alignments[first->base->number].origin)
      continue;
    struct group group = take_group(job, first, is_taken);
    if (is_worth_merging(job, &group) && (!has_bytes(&group) || load_words_whole(job, &group)))
      show_alignment(job, &group);
  }
}

// ---- The second copy --------------------------------------------------------------------------

static void rename_labels(struct job *job, const struct statement *start) {
  FOR_EACH(statement, &job->kernel->statements) {
    const struct statement *label =
        statement->is_label ? statement : flow_target(job->kernel, statement);
    if (label && label >= start && !label->is_in_block)
      ptx_insert_after(&job->copy, label == statement ? label->operation : statement->operands[0],
                       LABEL_SUFFIX);
  }
}

static char *jump_unless_aligned(const char *origin, unsigned alignment, const char *label) {
  return new_text("\n\tand.b64 %%tomte_aligned, %s, %u; "
                  "setp.ne.b64 %%tomte_is_unaligned, %%tomte_aligned, 0; "
                  "@%%tomte_is_unaligned bra %s;\n\t",
                  origin, alignment - 1, label);
}

// A parameter is tested at the start, so all threads choose the same copy.
static void test_origins(struct job *job, struct module *module, const struct statement *start) {
  FOR_EACH(next, &job->arithmetic->steps) {
    const struct step *step = *next;
    unsigned alignment = job->needed[step->result->number];
    if (!alignment)
      continue;
    char *origin = new_text("%.*s", SHOW(step->result->name));
    if (step->operation == OPERATION_PARAMETER) {
      ptx_insert_before(module, start->whole,
                        new_text("%.*s%s", SHOW(step->statement->whole),
                                 jump_unless_aligned(origin, alignment, UNALIGNED_LABEL)));
      continue;
    }
    char *label = new_text(UNALIGNED_LABEL "%zu", step->result->number);
    ptx_insert_after(&job->copy, step->statement->whole,
                     jump_unless_aligned(origin, alignment, label));
    ptx_insert_after(module, step->statement->whole, new_text("\n%s:", label));
  }
}

void wide_merge_accesses(struct module *module, struct function *kernel) {
  const struct statement *start = flow_start(kernel);
  if (!start)
    return;
  struct job job = {kernel, arithmetic_read(kernel), .threads_meet = calls_may_meet(kernel)};
  job.alignments = alignments_find(job.arithmetic);
  job.needed = allocate((job.arithmetic->variable_count + 1) * sizeof *job.needed);
  merge_groups(&job);
  if (!job.copy.edits.count)
    return;
  ptx_insert_before(module, start->whole,
                    ".reg .b64 %tomte_aligned;\n\t.reg .pred %tomte_is_unaligned;\n\t");
  rename_labels(&job, start);
  test_origins(&job, module, start);
  const char *closing_brace = kernel->body.text + kernel->body.length - 1;
  struct ptx_token code = {start->whole.text, closing_brace - start->whole.text};
  ptx_insert_before(
      module, start->whole,
      new_text("%s\tret;\n" UNALIGNED_LABEL ":\n\t", ptx_edited_part(&job.copy, code)));
}

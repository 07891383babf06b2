// gcc divides n iterations among the N teams, and likewise a team's among its threads, like this:
//
//   count = n / N; rest = n % N;
//   if (t < rest) { count++; rest = 0; }
//   first = count * t + rest; end = first + count;
//   if (first < end) run the iterations;
//
// The code that follows depends only on `first`, `count` and `end`, and any division into
// consecutive shares is a valid default schedule. So they can simply be set. If the code should use
// N or t in any other way, the query stays alive, and the caller sees it. A program that divides a
// loop by hand with exactly these steps cannot be told from gcc's code, and gets other shares too.
#include "ptx/schedule.h"

#include "ptx/flow.h"

// The instructions of the outline above.
struct division {
  const char *size_query, *index_query; // the routines that give N and t
  struct ptx_instruction *quotient, *remainder, *first, *end, *branch;
  struct ptx_register *count; // at `end`
  bool jumps_if_empty;
};

static bool comes_from(struct ptx_body *body, struct ptx_instruction *use,
                       const struct ptx_operand *operand, const char *query) {
  struct ptx_instruction *origin = flow_origin(body, use, operand);
  if (ptx_does(origin, "cvt") && *ptx_type_of(origin) != 'f')
    origin = flow_origin(body, origin, origin->operands);
  return ptx_does(origin, query);
}

// The only instruction with that opcode which reads the query's result, or NULL.
static struct ptx_instruction *find_reader(struct ptx_body *body, const char *opcode,
                                           const char *query) {
  struct ptx_instruction *found = NULL;
  FOR_EACH_INSTRUCTION(at, body) {
    if (!ptx_does(at, opcode) || *ptx_type_of(at) == 'f' ||
        !(comes_from(body, at, &at->operands[0], query) ||
          comes_from(body, at, &at->operands[1], query)))
      continue;
    if (found || at->guard)
      return NULL;
    found = at;
  }
  return found;
}

static bool is_result_of(struct ptx_body *body, struct ptx_instruction *use, size_t index,
                         const struct ptx_instruction *origin) {
  return flow_origin(body, use, &use->operands[index]) == origin;
}

// Rewrites the branches and selections that read the test's result, as if it had this value.
static void assume(struct ptx_body *body, struct ptx_instruction *test, bool value) {
  FOR_EACH_INSTRUCTION(at, body) {
    if (!ptx_reads(at, test->result) || flow_definition(body, at, test->result) != test)
      continue;
    if (at->target && value == at->is_guard_negated)
      ptx_remove(at);
    else if (at->target)
      at->guard = NULL;
    else if (ptx_does(at, "selp") && at->operands[2].reg == test->result)
      ptx_make_move(body, at, at->operands[!value]);
  }
  flow_remove_dead_code(body);
}

// Also removes the case of a longer share, which one team or thread never has.
static bool find_shares(struct ptx_body *body, struct division *it) {
  struct ptx_instruction *quotient = it->quotient = find_reader(body, "div", it->size_query);
  struct ptx_instruction *remainder = it->remainder = find_reader(body, "rem", it->size_query);
  if (!quotient || !remainder || ptx_bits(ptx_type_of(quotient)) < 32 ||
      !comes_from(body, quotient, &quotient->operands[1], it->size_query) ||
      !comes_from(body, remainder, &remainder->operands[1], it->size_query) ||
      quotient->operands[0].reg != remainder->operands[0].reg ||
      quotient->operands[0].number != remainder->operands[0].number ||
      flow_is_in_loop(body, quotient))
    return false;
  struct ptx_instruction *test = find_reader(body, "setp", it->index_query);
  if (!test || test->count != 2)
    return false;
  bool is_swapped = is_result_of(body, test, 0, remainder);
  bool asks_if_longer = ptx_does(test, is_swapped ? "setp.gt" : "setp.lt");
  if (!is_result_of(body, test, !is_swapped, remainder) ||
      !(asks_if_longer || ptx_does(test, is_swapped ? "setp.le" : "setp.ge")))
    return false;
  assume(body, test, !asks_if_longer);
  return true;
}

static bool find_first(struct ptx_body *body, struct division *it) {
  struct ptx_instruction *product = it->first = find_reader(body, "mad.lo", it->index_query);
  size_t rest = 2;
  if (!product && (product = find_reader(body, "mul.lo", it->index_query))) {
    it->first = product->next;
    if (!ptx_does(it->first, "add") || it->first->guard || !ptx_reads(it->first, product->result))
      return false;
    rest = it->first->operands[0].reg == product->result;
  }
  if (!product)
    return false;
  size_t count = comes_from(body, product, product->operands, it->index_query);
  it->count = product->operands[count].reg;
  return is_result_of(body, product, count, it->quotient) &&
         is_result_of(body, it->first, rest, it->remainder) && it->count != it->first->result;
}

// The rest is straight-line code.
static bool find_test(struct ptx_body *body, struct division *it) {
  const struct ptx_register *first = it->first->result;
  struct ptx_instruction *at = it->first->next;
  for (; !at->target; at = at->next) {
    bool is_end =
        !it->end && ptx_does(at, "add") && ptx_reads(at, first) && ptx_reads(at, it->count);
    if (at->kind == PTX_LABEL || at->guard || at->result == first || at->result == it->count ||
        (it->end && at->result == it->end->result))
      return false;
    it->end = is_end ? at : it->end;
  }
  it->branch = at;
  struct ptx_instruction *test = at->guard ? flow_definition(body, at, at->guard) : NULL;
  if (!it->end || !test || !ptx_does(test, "setp") || test->count != 2)
    return false;
  bool is_swapped = is_result_of(body, test, 0, it->end);
  bool asks_if_empty = ptx_does(test, is_swapped ? "setp.le" : "setp.ge");
  it->jumps_if_empty = asks_if_empty != at->is_guard_negated;
  return is_result_of(body, test, is_swapped, it->first) &&
         is_result_of(body, test, !is_swapped, it->end) &&
         (asks_if_empty || ptx_does(test, is_swapped ? "setp.gt" : "setp.lt"));
}

static struct ptx_instruction *mark_iterations(struct ptx_body *body, const struct division *it) {
  struct ptx_instruction *branch = it->branch;
  struct ptx_instruction *after = branch->next;
  struct ptx_instruction *mark = ptx_new_instruction(body, after, PTX_MARK, "iterations", 0);
  if (!it->jumps_if_empty) {
    ptx_new_branch(body, after, branch->target);
    struct ptx_instruction *skip = ptx_new_branch(body, branch, ptx_new_label(body, after));
    skip->guard = branch->guard;
    skip->is_guard_negated = !branch->is_guard_negated;
    ptx_remove(branch);
  }
  return mark;
}

bool schedule_take_over(struct ptx_body *body, enum schedule_kind kind, struct schedule *schedule) {
  struct division it = {
      .size_query = kind == AMONG_TEAMS ? "omp_get_num_teams" : "omp_get_num_threads",
      .index_query = kind == AMONG_TEAMS ? "omp_get_team_num" : "omp_get_thread_num"};
  if (!find_shares(body, &it) || !find_first(body, &it) || !find_test(body, &it))
    return false;
  const char *type = ptx_type_of(it.quotient);
  struct ptx_register *trips = ptx_new_register(body, type);
  ptx_insert(body, it.quotient, "mov.%s %s,%s;", type, trips->name,
             ptx_operand_text(body, it.quotient->operands));
  *schedule =
      (struct schedule){.choice = ptx_new_instruction(body, it.quotient, PTX_MARK, "choice", 1),
                        .first = ptx_new_register(body, type),
                        .count = ptx_new_register(body, type),
                        .end = it.end->result};
  schedule->choice->operands[0].reg = trips;
  schedule->iterations = mark_iterations(body, &it);
  ptx_make_move(body, it.quotient, (struct ptx_operand){.reg = schedule->count});
  ptx_make_move(body, it.first, (struct ptx_operand){.reg = schedule->first});
  return true;
}

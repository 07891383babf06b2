// Without a num_teams clause, OpenMP leaves the number of teams to the runtime, and it may always
// give a team one thread. So this pass makes each iteration a team of one thread. A few more teams
// may have no iteration. In gcc's code a block runs one team after another, by looping on
// GOMP_teams4, and now each GPU thread runs that loop for itself. Neighbouring lanes take
// neighbouring iterations, so their accesses coalesce. A parallel region of one thread is a plain
// call, and is inlined.
//
// A kernel that asks for the number of teams or for its team's number is refused, since it may have
// sized an array for a few hundred teams.
//
// With `simd`, gcc's code has the lanes share a thread's iterations. A warp then stays one thread,
// and its teams have some multiple of 32 iterations, or one if the `simd` loop is an inner one.
#include "ptx/flatten.h"

#include "ptx/flow.h"
#include "ptx/reductions.h"
#include "ptx/region.h"
#include "ptx/shares.h"

struct flat {
  struct ptx_body *body;
  struct ptx_register *has_team;    // this GPU thread has another team to run; NULL without teams
  struct ptx_instruction *parallel; // a mark before the parallel region, or NULL
  bool has_num_threads;             // the clause, or an `if`
  struct schedule teams;
};

static refusal inline_parallel(struct flat *flat, struct ptx_instruction *call) {
  struct ptx_body *body = flat->body;
  if (flat->parallel)
    return "it has several parallel regions";
  flat->has_num_threads = !flow_is_number(body, call, &call->operands[PARALLEL_THREADS], 0);
  flat->parallel = ptx_new_instruction(body, call, PTX_MARK, "parallel", 0);
  TRY(region_inline(body, call, region_of_parallel(body, call), call->operands[PARALLEL_DATA]));
  ptx_remove(call);
  return NULL;
}

// There are several calls if gcc has made a copy of the loop over teams for a loop that is empty.
static refusal replace_teams(struct flat *flat, struct ptx_instruction *call) {
  struct ptx_body *body = flat->body;
  if (!flow_is_number(body, call, &call->operands[TEAMS_LEAST], 0) ||
      !flow_is_number(body, call, &call->operands[TEAMS_MOST], 0))
    return "it has a num_teams clause";
  flat->has_team = flat->has_team ?: ptx_new_register(body, "pred");
  // From here on, a loop is one within a team.
  ptx_new_instruction(body, call, PTX_MARK, "next", 0)->ends_walks = true;
  // A team that never comes to choose its share has an empty loop, and is the last.
  ptx_insert(body, call, "selp.u32 %1$s,1,0,%2$s; mov.pred %2$s,0;", call->result->name,
             flat->has_team->name);
  ptx_remove(call);
  return NULL;
}

// Sets `is_derived` in the registers that are computed, or only copied, from those that have it.
static void derive(struct ptx_body *body, bool through_arithmetic) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    FOR_EACH_INSTRUCTION(at, body) {
      if (at->kind != PTX_COMPUTE || at->result->is_derived ||
          !(through_arithmetic || ptx_does(at, "mov") || ptx_does(at, "cvt")))
        continue;
      FOR_EACH_OPERAND(operand, at) { at->result->is_derived |= ptx_is_derived(operand); }
      has_changed |= at->result->is_derived;
    }
  }
}

static void forget_derived(struct ptx_body *body) {
  for (struct ptx_register *reg = body->registers; reg; reg = reg->next)
    reg->is_derived = false;
}

// Whether the team passes the bounds of its iterations to the parallel region, as in `distribute
// parallel for`. If not, the region is inside the loop's body, and one thread would be too few for
// it.
static bool hands_share_to_threads(const struct flat *flat) {
  struct ptx_body *body = flat->body;
  if (flow_is_in_loop(body, flat->parallel))
    return false;
  forget_derived(body);
  flat->teams.end->is_derived = true;
  derive(body, true);
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->kind == PTX_STORE && ptx_is_derived(&at->operands[1]))
      return true;
  }
  return false;
}

static bool asks_about_threads(const struct ptx_instruction *instruction) {
  return ptx_does(instruction, "omp_get_num_threads") ||
         ptx_does(instruction, "omp_get_thread_num");
}

// A chunked schedule computes with the thread's number. A program that keeps the number, or tests
// it against a constant, wants to see several threads.
static bool shows_threads(struct ptx_body *body) {
  forget_derived(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (asks_about_threads(at))
      at->result->is_derived = true;
  }
  derive(body, false);
  FOR_EACH_INSTRUCTION(at, body) {
    bool compares = ptx_does(at, "setp") || ptx_does(at, "set");
    bool tests = compares && (ptx_is_number(&at->operands[1]) || *ptx_type_of(at) == 'f');
    FOR_EACH_OPERAND(operand, at) {
      if (ptx_is_derived(operand) && (at->kind != PTX_COMPUTE || tests || ptx_does(at, "selp")))
        return true;
    }
  }
  return false;
}

// Any query that is left makes region_finish refuse.
static void answer_for_one_thread(const struct flat *flat) {
  flow_remove_dead_code(flat->body);
  if (flat->has_num_threads || shows_threads(flat->body))
    return;
  FOR_EACH_INSTRUCTION(at, flat->body) {
    if (asks_about_threads(at))
      ptx_make_move(flat->body, at,
                    (struct ptx_operand){.number = ptx_does(at, "omp_get_num_threads")});
  }
}

static refusal take_over_schedules(struct flat *flat) {
  struct ptx_body *body = flat->body;
  if (!schedule_take_over(body, AMONG_TEAMS, &flat->teams))
    return "it is not one distribute loop with the default schedule";
  if (flat->parallel && !hands_share_to_threads(flat))
    return "its parallel region is not combined with its distribute loop";
  struct schedule threads;
  if (flat->parallel && schedule_take_over(body, AMONG_THREADS, &threads)) {
    ptx_insert(body, threads.choice, "mov.%1$s %2$s,0; mov.%1$s %3$s,%4$s;", threads.first->type,
               threads.first->name, threads.count->name, threads.choice->operands[0].reg->name);
    flat->teams.iterations = threads.iterations;
  }
  return NULL;
}

refusal flatten(struct ptx_program *program, struct ptx_statement *entry,
                const struct ptx_symbol *region, uint32_t multiprocessors,
                struct ptx_kernel *kernel) {
  struct flat flat = {0};
  TRY(region_read(program, entry, region, &flat.body));
  struct ptx_body *body = flat.body;
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_calls(at, "GOMP_parallel"))
      TRY(inline_parallel(&flat, at));
    else if (ptx_calls(at, "GOMP_teams4"))
      TRY(replace_teams(&flat, at));
  }
  if (flat.has_team)
    TRY(take_over_schedules(&flat));
  else if (flat.parallel)
    return "it has a parallel region and no teams";
  answer_for_one_thread(&flat);

  struct needs needs = {0};
  TRY(region_make_private(body, &needs));
  struct ptx_kernel made = {kernel->name, region_has_simd(body) ? FORM_ONE_WARP : FORM_ONE_THREAD,
                            .word_count = needs.word_count};
  if (flat.has_team) {
    TRY(reductions_gather(body, flat.teams.iterations, NULL, GATHER_IN_BLOCK));
    shares_write_for_teams(body, &flat.teams, flat.has_team, multiprocessors, &made);
  }
  TRY(region_finish(body));
  TRY(region_install(body, entry, &needs, "",
                     arena_format(body->arena, ".maxntid %d", FLAT_BLOCK)));
  *kernel = made;
  return NULL;
}

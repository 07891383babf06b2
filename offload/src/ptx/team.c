// A block is a team, as in gcc's runtime. The first lane of its first warp runs the region, whose
// variables move from the soft stack to shared memory. The other warps are workers. For each
// parallel region the main thread writes a mailbox and passes the block's barrier twice, and
// between the two the workers run that region, inlined.
//
// Each parallel region must be one loop with the default schedule, which asks nothing else about
// its threads and has no barrier. The runtime then chooses the number of threads, up to any limit
// that a clause sets. With no limit there is a thread for each iteration, and a worker stands for
// several in turn, so that neighbouring lanes take neighbouring iterations. With `simd` a worker is
// a warp.
//
// There are more teams than on libgomp. So a region may ask about its teams only if a clause has
// chosen their number.
#include "ptx/team.h"

#include "base/basics.h"
#include "ptx/flow.h"
#include "ptx/reductions.h"
#include "ptx/region.h"
#include "ptx/shares.h"

enum { MOST_PARALLEL_REGIONS = 32, MOST_SHARED_BYTES = 16 * KIB };

// The region's argument, its number from 1, which is 0 when all is done, and the limit on its
// threads.
#define MAILBOX_DATA "[$mailbox]"
#define MAILBOX_REGION "[$mailbox+8]"
#define MAILBOX_LIMIT "[$mailbox+12]"

struct team {
  struct ptx_body *main;
  struct needs needs;
  // One less than a limit, so that 0, which is none, becomes the largest.
  struct ptx_register *limit;
  struct ptx_register *team_count, *team_number;
  bool has_teams, has_simd;
  size_t region_count;
  struct ptx_symbol *regions[MOST_PARALLEL_REGIONS];
};

static bool asks_about_teams(const struct ptx_instruction *instruction) {
  return ptx_does(instruction, "omp_get_num_teams") || ptx_does(instruction, "omp_get_team_num");
}

// Whether the region asks about its teams although no clause sets their number. This changes the
// body, which must then be read again.
static bool would_notice_more_teams(struct ptx_body *body) {
  bool has_teams = false;
  FOR_EACH_INSTRUCTION(at, body) {
    if (!ptx_calls(at, "GOMP_teams4"))
      continue;
    if (!flow_is_number(body, at, &at->operands[TEAMS_MOST], 0))
      return false;
    has_teams = at->ends_walks = true;
  }
  if (!has_teams)
    return false;
  (void)schedule_take_over(body, AMONG_TEAMS, &(struct schedule){0});
  flow_remove_dead_code(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (asks_about_teams(at))
      return true;
  }
  return false;
}

// The calls become marks, so that the checks see neither them nor what takes their place.
static refusal mark_runtime_calls(struct team *team) {
  struct ptx_body *body = team->main;
  size_t shared_bytes = 0;
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_calls(at, "GOMP_parallel")) {
      struct ptx_symbol *region = region_of_parallel(body, at);
      size_t index = 0;
      while (index < team->region_count && team->regions[index] != region)
        index++;
      if (index == MOST_PARALLEL_REGIONS)
        return "it has very many parallel regions";
      team->regions[index] = region;
      team->region_count = larger(team->region_count, index + 1);
      at->operands[1] = (struct ptx_operand){.number = (int64_t)index + 1};
      at->opcode = "parallel";
    } else if (ptx_calls(at, "GOMP_teams4")) {
      team->has_teams = true;
      at->opcode = "teams";
    } else if (ptx_does(at, "frame")) {
      shared_bytes += at->operands[0].number;
      at->opcode = "shared_frame";
    } else if (asks_about_teams(at)) {
      bool is_count = ptx_does(at, "omp_get_num_teams");
      ptx_make_move(body, at,
                    (struct ptx_operand){.reg = is_count ? team->team_count : team->team_number});
    }
    if (ptx_does(at, "parallel") || ptx_does(at, "teams")) {
      at->kind = PTX_MARK;
      at->operands[0] = (struct ptx_operand){0};
    }
  }
  return shared_bytes > MOST_SHARED_BYTES ? "its team's variables are large" : NULL;
}

static const char *operand(const struct team *team, const struct ptx_instruction *at,
                           size_t index) {
  return ptx_operand_text(team->main, &at->operands[index]);
}

// Stands in for GOMP_teams4. The blocks take the teams cyclically, and there are as many teams as
// blocks unless num_teams rules that out.
static void write_teams(const struct team *team, struct ptx_instruction *mark) {
  ptx_insert(team->main, mark,
             ".reg .u32 %%blocks,%%word; .reg .pred %%p; mov.u32 %%blocks,%%nctaid.x;"
             "sub.u32 %%word,%4$s,1; min.u32 %1$s,%1$s,%%word;"
             "sub.u32 %%word,%%blocks,1; sub.u32 %2$s,%6$s,1; min.u32 %2$s,%2$s,%%word;"
             "add.u32 %2$s,%2$s,1; max.u32 %2$s,%2$s,%5$s;"
             "setp.ne.u32 %%p,%7$s,0; mov.u32 %%word,%%ctaid.x; add.u32 %3$s,%3$s,%%blocks;"
             "selp.u32 %3$s,%%word,%3$s,%%p; setp.lt.u32 %%p,%3$s,%2$s; selp.u32 %8$s,1,0,%%p;",
             team->limit->name, team->team_count->name, team->team_number->name,
             operand(team, mark, TEAMS_THREAD_LIMIT), operand(team, mark, TEAMS_LEAST),
             operand(team, mark, TEAMS_MOST), operand(team, mark, TEAMS_IS_FIRST),
             mark->result->name);
}

static void write_parallel(const struct team *team, struct ptx_instruction *mark) {
  ptx_insert(team->main, mark,
             ".reg .u32 %%limit; sub.u32 %%limit,%s,1; min.u32 %%limit,%%limit,%s;"
             "add.u32 %%limit,%%limit,1; st.shared.u32 " MAILBOX_LIMIT ",%%limit;"
             "st.shared.u64 " MAILBOX_DATA ",%s; st.shared.u32 " MAILBOX_REGION ",%s;"
             "bar.sync 0; bar.sync 0;",
             operand(team, mark, PARALLEL_THREADS), team->limit->name,
             operand(team, mark, PARALLEL_DATA), operand(team, mark, 1));
}

static refusal rewrite_main(struct team *team) {
  struct ptx_body *body = team->main;
  if (region_has_simd(body))
    return "it has a simd loop outside its parallel regions";
  team->limit = ptx_new_register(body, "u32");
  team->team_count = ptx_new_register(body, "u32");
  team->team_number = ptx_new_register(body, "u32");
  TRY(mark_runtime_calls(team));
  TRY(region_make_private(body, &team->needs));
  ptx_insert(body, body->first->next,
             ".shared .align 8 .b64 $mailbox[2]; ld.param.u32 %1$s,[$thread_limit];"
             "sub.u32 %1$s,%1$s,1; mov.u32 %2$s,1; mov.u32 %3$s,0;",
             team->limit->name, team->team_count->name, team->team_number->name);
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "teams"))
      write_teams(team, at);
    else if (ptx_does(at, "parallel"))
      write_parallel(team, at);
    else if (ptx_does(at, "shared_frame"))
      lanes_declare_frame(body, at, "shared");
  }
  ptx_insert(body, body->last, "st.shared.u32 " MAILBOX_REGION ",0; bar.sync 0; ret;");
  return region_finish(body);
}

static refusal rewrite_parallel_region(struct team *team, const struct ptx_symbol *region,
                                       struct ptx_body *body) {
  struct ptx_operand data = {.reg = ptx_new_register(body, "u64")};
  struct ptx_instruction *start = ptx_new_instruction(body, body->last, PTX_MARK, "next", 0);
  start->ends_walks = true;
  TRY(region_inline(body, body->last, region, data));
  struct ptx_instruction *end = ptx_new_instruction(body, body->last, PTX_MARK, "end", 0);
  team->has_simd |= region_has_simd(body);
  struct schedule threads;
  if (!schedule_take_over(body, AMONG_THREADS, &threads))
    return "a parallel region of it is not one loop with the default schedule";
  TRY(region_make_private(body, &team->needs));
  TRY(reductions_gather(body, threads.iterations, data.reg, GATHER_IN_WARP));
  struct ptx_register *limit = ptx_new_register(body, "u32");
  ptx_insert(body, start, "ld.shared.u64 %s," MAILBOX_DATA "; ld.shared.u32 %s," MAILBOX_LIMIT ";",
             data.reg->name, limit->name);
  shares_write_for_threads(body, &threads, limit, start, end);
  return region_finish(body);
}

static struct ptx_instruction *branch_unless(struct ptx_body *body, struct ptx_instruction *place,
                                             const struct ptx_register *reg, const char *comparison,
                                             size_t number, struct ptx_instruction *label) {
  struct ptx_register *holds = ptx_new_register(body, "pred");
  ptx_insert(body, place, "setp.%s.u32 %s,%s,%zu;", comparison, holds->name, reg->name, number);
  struct ptx_instruction *branch = ptx_new_branch(body, place, label);
  branch->guard = holds;
  branch->is_guard_negated = true;
  return branch;
}

static refusal add_workers(struct team *team) {
  struct ptx_body *body = team->main;
  struct ptx_instruction *main_start = body->first->next;
  struct ptx_instruction *wait = ptx_new_label(body, body->last);
  struct ptx_register *word = ptx_new_register(body, "u32");
  ptx_insert(body, main_start, "mov.u32 %s,%%tid.x;", word->name);
  branch_unless(body, main_start, word, "lt", WARP_LANES, wait);
  ptx_insert(body, main_start, ".reg .pred %%p; setp.ne.u32 %%p,%s,0; @%%p exit;", word->name);
  ptx_insert(body, body->last, "bar.sync 0; ld.shared.u32 %s," MAILBOX_REGION ";", word->name);
  for (size_t index = 0; index < team->region_count; index++) {
    struct ptx_body *region = ptx_body_create(body->program, body->module);
    region->label_count = body->label_count; // which also keeps the names of their arrays apart
    TRY(rewrite_parallel_region(team, team->regions[index], region));
    body->label_count = region->label_count;
    struct ptx_instruction *other = ptx_new_label(body, body->last);
    branch_unless(body, other, word, "eq", index + 1, other);
    ptx_body_splice(body, other, region);
    ptx_insert(body, other, "bar.warp.sync 0xffffffff; bar.sync 0;");
    ptx_new_branch(body, other, wait);
  }
  return NULL;
}

refusal team_rewrite(struct ptx_program *program, struct ptx_statement *entry,
                     const struct ptx_symbol *region, struct ptx_kernel *kernel) {
  struct team team = {0};
  TRY(region_read(program, entry, region, &team.main));
  if (would_notice_more_teams(team.main))
    return "it depends on the number of its teams";
  TRY(region_read(program, entry, region, &team.main));
  TRY(rewrite_main(&team));
  TRY(add_workers(&team));
  TRY(region_install(team.main, entry, &team.needs, ".param .b64 $thread_limit", ""));
  *kernel = (struct ptx_kernel){kernel->name,
                                FORM_TEAMS,
                                .word_count = team.needs.word_count,
                                .has_teams = team.has_teams,
                                .has_simd = team.has_simd,
                                .has_workers = team.region_count > 0};
  return NULL;
}

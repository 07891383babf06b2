// A share is the range of iterations of one OpenMP team or thread. The loop is cut into consecutive
// shares, which the GPU threads take cyclically. gcc's code computes the trip count only just
// before it divides the loop, so a GPU thread works out its start and its stride there, the first
// time that it passes.
#include "ptx/shares.h"

#include "base/basics.h"
#include "ptx/flow.h"
#include "ptx/region.h"

enum {
  BLOCK_WARPS = FLAT_BLOCK / WARP_LANES,
  // A short loop leaves lanes idle rather than have fewer warps than this on a multiprocessor,
  // since the lanes of a warp take turns wherever their paths differ.
  LEAST_WARPS = 8,
  // A lane of a `simd` loop takes up to so many iterations of a team, if that leaves so many teams
  // for each multiprocessor.
  MOST_ROUNDS = 4,
  LEAST_SIMD_TEAMS = 1024,
  // A long loop fills the GPU up to so many times over, which evens out its end: on an H200, a
  // `simd` triad takes 202 microseconds rather than 218. With fewer iterations for each lane, a
  // stencil loses more than that by starting threads.
  WAVES = 8,
  ITERATIONS_IN_LONG_LOOP = 16,
  LONGEST_CHAIN = 8,
};

// Traces the trip count back to an argument or a constant, so that the host can size the grid. Any
// grid gives the right result, so the guess may be wrong.
static struct trip_guess guess_trips(struct ptx_body *body, struct ptx_instruction *at) {
  struct trip_guess guess = {0};
  for (int length = 0; length < LONGEST_CHAIN; length++) {
    if (!(at = flow_origin(body, at, at->operands)) || !at->count)
      break;
    const struct ptx_operand *operands = at->operands;
    if (ptx_does(at, "ld.param")) {
      guess.word = operands[0].number / sizeof(void *);
      guess.word_bits = ptx_bits(ptx_type_of(at));
    } else if (ptx_does(at, "mov") || (ptx_does(at, "add") && ptx_is_number(&operands[1]))) {
      guess.addend += operands[at->count - 1].number;
    } else if (!ptx_does(at, "cvt") || *ptx_type_of(at) == 'f') {
      break;
    }
    if ((guess.is_known = guess.word_bits || ptx_is_number(operands)))
      break;
  }
  return guess;
}

static enum ptx_share find_share(struct ptx_body *body) {
  enum ptx_share share = SHARE_LANES;
  FOR_EACH_INSTRUCTION(at, body) {
    if (ptx_does(at, "simd.enter") && share != SHARE_ONE)
      share = flow_is_in_loop(body, at) ? SHARE_ONE : SHARE_SIMD;
  }
  return share;
}

// Sets %width, the iterations that a warp takes at a time, from %trips.
static const char *choose_width(struct ptx_body *body, enum ptx_share share, uint32_t processors) {
  if (share == SHARE_ONE)
    return "mov.u32 %width,1;";
  bool is_simd = share == SHARE_SIMD;
  uint64_t unit = (uint64_t)processors * (is_simd ? WARP_LANES * LEAST_SIMD_TEAMS : LEAST_WARPS);
  return arena_format(body->arena,
                      "min.u64 %%wide,%%trips,%lu; cvt.u32.u64 %%width,%%wide;"
                      "add.u32 %%width,%%width,%lu; div.u32 %%width,%%width,%lu;"
                      "max.u32 %%width,%%width,1; mul.lo.u32 %%width,%%width,%d;",
                      unit * (is_simd ? MOST_ROUNDS : WARP_LANES), unit - 1, unit,
                      is_simd ? WARP_LANES : 1);
}

uint32_t ptx_choose_blocks(const struct ptx_kernel *kernel, uint64_t word, uint32_t multiprocessors,
                           uint32_t resident_blocks) {
  const struct trip_guess *guess = &kernel->trips;
  if (!guess->is_known)
    return resident_blocks;
  word = guess->word_bits ? word : 0;
  uint64_t trips = guess->addend + (guess->word_bits == 32 ? (uint32_t)word : word);
  size_t width = kernel->share == SHARE_ONE ? 1 : WARP_LANES;
  if (kernel->share == SHARE_LANES)
    width = smaller(larger(divide_up(trips, (size_t)multiprocessors * LEAST_WARPS), 1), WARP_LANES);
  size_t needed = larger(divide_up(trips, width * BLOCK_WARPS), 1);
  size_t wanted = smaller(needed / ITERATIONS_IN_LONG_LOOP, (size_t)WAVES * resident_blocks);
  return smaller(needed, larger(wanted, resident_blocks));
}

// What a GPU thread keeps from one share to the next, in 64 bits.
struct place {
  const char *next;   // the first iteration of its next share
  const char *stride; // to that of the share after it; 0 until `placement` has run
  const char *length; // of a share, as an operand
  const char *has_more;
  const char *placement; // sets those from %trips, and may use %wide, %width, %warp, %lane and %p
};

static struct place new_place(struct ptx_body *body, const struct ptx_register *has_more) {
  const char *next = ptx_new_register(body, "u64")->name;
  const char *stride = ptx_new_register(body, "u64")->name;
  ptx_insert(body, body->first->next, "mov.u64 %s,0; mov.pred %s,1;", stride, has_more->name);
  return (struct place){next, stride, ptx_new_register(body, "u64")->name,
                        .has_more = has_more->name};
}

static void write_choice(struct ptx_body *body, const struct schedule *schedule,
                         const struct place *place) {
  const struct ptx_register *trips = schedule->choice->operands[0].reg;
  int bits = ptx_bits(trips->type);
  ptx_insert(
      body, schedule->choice,
      ".reg .u64 %%trips,%%wide,%%first; .reg .u32 %%width,%%warp,%%lane; .reg .pred %%p;"
      ".reg .%1$s %%positive; max.%1$s %%positive,%2$s,0; cvt.u64.u%3$d %%trips,%%positive;"
      "setp.ne.u64 %%p,%5$s,0; @%%p bra $placed; %6$s $placed:"
      "min.u64 %%first,%4$s,%%trips; cvt.u%3$d.u64 %7$s,%%first;"
      "sub.u64 %%wide,%%trips,%%first; min.u64 %%wide,%%wide,%9$s; cvt.u%3$d.u64 %8$s,%%wide;"
      "add.u64 %4$s,%4$s,%5$s; setp.lt.u64 %10$s,%4$s,%%trips;",
      trips->type, trips->name, bits, place->next, place->stride, place->placement,
      schedule->first->name, schedule->count->name, place->length, place->has_more);
}

void shares_write_for_teams(struct ptx_body *body, const struct schedule *schedule,
                            const struct ptx_register *has_team, uint32_t multiprocessors,
                            struct ptx_kernel *kernel) {
  kernel->form = FORM_LOOP;
  kernel->share = find_share(body);
  kernel->trips = guess_trips(body, schedule->choice);
  struct place place = new_place(body, has_team);
  place.placement = arena_format(
      body->arena,
      "%1$s mov.u32 %%lane,%%tid.x; shr.u32 %%lane,%%lane,5; mov.u32 %%warp,%%ctaid.x;"
      "mad.lo.u32 %%warp,%%warp,%2$d,%%lane; mul.wide.u32 %3$s,%%warp,%%width;"
      "mov.u32 %%warp,%%nctaid.x; mul.lo.u32 %%warp,%%warp,%2$d; mul.wide.u32 %4$s,%%warp,%%width;"
      "cvt.u64.u32 %5$s,%%width;",
      choose_width(body, kernel->share, multiprocessors), BLOCK_WARPS, place.next, place.stride,
      place.length);
  if (kernel->share == SHARE_LANES) {
    place.length = "1";
    place.placement = arena_format(
        body->arena,
        "%1$s mov.u32 %%lane,%%laneid; cvt.u64.u32 %%wide,%%lane; add.u64 %2$s,%2$s,%%wide;"
        "setp.ge.u32 %%p,%%lane,%%width; @%%p mov.u64 %2$s,%%trips;",
        place.placement, place.next);
  }
  write_choice(body, schedule, &place);
}

void shares_write_for_threads(struct ptx_body *body, const struct schedule *schedule,
                              const struct ptx_register *limit, struct ptx_instruction *start,
                              struct ptx_instruction *end) {
  bool is_warp = region_has_simd(body);
  struct ptx_register *has_more = ptx_new_register(body, "pred");
  struct ptx_register *is_idle = ptx_new_register(body, "pred");
  const char *self = ptx_new_register(body, "u32")->name;
  const char *workers = ptx_new_register(body, "u32")->name;
  struct place place = new_place(body, has_more);
  ptx_insert(body, start,
             ".reg .u32 %%most; mov.u32 %1$s,%%tid.x; sub.u32 %1$s,%1$s,32; shr.u32 %1$s,%1$s,%3$d;"
             "mov.u32 %2$s,%%ntid.x; sub.u32 %2$s,%2$s,32; shr.u32 %2$s,%2$s,%3$d;"
             "sub.u32 %2$s,%2$s,1; sub.u32 %%most,%4$s,1; min.u32 %2$s,%2$s,%%most;"
             "add.u32 %2$s,%2$s,1; setp.ge.u32 %5$s,%1$s,%2$s;",
             self, workers, is_warp ? 5 : 0, limit->name, is_idle->name);
  struct ptx_instruction *done = ptx_new_label(body, end);
  ptx_new_branch(body, start, done)->guard = is_idle;
  struct ptx_instruction *again = ptx_new_label(body, start);
  // A thread that never comes to choose its share has an empty loop, and is the last.
  ptx_insert(body, start, "mov.pred %s,0;", has_more->name);
  ptx_new_branch(body, done, again)->guard = has_more;
  // A warp, or a worker under a limit, stands for one thread and takes one share.
  place.placement = arena_format(
      body->arena,
      "cvt.u64.u32 %1$s,%4$s; mov.u64 %3$s,1; setp.eq.u32 %%p,%6$s,0; @%%p bra $cyclic;"
      "add.u64 %3$s,%%trips,%1$s; sub.u64 %3$s,%3$s,1; div.u64 %3$s,%3$s,%1$s; $cyclic:"
      "mul.lo.u64 %1$s,%1$s,%3$s; cvt.u64.u32 %2$s,%5$s; mul.lo.u64 %2$s,%2$s,%3$s;",
      place.stride, place.next, place.length, workers, self, is_warp ? "1" : limit->name);
  write_choice(body, schedule, &place);
}

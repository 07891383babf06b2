// Loops whose iterations each thread or team can work out alone: `for` and `sections` with a static
// schedule, `distribute`, and doacross loops.
#include "constructs/loop.h"
#include "constructs/reduction.h"
#include "team/barrier.h"

// The compiled loop runs the span, and then the spans `stride` further on, to the loop's end.
struct share {
  struct span span;
  uint64_t stride;
  bool has_last;
};

struct static_loop {
  int32_t schedule;
  uint64_t count;
  int64_t chunk;
  // How far the loop's counter can go past its end without wrapping, or UINT64_MAX if that is of
  // no concern.
  uint64_t headroom;
};

INLINE struct share single_span(struct span span, uint64_t count) {
  return (struct share){span, MAX(count - span.start, (uint64_t)1), span_ends_loop(span, count)};
}

INLINE bool is_in_blocks(struct static_loop loop) {
  int32_t schedule = loop.schedule & SCHEDULE_WITHOUT_MODIFIERS;
  return schedule == SCHEDULE_STATIC || schedule == SCHEDULE_DISTRIBUTE;
}

INLINE struct share share_of(struct static_loop loop, uint32_t parts, uint32_t index) {
  if (is_in_blocks(loop))
    return single_span(balanced_block(loop.count, parts, index), loop.count);

  // The upper limit keeps the products below in range.
  uint64_t chunk = MIN(MAX(loop.chunk, (int64_t)1), (int64_t)1 << 32);
  if (__builtin_expect(chunk * parts > loop.headroom, false)) {
    // In `distribute parallel for` with chunks of one, clang's code ignores the end of the span.
    // So fewer threads take part, as many as make a stride that cannot wrap the counter.
    if (chunk == 1) {
      parts = (uint32_t)loop.headroom > 0 ? (uint32_t)loop.headroom : 1;
      return (struct share){{index < parts ? index : loop.count, 1},
                            parts,
                            (uint32_t)(loop.count - 1) % parts == index};
    }
    // The last stride would wrap the counter, so there must be only one round of chunks.
    chunk = MAX(chunk, (uint64_t)((uint32_t)loop.count / parts) + 1);
    uint64_t start = MIN(index * chunk, loop.count);
    return single_span((struct span){start, MIN(chunk, loop.count - start)}, loop.count);
  }
  return (struct share){
      {index * chunk, chunk}, chunk * parts, (loop.count - 1) / chunk % parts == index};
}

// For a loop that keeps to what device_abi.h says of a kernel that takes any share.
INLINE uint32_t any_number_of_teams(void) {
  uint32_t teams = gpu_block_count();
  GPU_NOTE(NOTE_TAKES_ANY_SHARE, teams);
  __builtin_assume(teams > 0 && teams <= INT32_MAX);
  return teams;
}

INLINE struct share share_among_teams(struct static_loop loop, uint32_t teams, uint32_t threads,
                                      uint32_t member) {
  uint32_t total = teams * threads;
  return share_of(loop, total, gpu_exchangeable_index(gpu_block() * threads + member, total));
}

// Clang 23 makes one such loop of a `distribute parallel for` that has a reduction. Only as many
// teams take part as keep the count of their threads within 32 bits.
INLINE struct share share_in_league(struct static_loop loop, uint32_t threads, uint32_t member) {
  uint32_t teams = tomte_slot_size ? any_number_of_teams() : gpu_block_count();
  teams = MIN(teams, (uint32_t)(UINT32_MAX / GPU_MAX_BLOCK_SIZE));
  if (gpu_block() >= teams)
    return single_span((struct span){loop.count, 0}, loop.count);
  return share_among_teams(loop, teams, threads, member);
}

INLINE struct share share_of_thread(struct static_loop loop, int32_t level) {
  struct share share;
  uint32_t threads = team_size_at(level);
  uint32_t member = member_at(level);
  // With a block for each thread, a longer chunk for the team would put neighbouring threads far
  // apart in memory. So the host must not choose one.
  if (level == LEVEL_REGION && is_in_blocks(loop))
    threads = revealing_share(threads);
  if ((loop.schedule & SCHEDULE_WITHOUT_MODIFIERS) == SCHEDULE_WHOLE_LEAGUE)
    share = share_in_league(loop, threads, member);
  else if (loop_spans_league(level))
    share = share_among_teams(loop, gpu_block_count(), threads, member);
  else if (level == LEVEL_REGION && tomte_in_doacross)
    share = single_span(member == 0 ? (struct span){0, loop.count} : (struct span){loop.count, 0},
                        loop.count);
  else
    share = share_of(loop, threads, member);
  loop_note_last(level, share.has_last);
  return share;
}

// Each chunk of `distribute parallel for` is a parallel region, with a reduction of its own. So
// where the program has left the choice open, a team gets a single chunk. That is the whole loop,
// whose iterations `for` then deals round the league, so that all teams share a costly stretch.
// It is a block instead if a step round the league could wrap the counter, or for a team of one
// thread, which may be in `distribute simd` and have no `for`.
INLINE struct share single_chunk(struct static_loop loop, uint32_t teams) {
  uint64_t threads = (uint64_t)gpu_block_size() * teams;
  bool spans_league = gpu_block_size() > 1 && threads <= MIN(loop.headroom, (uint64_t)UINT32_MAX);
  tomte_loop_spans_league = spans_league;
  struct span span = {0, loop.count};
  if (__builtin_expect(!spans_league, false))
    span = balanced_block(loop.count, teams, gpu_block());
  return (struct share){span, loop.count - span.start, span_ends_loop(span, loop.count)};
}

// For a combined loop without dist_schedule.
INLINE struct share default_share(struct static_loop loop) {
  uint32_t teams = any_number_of_teams();
  if (tomte_slot_size)
    return single_chunk(loop, teams);
  uint32_t iterations_each = ((uint32_t)(uintptr_t)tomte_launch & MOST_EXTRA_ITERATIONS) + 1;
  loop.chunk = (int64_t)gpu_block_size() * iterations_each;
  return share_of(loop, teams, gpu_block());
}

INLINE struct share share_of_team(struct static_loop loop, int32_t *is_last) {
  if (!kernel_is_written_spmd())
    return share_of(loop, gpu_block_count(), gpu_block());
  // Only the link step can tell the host that longer chunks will do.
  bool may_choose = (tomte_slot_size || GPU_HAS_LINK_STEP) && tomte_chunk_is_default;
  struct share share = may_choose ? default_share(loop)
                                  : share_of(loop, gpu_block_count(), revealing_share(gpu_block()));
  struct thread_record *record = thread_record_if_any();
  if (record && share.has_last)
    record->distribute_is_last = is_last;
  share.has_last &= gpu_thread() == 0 && (!loop_spans_league(LEVEL_REGION) || gpu_block() == 0);
  return share;
}

// A 64-bit counter never comes near its limit.
#define HEADROOM(type, maximum, upper)                                                             \
  (sizeof(type) == 8 ? UINT64_MAX : (uint64_t)((maximum) - (upper)))

#define DEFINE_STATIC_INIT(name, type, signed_type, maximum, is_for)                               \
  ALWAYS_INLINE void name(const struct ident *place, int32_t level, int32_t schedule,              \
                          int32_t *is_last, __typeof__(type) *lower, __typeof__(type) *upper,      \
                          __typeof__(signed_type) *stride, signed_type step, signed_type chunk) {  \
    type first = *lower;                                                                           \
    uint64_t count = sizeof(type) == 8 ? (uint64_t)*upper - first + 1                              \
                                       : (uint32_t)((uint32_t)*upper - first + 1);                 \
    struct static_loop loop = {schedule, count, chunk, HEADROOM(type, maximum, *upper)};           \
    struct share share = (is_for) ? share_of_thread(loop, level) : share_of_team(loop, is_last);   \
    *lower = (type)(first + share.span.start);                                                     \
    *upper = (type)(first + share.span.start + share.span.count - 1);                              \
    *stride = (signed_type)((is_for) ? gpu_plain_stride(share.stride) : share.stride);             \
    *is_last = share.has_last;                                                                     \
  }

#define DEFINE_STATIC_INITS(suffix, ...)                                                           \
  DEFINE_STATIC_INIT(__kmpc_for_static_init_##suffix, __VA_ARGS__, true)                           \
  DEFINE_STATIC_INIT(__kmpc_distribute_static_init_##suffix, __VA_ARGS__, false)

DEFINE_STATIC_INITS(4, int32_t, int32_t, INT32_MAX)
DEFINE_STATIC_INITS(4u, uint32_t, int32_t, UINT32_MAX)
DEFINE_STATIC_INITS(8, int64_t, int64_t, INT64_MAX)
DEFINE_STATIC_INITS(8u, uint64_t, int64_t, UINT64_MAX)

ALWAYS_INLINE void __kmpc_for_static_fini(const struct ident *place, int32_t level) {}
ALWAYS_INLINE void __kmpc_distribute_static_fini(const struct ident *place, int32_t level) {}

INLINE void set_in_doacross(int32_t level, bool value) {
  if (level != LEVEL_REGION)
    return;
  region_barrier();
  if (region_member() == 0)
    tomte_in_doacross = value;
  region_barrier();
}

ALWAYS_INLINE void __kmpc_doacross_init(const struct ident *place, int32_t level,
                                        int32_t dimension_count, const void *dimensions) {
  set_in_doacross(level, true);
}

ALWAYS_INLINE void __kmpc_doacross_fini(const struct ident *place, int32_t level) {
  set_in_doacross(level, false);
}

// One thread runs the iterations in order, so each dependence is already met.
void __kmpc_doacross_wait(const struct ident *place, int32_t level, const int64_t *iteration) {}
void __kmpc_doacross_post(const struct ident *place, int32_t level, const int64_t *iteration) {}

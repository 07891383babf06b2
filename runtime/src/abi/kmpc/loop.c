// Worksharing loops and distribute. Bounds are inclusive. Each entry point exists for four index
// types; they widen their arguments, and share code that computes modulo 2^64.
#include "loop/loop.h"
#include "abi/kmpc/kmpc.h"
#include "loop/doacross.h"
#include "loop/ordered.h"
#include "tool/work.h"

struct space {
  uint64_t first;
  uint64_t step;
  uint64_t trips;
};

// flang gives an empty loop as 0 to the largest unsigned value, so the count wraps in its own type.
#define SPACE(unsigned_type, lower, upper, step)                                                   \
  ((struct space){lower, step,                                                                     \
                  ((step) > 0 ? (upper) < (lower) : (lower) < (upper))                             \
                      ? 0                                                                          \
                      : (unsigned_type)count_trips(lower, upper, step)})

static inline uint64_t count_trips(uint64_t lower, uint64_t upper, int64_t step) {
  return step > 0 ? loop_trips(upper - lower, step) : loop_trips(lower - upper, -(uint64_t)step);
}

static inline uint64_t value_at(struct space space, uint64_t iteration) {
  return space.first + iteration * space.step;
}

static inline struct space part_of(struct space space, struct span span) {
  return (struct space){value_at(space, span.begin), space.step, span.end - span.begin};
}

// A thread's first chunk of a static loop, and the distance to its next.
struct share {
  struct span span;
  uint64_t stride;
  bool has_last;
};

static uint64_t simd_block(uint64_t trips, uint32_t parts, uint64_t width) {
  return divide_rounding_up(divide_rounding_up(trips, parts), width) * width;
}

static struct share share_chunks(uint64_t trips, uint32_t parts, uint32_t part, uint64_t chunk) {
  struct share share = {.span = chunk_at(saturating_product(chunk, part), chunk, trips),
                        .has_last = trips && (trips - 1) / chunk % parts == part};
  // Compiled code adds the stride in the index type, so it must not lead far past the end.
  share.stride = MAX(MIN(saturating_product(chunk, parts), trips - share.span.begin), 1);
  return share;
}

ALWAYS_INLINE struct share share_of(uint64_t trips, int32_t schedule, int64_t chunk) {
  const struct member *member = thread_current()->member;
  uint32_t parts = member_team_size(member);
  uint32_t part = member->number;
  schedule &= ~(KMPC_MONOTONIC | KMPC_NONMONOTONIC);
  if (schedule == KMPC_DISTRIBUTE || schedule == KMPC_DISTRIBUTE_CHUNKED) {
    parts = member->team->contention_group->league_size;
    part = member->team->contention_group->team_number;
  }
  chunk = MAX(chunk, 1);
  if (schedule == KMPC_STATIC_CHUNKED || schedule == KMPC_DISTRIBUTE_CHUNKED)
    return share_chunks(trips, parts, part, chunk);
  if (schedule == KMPC_STATIC_SIMD && trips)
    return share_chunks(trips, parts, part, simd_block(trips, parts, chunk));
  struct span span = static_block(trips, parts, part);
  return (struct share){span, MAX(trips - span.begin, 1),
                        span.begin < span.end && span.end == trips};
}

// Reports only the thread's first chunk: compiled code steps through the others by itself.
static HOOK void report_static(const struct ident *ident, int32_t schedule, uint64_t trips,
                               int64_t chunk, ENTRY_PARAMETERS) {
  ENTRY_PASSED(AT_IDENT);
  struct span span = share_of(trips, schedule, chunk).span;
  bool is_distribute = schedule == KMPC_DISTRIBUTE || schedule == KMPC_DISTRIBUTE_CHUNKED;
  bool is_sections = ident_has(ident, IDENT_SECTIONS);
  tool_work_begin(is_distribute ? ompt_work_distribute
                  : is_sections ? ompt_work_sections
                                : ompt_work_loop_static,
                  trips);
  if (is_sections && span.begin < span.end)
    tool_section_dispatch();
  else
    tool_work_dispatch(span.begin, span.end);
}

static struct schedule decode_schedule(const struct thread *thread, int32_t code, int64_t chunk,
                                       uint64_t trips) {
  struct schedule schedule = {.chunk = MAX(chunk, 1),
                              .monotonic = !(code & KMPC_NONMONOTONIC),
                              .guided_style = GUIDED_AS_LIBOMP};
  code &= ~(KMPC_MONOTONIC | KMPC_NONMONOTONIC);
  if (code >= KMPC_STATIC_CHUNKED + KMPC_ORDERED_OFFSET &&
      code <= KMPC_AUTO + KMPC_ORDERED_OFFSET) {
    schedule.ordered = true;
    code -= KMPC_ORDERED_OFFSET;
  }
  uint64_t simd_width = schedule.chunk;
  switch (code) {
  case KMPC_STATIC:
    schedule.chunk = 0;
    __attribute__((fallthrough));
  case KMPC_STATIC_CHUNKED:
  case KMPC_STATIC_SIMD:
    schedule.kind = SCHEDULE_STATIC;
    return schedule;
  case KMPC_GUIDED_SIMD:
    schedule.whole_chunks = true;
    __attribute__((fallthrough));
  case KMPC_GUIDED:
    schedule.kind = SCHEDULE_GUIDED;
    return schedule;
  case KMPC_AUTO:
    schedule.kind = SCHEDULE_AUTO;
    return schedule;
  case KMPC_RUNTIME:
    return loop_runtime_schedule(thread, schedule);
  case KMPC_RUNTIME_SIMD:
    schedule = loop_runtime_schedule(thread, schedule);
    schedule.whole_chunks = true;
    if (schedule.kind == SCHEDULE_AUTO || (schedule.kind == SCHEDULE_STATIC && !schedule.chunk)) {
      schedule.kind = SCHEDULE_STATIC;
      schedule.chunk = simd_block(trips, member_team_size(thread->member), simd_width);
    } else {
      schedule.chunk = MAX(schedule.chunk, 1) * simd_width;
    }
    return schedule;
  default: // libomp's own variants, which no clause asks for
    schedule.kind = SCHEDULE_DYNAMIC;
    return schedule;
  }
}

static void begin_dispatch(struct space space, int32_t schedule, int64_t chunk, bool has_last) {
  struct thread *thread = thread_current();
  struct loop *loop = &thread->member->loop;
  loop->first_value = space.first;
  loop->step = space.step;
  loop->has_last = has_last;
  loop_begin(thread->member, space.trips, decode_schedule(thread, schedule, chunk, space.trips));
}

// The arguments name types and pointers, so they cannot have parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_LOOP_ENTRIES(suffix, type, signed_type, unsigned_type)                              \
  ALWAYS_INLINE void store_share_##suffix(struct space space, struct share share, int32_t *last,   \
                                          type *lower, type *upper, signed_type *stride) {         \
    if (last)                                                                                      \
      *last = share.has_last;                                                                      \
    *lower = (type)value_at(space, share.span.begin);                                              \
    *upper = (type)value_at(space, share.span.end - 1);                                            \
    *stride = (signed_type)(share.stride * space.step);                                            \
  }                                                                                                \
                                                                                                   \
  EXPORT void __kmpc_for_static_init_##suffix(CALL_SITE, int32_t schedule, int32_t *last,          \
                                              type *lower, type *upper, signed_type *stride,       \
                                              signed_type step, signed_type chunk) {               \
    struct space space = SPACE(unsigned_type, *lower, *upper, step);                               \
    OBSERVE(report_static(ident, schedule, space.trips, chunk, ENTRY_ARGUMENTS));                  \
    struct share share = share_of(space.trips, schedule, chunk);                                   \
    store_share_##suffix(space, share, last, lower, upper, stride);                                \
  }                                                                                                \
                                                                                                   \
  EXPORT void __kmpc_team_static_init_##suffix(CALL_SITE, int32_t *last, type *lower, type *upper, \
                                               signed_type *stride, signed_type step,              \
                                               signed_type chunk) {                                \
    ENTRY_SCOPE(AT_IDENT);                                                                         \
    __kmpc_for_static_init_##suffix(ident, gtid, KMPC_DISTRIBUTE_CHUNKED, last, lower, upper,      \
                                    stride, step, chunk);                                          \
  }                                                                                                \
                                                                                                   \
  EXPORT void __kmpc_dist_for_static_init_##suffix(                                                \
      CALL_SITE, int32_t schedule, int32_t *last, type *lower, type *upper, type *team_upper,      \
      signed_type *stride, signed_type step, signed_type chunk) {                                  \
    struct space space = SPACE(unsigned_type, *lower, *upper, step);                               \
    struct share team = share_of(space.trips, KMPC_DISTRIBUTE, 0);                                 \
    space = part_of(space, team.span);                                                             \
    OBSERVE(report_static(ident, schedule, space.trips, chunk, ENTRY_ARGUMENTS));                  \
    struct share share = share_of(space.trips, schedule, chunk);                                   \
    share.has_last &= team.has_last;                                                               \
    *team_upper = (type)value_at(space, space.trips - 1);                                          \
    store_share_##suffix(space, share, last, lower, upper, stride);                                \
  }                                                                                                \
                                                                                                   \
  EXPORT void __kmpc_dispatch_init_##suffix(CALL_SITE, int32_t schedule, type lower, type upper,   \
                                            signed_type step, signed_type chunk) {                 \
    ENTRY(begin_dispatch(SPACE(unsigned_type, lower, upper, step), schedule, chunk, true),         \
          AT_IDENT);                                                                               \
  }                                                                                                \
                                                                                                   \
  EXPORT void __kmpc_dist_dispatch_init_##suffix(CALL_SITE, int32_t schedule, int32_t *last,       \
                                                 type lower, type upper, signed_type step,         \
                                                 signed_type chunk) {                              \
    struct space space = SPACE(unsigned_type, lower, upper, step);                                 \
    struct share team = share_of(space.trips, KMPC_DISTRIBUTE, 0);                                 \
    if (last)                                                                                      \
      *last = team.has_last;                                                                       \
    ENTRY(begin_dispatch(part_of(space, team.span), schedule, chunk, team.has_last), AT_IDENT);    \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE int32_t store_chunk_##suffix(uint64_t first, uint64_t end, bool is_last,           \
                                             uint64_t step, int32_t *last, type *lower,            \
                                             type *upper, signed_type *stride) {                   \
    *lower = (type)first;                                                                          \
    *upper = (type)(end - step);                                                                   \
    if (last)                                                                                      \
      *last = is_last;                                                                             \
    if (stride)                                                                                    \
      *stride = (signed_type)step;                                                                 \
    return 1;                                                                                      \
  }                                                                                                \
                                                                                                   \
  static NOINLINE int32_t next_slowly_##suffix(ENTRY_PARAMETERS, int32_t *last, type *lower,       \
                                               type *upper, signed_type *stride) {                 \
    struct member *member = thread_self->member;                                                   \
    const struct loop *loop = &member->loop;                                                       \
    struct span span;                                                                              \
    return loop_next_slowly(member, &span, return_address, frame) &&                               \
           store_chunk_##suffix(loop_value(loop, span.begin), loop_value(loop, span.end),          \
                                span.end == loop->trips && loop->has_last, loop->step, last,       \
                                lower, upper, stride);                                             \
  }                                                                                                \
                                                                                                   \
  EXPORT int32_t __kmpc_dispatch_next_##suffix(CALL_SITE, int32_t *last, type *lower, type *upper, \
                                               signed_type *stride) {                              \
    struct loop *loop = &thread_self->member->loop;                                                \
    uint64_t value = 0;                                                                            \
    if (!loop_next_quickly(loop, &value))                                                          \
      return next_slowly_##suffix(ENTRY_ARGUMENTS, last, lower, upper, stride);                    \
    return store_chunk_##suffix(value, value + loop->chunk_step, false, loop->step, last, lower,   \
                                upper, stride);                                                    \
  }                                                                                                \
                                                                                                   \
  /* The end of an ordered loop's iteration. Threads take turns by whole chunks. */                \
  EXPORT void __kmpc_dispatch_fini_##suffix(CALL_SITE) {}
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_LOOP_ENTRIES(4, int32_t, int32_t, uint32_t)
DEFINE_LOOP_ENTRIES(4u, uint32_t, int32_t, uint32_t)
DEFINE_LOOP_ENTRIES(8, int64_t, int64_t, uint64_t)
DEFINE_LOOP_ENTRIES(8u, uint64_t, int64_t, uint64_t)

// A static loop has no state, and a dynamic one has ended when it ran out or was cancelled.
EXPORT void __kmpc_for_static_fini(CALL_SITE) { ENTRY_HOOK(tool_work_end(), AT_IDENT); }
EXPORT void __kmpc_dispatch_deinit(CALL_SITE) { ENTRY_HOOK(tool_work_end(), AT_IDENT); }

EXPORT void __kmpc_ordered(CALL_SITE) { ENTRY(ordered_enter(thread_current()->member), AT_IDENT); }
EXPORT void __kmpc_end_ordered(CALL_SITE) { ENTRY(ordered_exit(thread_self->member), AT_IDENT); }

struct kmpc_dimension {
  int64_t lower;
  int64_t upper;
  int64_t step;
};

EXPORT void __kmpc_doacross_init(CALL_SITE, int32_t count, const struct kmpc_dimension *given) {
  struct member *member = thread_current()->member;
  struct doacross_dimension *dimensions = doacross_begin(member, count);
  if (!dimensions)
    return;
  for (int32_t i = 0; i < count; i++) {
    struct space space = SPACE(uint64_t, given[i].lower, given[i].upper, given[i].step);
    // Clang counts from 0 by 1 and gives the trip count, where the ABI has the last value. Without
    // this correction, a thread would wait for ever for a sink one past the end.
    if (given[i].lower == 0 && given[i].step == 1 && space.trips)
      space.trips--;
    dimensions[i] = (struct doacross_dimension){given[i].lower, given[i].step, space.trips};
  }
  doacross_start(member, ident_source(ident));
}

EXPORT void __kmpc_doacross_wait(CALL_SITE, const int64_t *iteration) {
  ENTRY(doacross_wait(thread_self->member, iteration), AT_IDENT);
}

EXPORT void __kmpc_doacross_post(CALL_SITE, const int64_t *iteration) {
  ENTRY(doacross_post(thread_self->member, iteration), AT_IDENT);
}

EXPORT void __kmpc_doacross_fini(CALL_SITE) { doacross_end(thread_self->member); }

// Loops that ask the runtime for each chunk: dynamic, guided, runtime and ordered ones.
//
// The region has one such loop at a time, in tomte_loop; a barrier at the start of the next waits
// for the stragglers of a nowait loop. In an ordered loop a chunk is handed out only once all
// earlier ones are done, so `ordered` itself has nothing to wait for. Until then a thread gets
// empty chunks rather than spinning here, which lets the other lanes of its warp move.
#include "constructs/loop.h"
#include "constructs/schedule.h"
#include "team/barrier.h"

// Not one of the compiler's: the first thread takes the whole loop.
enum { SCHEDULE_FIRST_THREAD = 1 };

INLINE void apply_runtime_schedule(int32_t *schedule, int64_t *chunk) {
  struct runtime_schedule chosen = runtime_schedule();
  uint32_t kind = chosen.kind & ~(uint32_t)omp_sched_monotonic;
  *chunk = chosen.chunk;
  if (kind == omp_sched_static)
    *schedule = chosen.chunk > 0 ? SCHEDULE_STATIC_CHUNKED : SCHEDULE_STATIC;
  else if (kind == omp_sched_dynamic)
    *schedule = SCHEDULE_DYNAMIC;
  else
    *schedule = kind == omp_sched_guided ? SCHEDULE_GUIDED : SCHEDULE_AUTO;
}

INLINE struct dispatched_loop describe_loop(int32_t schedule, uint64_t first, uint64_t count,
                                            int64_t chunk) {
  schedule &= SCHEDULE_WITHOUT_MODIFIERS;
  bool is_ordered = schedule >= SCHEDULE_STATIC_CHUNKED + SCHEDULE_ORDERED_OFFSET;
  if (is_ordered)
    schedule -= SCHEDULE_ORDERED_OFFSET;
  if (schedule == SCHEDULE_RUNTIME || schedule == SCHEDULE_RUNTIME_SIMD)
    apply_runtime_schedule(&schedule, &chunk);
  struct dispatched_loop loop = {.first = first,
                                 .count = count,
                                 .chunk = MIN((uint64_t)MAX(chunk, (int64_t)1), count),
                                 .schedule = SCHEDULE_DYNAMIC,
                                 .is_ordered = is_ordered};
  bool is_static = schedule == SCHEDULE_STATIC || schedule == SCHEDULE_STATIC_CHUNKED;
  if (tomte_in_doacross || (is_ordered && !is_static))
    loop.schedule = SCHEDULE_FIRST_THREAD;
  else if (is_static)
    loop.schedule = (uint8_t)schedule;
  else if (schedule == SCHEDULE_GUIDED || schedule == SCHEDULE_GUIDED_SIMD)
    loop.schedule = SCHEDULE_GUIDED;
  return loop;
}

static NOINLINE void start_loop(int32_t level, int32_t schedule, uint64_t first, uint64_t count,
                                int64_t chunk, bool spans_league) {
  struct thread_record *record = thread_record_if_any();
  if (level != LEVEL_REGION) {
    record->own_loop_first = first;
    record->own_loop_count = count;
    return;
  }
  struct span own = spans_league ? balanced_block(count, gpu_block_count(), gpu_block())
                                 : (struct span){0, count};
  struct dispatched_loop loop = describe_loop(schedule, first + own.start, own.count, chunk);
  loop.has_last = span_ends_loop(own, count);
  if (record)
    record->chunks_taken = 0;
  loop_note_last(level, false);
  region_barrier();
  if (region_member() == 0)
    tomte_loop = loop;
  region_barrier();
}

INLINE bool needs_records(int32_t level, int32_t schedule) {
  schedule &= SCHEDULE_WITHOUT_MODIFIERS;
  return level != LEVEL_REGION || (schedule != SCHEDULE_DYNAMIC && schedule != SCHEDULE_GUIDED);
}

INLINE struct span clip_to_loop(uint64_t start, uint64_t count) {
  start = MIN(start, tomte_loop.count);
  return (struct span){start, MIN(count, tomte_loop.count - start)};
}

// One lane takes neighbouring chunks for all the lanes that have come together.
INLINE struct span take_dynamic_chunk(void) {
  lane_mask lanes = gpu_active_lanes();
  uint32_t leader = __builtin_ctzl(lanes);
  uint64_t chunk = tomte_loop.chunk;
  if (tomte_loop.schedule == SCHEDULE_GUIDED) {
    uint64_t left = clip_to_loop(relaxed_load(&tomte_loop.next, IN_BLOCK), UINT64_MAX).count;
    uint32_t shift = 33 - __builtin_clz(region_size()); // at least twice the team
    chunk = gpu_broadcast(lanes, MAX(chunk, left >> shift), leader);
  }
  uint64_t start = 0;
  if (gpu_lane() == leader)
    start = relaxed_add(&tomte_loop.next, chunk * __builtin_popcountl(lanes), IN_BLOCK);
  uint32_t rank = __builtin_popcountl(lanes & gpu_first_lanes(gpu_lane()));
  return clip_to_loop(gpu_broadcast(lanes, start, leader) + rank * chunk, chunk);
}

INLINE struct span static_chunk(uint64_t round) {
  if (tomte_loop.schedule == SCHEDULE_STATIC_CHUNKED)
    return clip_to_loop((round * region_size() + region_member()) * tomte_loop.chunk,
                        tomte_loop.chunk);
  return round == 0 ? balanced_block(tomte_loop.count, region_size(), region_member())
                    : (struct span){0, 0};
}

// False once the thread has had all its chunks. The two fences pair with each other.
INLINE bool take_static_chunk(struct span *span) {
  struct thread_record *record = thread_record_if_any();
  if (record->holds_ordered_turn) {
    struct span done = static_chunk(record->chunks_taken - 1);
    record->holds_ordered_turn = false;
    gpu_fence_block();
    relaxed_store(&tomte_loop.next, done.start + done.count, IN_BLOCK);
  }
  *span = static_chunk(record->chunks_taken);
  if (span->count == 0)
    return false;
  if (tomte_loop.is_ordered) {
    // Keeps the compiler from making an inner loop of the lanes whose turn has not come.
    gpu_warp_sync(gpu_active_lanes());
    if (relaxed_load(&tomte_loop.next, IN_BLOCK) != span->start) {
      span->count = 0;
      return true;
    }
    gpu_fence_block();
    record->holds_ordered_turn = true;
  }
  record->chunks_taken++;
  return true;
}

INLINE bool take_region_chunk(struct span *span) {
  if (tomte_loop.schedule == SCHEDULE_DYNAMIC || tomte_loop.schedule == SCHEDULE_GUIDED) {
    *span = take_dynamic_chunk();
  } else if (tomte_loop.schedule != SCHEDULE_FIRST_THREAD) {
    return take_static_chunk(span);
  } else if (region_member() == 0) {
    *span = clip_to_loop(tomte_loop.next, UINT64_MAX);
    tomte_loop.next = tomte_loop.count;
  }
  return span->count > 0;
}

struct chunk {
  uint64_t lower, upper;
  bool exists, is_last;
};

static NOINLINE struct chunk next_chunk(int32_t level) {
  if (level != LEVEL_REGION) {
    struct thread_record *record = thread_record_if_any();
    uint64_t count = record->own_loop_count;
    record->own_loop_count = 0;
    return (struct chunk){record->own_loop_first, record->own_loop_first + count - 1, count > 0,
                          true};
  }
  struct span span = {0, 0};
  if (!take_region_chunk(&span))
    return (struct chunk){.exists = false};
  bool is_last = tomte_loop.has_last && span_ends_loop(span, tomte_loop.count);
  loop_note_last(level, is_last);
  uint64_t lower = tomte_loop.first + span.start;
  return (struct chunk){lower, lower + span.count - 1, true, is_last};
}

#define DEFINE_DISPATCH(suffix, type, signed_type)                                                 \
  ALWAYS_INLINE void __kmpc_dispatch_init_##suffix(const struct ident *place, int32_t level,       \
                                                   int32_t schedule, type lower, type upper,       \
                                                   signed_type step, signed_type chunk) {          \
    if (needs_records(level, schedule))                                                            \
      records();                                                                                   \
    start_loop(level, schedule, lower, upper < lower ? 0 : (uint64_t)upper - lower + 1, chunk,     \
               loop_spans_league(level));                                                          \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE int32_t __kmpc_dispatch_next_##suffix(                                             \
      const struct ident *place, int32_t level, int32_t *is_last, __typeof__(type) *lower,         \
      __typeof__(type) *upper, __typeof__(signed_type) *stride) {                                  \
    struct chunk chunk = next_chunk(level);                                                        \
    if (!chunk.exists)                                                                             \
      return false;                                                                                \
    *is_last = chunk.is_last;                                                                      \
    *lower = (type)chunk.lower;                                                                    \
    *upper = (type)chunk.upper;                                                                    \
    *stride = 1;                                                                                   \
    return true;                                                                                   \
  }                                                                                                \
                                                                                                   \
  void __kmpc_dispatch_fini_##suffix(const struct ident *place, int32_t level) {}

DEFINE_DISPATCH(4, int32_t, int32_t)
DEFINE_DISPATCH(4u, uint32_t, int32_t)
DEFINE_DISPATCH(8, int64_t, int64_t)
DEFINE_DISPATCH(8u, uint64_t, int64_t)

void __kmpc_dispatch_deinit(const struct ident *place, int32_t level) {}
void __kmpc_ordered(const struct ident *place, int32_t level) {}
void __kmpc_end_ordered(const struct ident *place, int32_t level) {}

// Worksharing loops and sections. Upper bounds are exclusive. gcc has an entry point for each
// combination of schedule, modifier and index type, and all of them end in `start`.
#include "loop/loop.h"
#include "abi/gomp/gomp.h"
#include "loop/doacross.h"
#include "loop/ordered.h"
#include "loop/team_memory.h"
#include "team/barrier.h"
#include "team/fork.h"
#include "tool/work.h"

#include <omp.h>
#include <stdarg.h>

typedef unsigned long long ull;
_Static_assert(sizeof(long) == sizeof(uint64_t), "one code for both index types");

// The schedule argument of the general entry points.
enum { RUNTIME, STATIC, DYNAMIC, GUIDED, NONMONOTONIC_RUNTIME };
enum { KIND_MASK = 0x7fffffff }; // leaves out the monotonic modifier

static const enum schedule_kind DEFAULT_RUNTIME_SCHEDULE = SCHEDULE_DYNAMIC;

// libgomp's version of omp_get_schedule.
EXPORT void gomp_get_schedule(omp_sched_t *kind, int *chunk_size) {
  omp_get_schedule(kind, chunk_size);
  if (!thread_current()->task->icvs.schedule_is_chosen) {
    *kind = (omp_sched_t)DEFAULT_RUNTIME_SCHEDULE;
    *chunk_size = 1;
  }
}

EXPORT void gomp_get_schedule_8(omp_sched_t *kind, int64_t *chunk_size) {
  int narrow = 0;
  gomp_get_schedule(kind, &narrow);
  *chunk_size = narrow;
}

struct request {
  uint64_t first;
  uint64_t end;
  uint64_t step;
  uint64_t trips;
  long schedule;
  uint64_t chunk;
  bool ordered;
  bool is_sections;
};

static struct request describe(bool up, bool empty, uint64_t first, uint64_t end, uint64_t step,
                               long schedule, uint64_t chunk) {
  uint64_t trips = empty ? 0 : loop_trips_before(up, first, end, step);
  return (struct request){first, end, step, trips, schedule, chunk, false, false};
}

static struct request signed_loop(long first, long end, long step, long schedule, long chunk) {
  return describe(step > 0, step > 0 ? first >= end : first <= end, first, end, step, schedule,
                  MAX(chunk, 0));
}

static struct request unsigned_loop(bool up, ull first, ull end, ull step, long schedule,
                                    ull chunk) {
  return describe(up, up ? first >= end : first <= end, first, end, step, schedule, chunk);
}

static struct request ordered(struct request request) {
  request.ordered = true;
  return request;
}

// libgomp hands chunks out in order whatever the modifier, and programs have come to rely on that.
static void begin(struct thread *thread, const struct request *request) {
  long kind = request->schedule & KIND_MASK;
  struct schedule schedule = {.kind = (enum schedule_kind)kind,
                              .chunk = request->chunk,
                              .monotonic = true,
                              .guided_style = GUIDED_AS_LIBGOMP,
                              .ordered = request->ordered,
                              .is_sections = request->is_sections};
  if (kind == RUNTIME || kind == NONMONOTONIC_RUNTIME) {
    schedule = loop_runtime_schedule(thread, schedule);
    if (!thread->task->icvs.schedule_is_chosen)
      schedule.kind = DEFAULT_RUNTIME_SCHEDULE;
  }
  struct loop *loop = &thread->member->loop;
  loop->first_value = request->first;
  loop->step = request->step;
  loop->end_value = request->end;
  loop->next_section = loop->end_section = 0;
  loop_begin(thread->member, request->trips, schedule);
}

static NOINLINE bool next_slowly(void *first, void *end, ENTRY_PARAMETERS) {
  struct member *member = thread_self->member;
  const struct loop *loop = &member->loop;
  struct span span;
  if (!loop_next_slowly(member, &span, return_address, frame))
    return false;
  *(uint64_t *)first = loop_value(loop, span.begin);
  *(uint64_t *)end = span.end == loop->trips ? loop->end_value : loop_value(loop, span.end);
  return true;
}

ALWAYS_INLINE bool next(void *first, void *end) {
  struct loop *loop = &thread_self->member->loop;
  uint64_t value = 0;
  if (!loop_next_quickly(loop, &value))
    return next_slowly(first, end, ENTRY_ARGUMENTS);
  *(uint64_t *)end = value + loop->chunk_step;
  *(uint64_t *)first = value;
  return true;
}

// `*memory` arrives as a size, and is replaced by that much zeroed memory that the team shares.
// Compiled code uses it for scans and conditional lastprivates.
static void begin_extras(struct thread *thread, uintptr_t *reductions, void **memory) {
  if (reductions)
    gomp_begin_workshare_reductions(thread, reductions);
  if (memory)
    *memory = thread->member->loop_memory = team_memory_acquire(thread->member, (size_t)*memory);
}

// With no `first`, compiled code divides the loop itself and wants only the extras.
static bool begin_and_take(struct request request, void *first, void *end, uintptr_t *reductions,
                           void **memory) {
  struct thread *thread = thread_self;
  begin_extras(thread, reductions, memory);
  if (!first)
    return true;
  begin(thread, &request);
  return next(first, end);
}

// This and the other ALWAYS_INLINE functions must be inlined, so that a tool gets the return
// address of the entry point.
ALWAYS_INLINE bool start(struct request request, void *first, void *end, uintptr_t *reductions,
                         void **memory) {
  GOMP_ENTRY();
  return begin_and_take(request, first, end, reductions, memory);
}

ALWAYS_INLINE bool start_doacross(unsigned count, const void *trip_counts, long schedule,
                                  uint64_t chunk, void *first, void *end, uintptr_t *reductions,
                                  void **memory) {
  const uint64_t *trips = trip_counts;
  struct member *member = thread_current()->member;
  struct doacross_dimension *dimensions = doacross_begin(member, (int)count);
  for (unsigned i = 0; dimensions && i < count; i++)
    dimensions[i] = (struct doacross_dimension){0, 1, trips[i]};
  if (dimensions)
    doacross_start(member, NULL);
  return start(unsigned_loop(true, 0, trips[0], 1, schedule, chunk), first, end, reductions,
               memory);
}

static void run_combined(struct thread *thread, void *const *words) {
  begin(thread, words[2]);
  call_body((gomp_function *)words[0], words[1]);
}

ALWAYS_INLINE void parallel_loop(gomp_function *function, void *data, unsigned size, unsigned flags,
                                 struct request request) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(.body = function);
  fork_run(thread, gomp_prepare_team(thread, size, flags),
           &(struct region){run_combined, {(void *)function, data, &request}});
}

// Before gcc 4.9, compiled code called the function itself, and then GOMP_parallel_end.
ALWAYS_INLINE void start_parallel_loop(gomp_function *function, void *data, unsigned size,
                                       struct request request) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(.program_runs_region = true);
  struct team *team = gomp_prepare_team(thread, size, 0);
  struct request *lasting = team->region_memory = HEAP_NEW(struct request);
  *lasting = request;
  fork_start(team, &(struct region){run_combined, {(void *)function, data, lasting}});
  begin(thread, lasting);
}

EXPORT bool GOMP_loop_dynamic_next(long *first, long *end) { return next(first, end); }
EXPORT bool GOMP_loop_ull_dynamic_next(ull *first, ull *end) { return next(first, end); }

// The schedules that take a chunk size have one more parameter.
#define WITH_CHUNK(type) type chunk,
#define WITH_CHUNK_VALUE chunk
#define NO_CHUNK(type)
#define NO_CHUNK_VALUE 0

#define DEFINE_START(name, modify, schedule, CHUNK)                                                \
  EXPORT bool GOMP_loop_##name##_start(long from, long to, long step, CHUNK(long) long *first,     \
                                       long *end) {                                                \
    return start(modify(signed_loop(from, to, step, schedule, CHUNK##_VALUE)), first, end, NULL,   \
                 NULL);                                                                            \
  }                                                                                                \
  EXPORT bool GOMP_loop_ull_##name##_start(bool up, ull from, ull to, ull step,                    \
                                           CHUNK(ull) ull *first, ull *end) {                      \
    return start(modify(unsigned_loop(up, from, to, step, schedule, CHUNK##_VALUE)), first, end,   \
                 NULL, NULL);                                                                      \
  }

#define DEFINE_NEXT(name)                                                                          \
  ALIAS(GOMP_loop_##name##_next, GOMP_loop_dynamic_next);                                          \
  ALIAS(GOMP_loop_ull_##name##_next, GOMP_loop_ull_dynamic_next);

#define DEFINE_COMBINED(name, schedule, CHUNK)                                                     \
  EXPORT void GOMP_parallel_loop_##name(gomp_function *function, void *data, unsigned size,        \
                                        long from, long to, long step,                             \
                                        CHUNK(long) unsigned flags) {                              \
    parallel_loop(function, data, size, flags,                                                     \
                  signed_loop(from, to, step, schedule, CHUNK##_VALUE));                           \
  }

#define DEFINE_DOACROSS(prefix, type, name, schedule, CHUNK)                                       \
  EXPORT bool prefix##doacross_##name##_start(unsigned count, const type *trips,                   \
                                              CHUNK(type) void *first, void *end) {                \
    return start_doacross(count, trips, schedule, CHUNK##_VALUE, first, end, NULL, NULL);          \
  }

// The four schedules of OpenMP 4.0.
#define DEFINE_MONOTONIC(name, kind, CHUNK)                                                        \
  DEFINE_START(name, , kind, CHUNK)                                                                \
  DEFINE_START(ordered_##name, ordered, kind, CHUNK)                                               \
  DEFINE_NEXT(ordered_##name)                                                                      \
  DEFINE_COMBINED(name, kind, CHUNK)                                                               \
  DEFINE_DOACROSS(GOMP_loop_, long, name, kind, CHUNK)                                             \
  DEFINE_DOACROSS(GOMP_loop_ull_, ull, name, kind, CHUNK)

#define DEFINE_NONMONOTONIC(name, kind, CHUNK)                                                     \
  DEFINE_START(name, , kind, CHUNK)                                                                \
  DEFINE_NEXT(name)                                                                                \
  DEFINE_COMBINED(name, kind, CHUNK)

DEFINE_MONOTONIC(static, STATIC, WITH_CHUNK)
DEFINE_MONOTONIC(dynamic, DYNAMIC, WITH_CHUNK)
DEFINE_MONOTONIC(guided, GUIDED, WITH_CHUNK)
DEFINE_MONOTONIC(runtime, RUNTIME, NO_CHUNK)
DEFINE_NEXT(static)
DEFINE_NEXT(guided)
DEFINE_NEXT(runtime)
DEFINE_NONMONOTONIC(nonmonotonic_dynamic, DYNAMIC, WITH_CHUNK)
DEFINE_NONMONOTONIC(nonmonotonic_guided, GUIDED, WITH_CHUNK)
DEFINE_NONMONOTONIC(nonmonotonic_runtime, RUNTIME, NO_CHUNK)
DEFINE_NONMONOTONIC(maybe_nonmonotonic_runtime, RUNTIME, NO_CHUNK)

#define DEFINE_COMBINED_START(name, kind)                                                          \
  EXPORT void GOMP_parallel_loop_##name##_start(gomp_function *function, void *data,               \
                                                unsigned size, long from, long to, long step,      \
                                                long chunk) {                                      \
    start_parallel_loop(function, data, size, signed_loop(from, to, step, kind, chunk));           \
  }

DEFINE_COMBINED_START(static, STATIC)
DEFINE_COMBINED_START(dynamic, DYNAMIC)
DEFINE_COMBINED_START(guided, GUIDED)

EXPORT void GOMP_parallel_loop_runtime_start(gomp_function *function, void *data, unsigned size,
                                             long from, long to, long step) {
  start_parallel_loop(function, data, size, signed_loop(from, to, step, RUNTIME, 0));
}

#define EXTRAS uintptr_t *reductions, void **memory

EXPORT bool GOMP_loop_start(long from, long to, long step, long schedule, long chunk, long *first,
                            long *end, EXTRAS) {
  return start(signed_loop(from, to, step, schedule, chunk), first, end, reductions, memory);
}

EXPORT bool GOMP_loop_ordered_start(long from, long to, long step, long schedule, long chunk,
                                    long *first, long *end, EXTRAS) {
  return start(ordered(signed_loop(from, to, step, schedule, chunk)), first, end, reductions,
               memory);
}

EXPORT bool GOMP_loop_ull_start(bool up, ull from, ull to, ull step, long schedule, ull chunk,
                                ull *first, ull *end, EXTRAS) {
  return start(unsigned_loop(up, from, to, step, schedule, chunk), first, end, reductions, memory);
}

EXPORT bool GOMP_loop_ull_ordered_start(bool up, ull from, ull to, ull step, long schedule,
                                        ull chunk, ull *first, ull *end, EXTRAS) {
  return start(ordered(unsigned_loop(up, from, to, step, schedule, chunk)), first, end, reductions,
               memory);
}

EXPORT bool GOMP_loop_doacross_start(unsigned count, const void *trips, long schedule, long chunk,
                                     void *first, void *end, EXTRAS) {
  return start_doacross(count, trips, schedule, chunk, first, end, reductions, memory);
}
ALIAS(GOMP_loop_ull_doacross_start, GOMP_loop_doacross_start);

static void end_loop(struct member *member) {
  OBSERVE(tool_work_end());
  loop_end(member);
  doacross_end(member);
  if (UNLIKELY(member->loop_memory)) {
    team_memory_release(member, member->loop_memory);
    member->loop_memory = NULL;
  }
}

EXPORT void GOMP_loop_end_nowait(void) { ENTRY(end_loop(thread_self->member)); }

EXPORT bool GOMP_loop_end_cancel(void) {
  ENTRY_SCOPE(.barrier = ompt_sync_region_barrier_implicit_workshare);
  end_loop(thread_self->member);
  return barrier_wait(thread_self);
}

EXPORT void GOMP_loop_end(void) {
  ENTRY(GOMP_loop_end_cancel(), .barrier = ompt_sync_region_barrier_implicit_workshare);
}

EXPORT void GOMP_ordered_start(void) {
  struct thread *thread = thread_current();
  ENTRY(ordered_enter(thread->member));
}

EXPORT void GOMP_ordered_end(void) { ENTRY(ordered_exit(thread_self->member)); }

EXPORT void GOMP_doacross_post(const int64_t *iteration) {
  ENTRY(doacross_post(thread_self->member, iteration));
}
ALIAS(GOMP_doacross_ull_post, GOMP_doacross_post);

EXPORT __attribute__((flatten)) void GOMP_doacross_wait(int64_t first, ...) {
  struct member *member = thread_self->member;
  int64_t *iteration = member->doacross.sink;
  if (!iteration)
    return;
  iteration[0] = first;
  va_list others;
  va_start(others, first);
  for (int i = 1; i < member->doacross.dimension_count; i++)
    iteration[i] = va_arg(others, int64_t);
  va_end(others);
  ENTRY(doacross_wait(member, iteration));
}
ALIAS(GOMP_doacross_ull_wait, GOMP_doacross_wait);

// Sections are numbered from 1, and 0 says that there are no more.
static struct request sections(unsigned count) {
  struct request request = unsigned_loop(true, 1, count + 1ULL, 1, DYNAMIC, 1);
  request.is_sections = true;
  return request;
}

EXPORT unsigned GOMP_sections_next(void) {
  ENTRY_SCOPE();
  struct loop *loop = &thread_self->member->loop;
  if (loop->next_section == loop->end_section && !next(&loop->next_section, &loop->end_section))
    return 0;
  OBSERVE(tool_section_dispatch());
  return loop->next_section++;
}

EXPORT unsigned GOMP_sections2_start(unsigned count, EXTRAS) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE();
  struct request request = sections(count);
  begin_extras(thread, reductions, memory);
  begin(thread, &request);
  return GOMP_sections_next();
}

EXPORT unsigned GOMP_sections_start(unsigned count) {
  GOMP_ENTRY();
  return GOMP_sections2_start(count, NULL, NULL);
}

EXPORT void GOMP_parallel_sections(gomp_function *function, void *data, unsigned size,
                                   unsigned count, unsigned flags) {
  parallel_loop(function, data, size, flags, sections(count));
}

EXPORT void GOMP_parallel_sections_start(gomp_function *function, void *data, unsigned size,
                                         unsigned count) {
  start_parallel_loop(function, data, size, sections(count));
}

ALIAS(GOMP_sections_end, GOMP_loop_end);
ALIAS(GOMP_sections_end_cancel, GOMP_loop_end_cancel);
ALIAS(GOMP_sections_end_nowait, GOMP_loop_end_nowait);

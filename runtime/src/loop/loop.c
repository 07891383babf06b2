#include "loop/loop.h"

#include "loop/guided.h"
#include "loop/ordered.h"
#include "loop/stealing.h"
#include "loop/workshare.h"
#include "settings/settings.h"
#include "tool/work.h"

struct schedule loop_runtime_schedule(const struct thread *thread, struct schedule schedule) {
  const struct icvs *icvs = &thread->task->icvs;
  schedule.kind = icvs->schedule_kind;
  schedule.chunk = MAX(icvs->schedule_chunk, 0);
  schedule.monotonic |= icvs->schedule_monotonic;
  return schedule;
}

static void begin_static(struct member *member, uint64_t chunk) {
  struct loop *loop = &member->loop;
  int size = member_team_size(member);
  loop->method = LOOP_STATIC;
  if (chunk) {
    loop->chunk = chunk;
    loop->next = saturating_product(chunk, member->number);
    loop->stride = saturating_product(chunk, size);
  } else {
    struct span block = static_block(loop->trips, size, member->number);
    loop->chunk = block.end - block.begin;
    loop->next = block.begin;
    loop->stride = UINT64_MAX;
  }
}

// With fewer, the threads would spend longer on looking at each other's words.
enum { FEWEST_CHUNKS_PER_THIEF = 2 };

static void begin_dynamic(struct member *member, bool monotonic) {
  struct loop *loop = &member->loop;
  uint64_t chunks = divide_rounding_up(loop->trips, loop->chunk);
  loop->chunk_step = loop->chunk * loop->step;
  loop->has_range = !loop->ordered && chunks <= INT32_MAX;
  if (!loop->has_range) {
    loop->method = LOOP_SHARED_COUNTER;
  } else if (monotonic || chunks < (uint64_t)FEWEST_CHUNKS_PER_THIEF * member_team_size(member)) {
    loop->method = LOOP_SHARED_RANGE;
    loop->claims = loop->progress;
    loop->first_range = (chunks - 1) << 32;
  } else {
    stealing_begin(member);
  }
}

static ompt_work_t work_kind(struct schedule schedule) {
  static const ompt_work_t kinds[] = {[SCHEDULE_STATIC] = ompt_work_loop_static,
                                      [SCHEDULE_DYNAMIC] = ompt_work_loop_dynamic,
                                      [SCHEDULE_GUIDED] = ompt_work_loop_guided,
                                      [SCHEDULE_AUTO] = ompt_work_loop_other};
  return schedule.is_sections ? ompt_work_sections : kinds[schedule.kind];
}

void loop_begin(struct member *member, uint64_t trips, struct schedule schedule) {
  struct loop *loop = &member->loop;
  bool alone = member_team_size(member) == 1;
  bool is_static = alone || schedule.kind == SCHEDULE_STATIC || schedule.kind == SCHEDULE_AUTO;
  OBSERVE(tool_work_begin(work_kind(schedule), trips));
  loop->trips = trips;
  loop->ordered = schedule.ordered && !alone;
  loop->has_range = false;
  loop->whole_chunks = schedule.whole_chunks;
  if (!trips) {
    loop_end(member);
    return;
  }
  if (loop->ordered || !is_static) {
    workshare_enter(member);
    loop->progress = workshare_team_word(member);
  }
  if (is_static) {
    begin_static(member, alone || schedule.kind == SCHEDULE_AUTO ? 0 : schedule.chunk);
    return;
  }
  loop->chunk = MAX(MIN(schedule.chunk, trips), 1);
  // Clang calls a doacross loop nonmonotonic, but a thread must not wait for a chunk that it has
  // passed over.
  bool monotonic = schedule.monotonic || schedule.ordered || member->doacross.shared ||
                   settings.forces_monotonic;
  if (schedule.kind == SCHEDULE_GUIDED)
    guided_begin(loop, schedule.guided_style, member_team_size(member));
  else
    begin_dynamic(member, monotonic);
}

static struct span next_static(struct loop *loop) {
  struct span span = chunk_at(loop->next, loop->chunk, loop->trips);
  if (__builtin_add_overflow(loop->next, loop->stride, &loop->next))
    loop->next = UINT64_MAX;
  return span;
}

static struct span numbered_chunk(const struct loop *loop, uint64_t number) {
  return chunk_at(saturating_product(number, loop->chunk), loop->chunk, loop->trips);
}

static NOINLINE bool next_outside_range(struct member *member, struct span *span) {
  struct loop *loop = &member->loop;
  if (loop->ordered)
    ordered_finish_chunk(member);
  uint64_t number = member->number;
  switch (loop->method) {
  case LOOP_STATIC:
    *span = next_static(loop);
    break;
  case LOOP_SHARED_COUNTER:
    // It counts chunks rather than iterations, so it cannot wrap.
    number = atomic_fetch_add_explicit(loop->progress, 1, memory_order_relaxed);
    *span = numbered_chunk(loop, number);
    break;
  case LOOP_SHARED_RANGE:
    *span = numbered_chunk(loop, loop->next);
    loop_end(member);
    break;
  case LOOP_GUIDED:
    *span = guided_next(loop, &number);
    break;
  case LOOP_STEALING:
    *span = stealing_next(member);
    break;
  case LOOP_FINISHED:
    *span = (struct span){0, 0};
    break;
  }
  if (span->begin == span->end) {
    loop_end(member);
    return false;
  }
  if (loop->ordered)
    ordered_begin_chunk(member, *span, number);
  return true;
}

static HOOK bool next_observed(struct member *member, struct span *span, ENTRY_PARAMETERS) {
  struct tool_task *entered =
      tool_enter(&(struct tool_call){.return_address = return_address, .frame = frame});
  uint32_t chunk = 0;
  bool has_more = loop_take_from_range(&member->loop, &chunk);
  if (has_more)
    *span = numbered_chunk(&member->loop, chunk);
  else
    has_more = next_outside_range(member, span);
  if (has_more)
    tool_work_dispatch(span->begin, span->end);
  else
    tool_work_end();
  if (entered)
    tool_leave(entered);
  return has_more;
}

bool loop_next_slowly(struct member *member, struct span *span, ENTRY_PARAMETERS) {
  return OBSERVED ? next_observed(member, span, return_address, frame)
                  : next_outside_range(member, span);
}

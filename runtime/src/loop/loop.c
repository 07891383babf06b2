#include "loop/loop.h"

#include "loop/ordered.h"
#include "loop/stealing.h"
#include "loop/workshare.h"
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
  loop->turn_begin = loop->turn_end = 0;
  loop->whole_chunks = schedule.whole_chunks;
  loop->shared = NULL;
  if (loop->ordered || !is_static) {
    loop->shared = workshare_enter(member);
    if (!loop->shared) {
      loop->method = LOOP_FINISHED;
      return;
    }
  }
  if (is_static) {
    begin_static(member, alone || schedule.kind == SCHEDULE_AUTO ? 0 : schedule.chunk);
    return;
  }
  loop->chunk = MAX(MIN(schedule.chunk, trips), 1);
  loop->next = loop->guided_chunks = 0;
  if (schedule.kind == SCHEDULE_GUIDED)
    loop->method = LOOP_GUIDED;
  else if (schedule.monotonic || schedule.ordered || !stealing_begin(member))
    loop->method = LOOP_SHARED_COUNTER;
}

static struct span next_static(struct loop *loop) {
  struct span span = chunk_at(loop->next, loop->chunk, loop->trips);
  if (__builtin_add_overflow(loop->next, loop->stride, &loop->next))
    loop->next = UINT64_MAX;
  return span;
}

// Counts chunks rather than iterations, so that the counter cannot wrap.
static struct span next_from_counter(const struct loop *loop) {
  uint64_t number = atomic_fetch_add_explicit(&loop->shared->progress, 1, memory_order_relaxed);
  return chunk_at(saturating_product(number, loop->chunk), loop->chunk, loop->trips);
}

// A chunk is half of an even share of what is left, so that costly first iterations can be made
// up for. Every thread can work out that sequence, so claiming a chunk is one addition.
static struct span next_guided(struct loop *loop, int size) {
  uint64_t number = atomic_fetch_add_explicit(&loop->shared->progress, 1, memory_order_relaxed);
  struct span span;
  do {
    uint64_t left = loop->trips - loop->next;
    uint64_t share = divide_rounding_up(left, 2 * (uint64_t)size);
    if (loop->whole_chunks)
      share -= share % loop->chunk;
    span = chunk_at(loop->next, MAX(share, loop->chunk), loop->trips);
    loop->next = span.end;
  } while (loop->guided_chunks++ < number && span.begin < span.end);
  return span;
}

bool loop_next_slowly(struct member *member, struct span *span) {
  struct loop *loop = &member->loop;
  if (loop->ordered)
    ordered_finish_chunk(member);
  switch (loop->method) {
  case LOOP_STATIC:
    *span = next_static(loop);
    break;
  case LOOP_SHARED_COUNTER:
    *span = next_from_counter(loop);
    break;
  case LOOP_GUIDED:
    *span = next_guided(loop, member_team_size(member));
    break;
  case LOOP_STEALING:
    *span = stealing_next(member);
    break;
  case LOOP_LAST_CHUNK_TAKEN:
  case LOOP_FINISHED:
    *span = (struct span){0, 0};
    break;
  }
  if (span->begin == span->end) {
    loop_end(member);
    return false;
  }
  if (loop->ordered)
    ordered_begin_chunk(loop, *span);
  return true;
}

bool loop_next_observed(struct member *member, struct span *span, ENTRY_PARAMETERS) {
  struct tool_task *entered =
      tool_enter(&(struct tool_call){.return_address = return_address, .frame = frame});
  bool has_more = loop_next_unobserved(member, span);
  if (has_more)
    tool_work_dispatch(span->begin, span->end);
  else
    tool_work_end();
  if (entered)
    tool_leave(entered);
  return has_more;
}

void loop_end(struct member *member) {
  struct loop *loop = &member->loop;
  if (loop->shared)
    workshare_leave(member, loop->shared,
                    loop->method == LOOP_STEALING || loop->method == LOOP_LAST_CHUNK_TAKEN);
  loop->shared = NULL;
  loop->ordered = false;
  loop->method = LOOP_FINISHED;
}

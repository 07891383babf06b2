// One thread creating every task would be the bottleneck of a large team. So the queued tasks are
// ranges of tasks yet to be created. Whoever runs a range queues its upper halves, and creates and
// runs the rest one by one.
//
// The first range is a child of the encountering task, and stands for all the tasks in a taskwait.
// It keeps the loop's record, and completes only when the last range has been run.
#include "task/taskloop.h"

#include "task/free_agents.h"
#include "task/submit.h"
#include "tool/work.h"

// The default number of tasks, and the most of the loop that a thread keeps to itself while others
// are idle. Enough to even out iterations of unequal cost.
enum { PARTS_PER_THREAD = 8 };
// Less work than this is finished sooner than a thief could take half of it. That is an estimate
// from the tasks so far, so it is made again after a few more.
enum { NANOSECONDS_WORTH_SHARING = 3000, TASKS_PER_ESTIMATE = 64 };

struct division {
  uint64_t tasks;
  uint64_t size;         // of the smaller tasks
  uint64_t larger_tasks; // the first ones have one iteration more
};

struct whole {
  struct taskloop loop;
  struct division division;
  struct task *task;
  _Alignas(CACHE_LINE) _Atomic uint64_t tasks_left;
  _Atomic uint64_t nanoseconds_per_task; // in the range that ended last, or 0
};

struct range {
  struct whole *whole;
  uint64_t begin;
  uint64_t end;
};

static struct division divide(const struct taskloop *loop, int team_size) {
  uint64_t value = loop->clause == TASKLOOP_DEFAULT ? 0 : loop->clause_value;
  if (value && loop->clause == TASKLOOP_GRAINSIZE && loop->strict)
    return (struct division){loop->trips / value + (loop->trips % value != 0), value, 0};
  uint64_t tasks = (uint64_t)PARTS_PER_THREAD * team_size;
  if (value)
    tasks = loop->clause == TASKLOOP_GRAINSIZE ? loop->trips / value : value;
  tasks = MAX(MIN(tasks, loop->trips), 1);
  return (struct division){MIN(tasks, loop->trips), loop->trips / tasks, loop->trips % tasks};
}

static struct task *create(struct thread *thread, const struct task_pattern *pattern) {
  struct task *task =
      task_create(thread, pattern->flags, pattern->entry, pattern->bytes, pattern->alignment);
  task->destructor = pattern->destructor;
  if (pattern->priority > 0)
    submit_set_priority(task, pattern->priority);
  return task;
}

// The first iteration of a task, or `trips` after the last.
ALWAYS_INLINE uint64_t first_of(const struct taskloop *loop, struct division division,
                                uint64_t number) {
  return number == division.tasks ? loop->trips
                                  : number * division.size + MIN(number, division.larger_tasks);
}

ALWAYS_INLINE void set_bounds(const struct taskloop *loop, uint64_t *words, uint64_t first,
                              uint64_t end) {
  const struct task_pattern *pattern = &loop->pattern;
  words[pattern->first_word] = loop->first + first * loop->step;
  words[pattern->bound_word] = loop->first + (end - pattern->bound_is_inclusive) * loop->step;
}

static void fill(struct task *task, const struct taskloop *loop, uint64_t first, uint64_t end) {
  const struct task_pattern *pattern = &loop->pattern;
  uint64_t *words = task->data;
  OBSERVE_TASK(task, tool_task_set_chunk(task, first, end - first));
  if (UNLIKELY(pattern->copy))
    pattern->copy(words, pattern->data);
  else
    task_copy_bytes(task->data, pattern->data, pattern->bytes);
  if (pattern->starts_with_pointer)
    words[0] = *(uint64_t *)pattern->data - (uintptr_t)pattern->data + (uintptr_t)words;
  set_bounds(loop, words, first, end);
  if (UNLIKELY(pattern->complete_copy))
    pattern->complete_copy(words, pattern->data, end == loop->trips);
}

// The end of the run of tasks that are as long as task `number`, or fewer.
static uint64_t end_of_equal_tasks(const struct whole *whole, uint64_t number) {
  struct division division = whole->division;
  if (number < division.larger_tasks)
    return division.larger_tasks;
  bool last_is_short = whole->loop.strict && number + 1 < division.tasks;
  return division.tasks - last_is_short;
}

// Runs tasks from `number` on in one record: at most to before `end`, or up to one that leaves a
// trace in it. Returns the next number.
static NOINLINE uint64_t run_tasks(struct thread *thread, const struct whole *whole,
                                   uint64_t number, uint64_t end) {
  const struct taskloop *loop = &whole->loop;
  const struct task_pattern *pattern = &loop->pattern;
  struct task *task = create(thread, pattern);
  uint64_t first = first_of(loop, whole->division, number);
  uint64_t trips = first_of(loop, whole->division, number + 1) - first;
  fill(task, loop, first, first + trips);
  end = pattern->complete_copy ? number + 1 : MIN(end, end_of_equal_tasks(whole, number));

  const struct icvs icvs = task->icvs;
  const uint32_t flags = task->flags & TASK_TAKES_GTID;
  uint64_t *first_word = (uint64_t *)task->data + pattern->first_word;
  uint64_t *bound_word = (uint64_t *)task->data + pattern->bound_word;
  const uint64_t stride = trips * loop->step, span = *bound_word - *first_word;
  const size_t kept = pattern->changeable_begin, renewed = pattern->changeable_end - kept;
  for (uint64_t value = *first_word;;) {
    execute_begin(thread, task, flags);
    if (UNLIKELY(++number == end || (task->flags & TASK_NEEDS_ENDING)))
      break;
    task->icvs = icvs;
    if (renewed)
      task_copy_bytes((char *)task->data + kept, (const char *)pattern->data + kept, renewed);
    value += stride;
    *first_word = value;
    *bound_word = value + span;
  }
  execute_end_undeferred(thread, task);
  return number;
}

static void destroy_pattern(struct thread *thread, const struct task_pattern *pattern) {
  if (!pattern->owner)
    return;
  if (pattern->flags & TASK_HAS_DESTRUCTOR)
    pattern->destructor.with_gtid(thread->gtid.value, pattern->data);
  task_free(thread, pattern->owner);
}

static void run_range(void *data);

// Queues the upper half, and again until at most `kept` tasks are left. Returns their end.
static NOINLINE uint64_t queue_halves(struct thread *thread, struct range range, uint64_t kept) {
  do {
    uint64_t middle = range.begin + (range.end - range.begin) / 2;
    struct task *task = task_create(thread, TASK_MUST_RUN, (union task_entry){.plain = run_range},
                                    sizeof range, _Alignof(struct range));
    *(struct range *)task->data = (struct range){range.whole, middle, range.end};
    submit_deferred(thread, task);
    range.end = middle;
  } while (range.end - range.begin > kept);
  return range.end;
}

// 0 if there is nothing to go by yet.
static uint64_t nanoseconds_per_task(const struct range *range, uint64_t start, uint64_t next) {
  if (next == range->begin)
    return atomic_load_explicit(&range->whole->nanoseconds_per_task, memory_order_relaxed);
  return (processor_rough_nanoseconds() - start) / (next - range->begin) + 1;
}

static void run_range(void *data) {
  struct thread *thread = thread_self;
  const struct member *member = thread->member;
  struct range range = *(struct range *)data;
  struct whole *whole = range.whole;
  uint64_t share = (whole->division.tasks - 1) / member_team_size(member) + 1;
  uint64_t part = MAX(share / PARTS_PER_THREAD, 1);
  uint64_t start = processor_rough_nanoseconds();
  for (uint64_t number = range.begin; number < range.end;) {
    uint64_t each = nanoseconds_per_task(&range, start, number);
    uint64_t brief = each ? MAX(NANOSECONDS_WORTH_SHARING / each, 1) : 1;
    // A thread that knows nothing yet keeps its whole share for the first of many tasks.
    uint64_t kept = each || part == 1 ? brief : share;
    if (range.end - number > kept && (part == 1 || deque_length(&member->deque) == 0))
      range.end = queue_halves(thread, (struct range){whole, number, range.end}, MAX(part, kept));
    uint64_t batch = MIN(MIN(brief, part), MIN(TASKS_PER_ESTIMATE, range.end - number));
    number = run_tasks(thread, whole, number, number + batch);
  }
  uint64_t done = range.end - range.begin;
  atomic_store_explicit(&whole->nanoseconds_per_task,
                        nanoseconds_per_task(&range, start, range.end), memory_order_relaxed);
  if (atomic_fetch_sub_explicit(&whole->tasks_left, done, memory_order_acq_rel) == done) {
    destroy_pattern(thread, &whole->loop.pattern);
    execute_release_hold(whole->task);
  }
}

static void run_whole(void *data) {
  struct whole *whole = data;
  run_range(&(struct range){whole, 0, whole->division.tasks});
}

static void submit_whole(struct thread *thread, const struct taskloop *loop,
                         struct division division) {
  struct task *task = task_create(thread, 0, (union task_entry){.plain = run_whole},
                                  sizeof(struct whole), _Alignof(struct whole));
  *(struct whole *)task->data = (struct whole){*loop, division, task, division.tasks, 0};
  execute_add_hold(task);
  submit_general(thread, task, (struct dependence_list){0}, loop->is_awaited);
}

void taskloop_run(struct thread *thread, const struct taskloop *loop) {
  int team_size = member_team_size(thread->member);
  bool in_pool = loop->pattern.flags & TASK_POOL;
  struct division division =
      divide(loop, team_size + (in_pool ? free_agents_allowance(thread) : 0));
  // The ranges are no tasks of the program's, so tools and free agents are spared them.
  if (!OBSERVED && !in_pool && !member_is_free_agent(thread->member) && loop->deferred &&
      loop->pattern_lasts && loop->pattern.priority <= 0 && division.tasks > 1 && team_size > 1 &&
      !(thread->task->flags & TASK_FINAL)) {
    submit_whole(thread, loop, division);
    return;
  }
  OBSERVE(tool_work_event(ompt_work_taskloop, ompt_scope_begin, loop->trips));
  for (uint64_t number = 0; number < division.tasks; number++) {
    struct task *task = create(thread, &loop->pattern);
    OBSERVE_TASK(task, tool_task_declare(task, loop->pattern.tool_flags));
    fill(task, loop, first_of(loop, division, number), first_of(loop, division, number + 1));
    if (loop->deferred)
      submit_independent(thread, task);
    else if (task->flags & TASK_NEEDS_NUMBER)
      submit_general(thread, task, (struct dependence_list){0}, true);
    else
      execute_undeferred(thread, task);
  }
  destroy_pattern(thread, &loop->pattern);
  OBSERVE(tool_work_event(ompt_work_taskloop, ompt_scope_end, loop->trips));
}

// One thread creating every task would be the bottleneck of a large team. So the loop is run as
// ranges of tasks yet to be created. A range's owner claims its tasks from the front, and creates
// and runs them one by one. Meanwhile one "splitter" task is queued for the range. Whoever runs
// that cuts off the back half as a range of its own, and queues a new splitter for the rest. So
// every task that has not started is within an idle thread's reach, however long another takes.
//
// The half that is cut off is run in the opposite direction to its source. So both ends of the loop
// start early, as in libomp and libgomp, and if the cost rises or falls steadily, the longest tasks
// do not come last. A reversed range numbers the loop's tasks from the last.
//
// A range is one word: its first task in the low half, and its end in the high half. The owner adds
// to the first and the splitter subtracts from the end, and each sees from the old value what it
// has got. No data passes through the word, so both are relaxed.
//
// The first range is run by a child of the encountering task, which stands for all the tasks in a
// taskwait. It keeps the loop's record, and completes only when the last task has been run. Each
// range counts its finished tasks, and reports to the one that it was cut from when all are, so
// only a few threads write any one count.
#include "task/taskloop.h"

#include "base/heap.h"
#include "task/free_agents.h"
#include "task/submit.h"
#include "tool/work.h"

#include <stdlib.h>

// The default number of tasks, which evens out iterations of unequal cost. It is libomp's.
enum { TASKS_PER_THREAD = 10 };

struct division {
  uint64_t tasks;
  uint64_t size;         // of the smaller tasks
  uint64_t larger_tasks; // the first ones have one iteration more
};

struct whole {
  struct taskloop loop;
  struct division division;
  struct task *task;
};

struct range {
  _Atomic uint64_t word;
  _Atomic int users;           // one while it has tasks left, and the splitter
  _Atomic uint32_t tasks_left; // with those that were cut off
  uint32_t length;             // at first
  bool is_reversed;
  struct range *source; // that it was cut from, or NULL
  struct whole *whole;  // valid only for a thread that has got tasks from the word
  char padding[CACHE_LINE];
};

static struct division divide(const struct taskloop *loop, int team_size) {
  uint64_t value = loop->clause == TASKLOOP_DEFAULT ? 0 : loop->clause_value;
  if (value && loop->clause == TASKLOOP_GRAINSIZE && loop->strict)
    return (struct division){loop->trips / value + (loop->trips % value != 0), value, 0};
  uint64_t tasks = (uint64_t)TASKS_PER_THREAD * team_size;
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

// The run of neighbouring tasks that are as long as task `number`, or a part of that run.
static struct span equal_tasks(const struct whole *whole, uint64_t number) {
  struct division division = whole->division;
  uint64_t end_of_regular = division.tasks - whole->loop.strict; // the last may be short
  if (number < division.larger_tasks)
    return (struct span){0, division.larger_tasks};
  return number < end_of_regular ? (struct span){division.larger_tasks, end_of_regular}
                                 : (struct span){number, number + 1};
}

// The same tasks, numbered from the loop's other end.
static struct span mirror(const struct whole *whole, struct span tasks) {
  return (struct span){whole->division.tasks - tasks.end, whole->division.tasks - tasks.begin};
}

// Converts between the numbers of a range and those of the loop.
static struct span orient(const struct range *range, struct span tasks) {
  return range->is_reversed ? mirror(range->whole, tasks) : tasks;
}

static struct span unpack(uint64_t word) { return (struct span){(uint32_t)word, word >> 32}; }

static uint64_t length_of(struct span span) { return span.end - MIN(span.begin, span.end); }

// For the owner. Returns whether it has got the task after its last one.
ALWAYS_INLINE bool claim(struct range *range) {
  return length_of(unpack(atomic_fetch_add_explicit(&range->word, 1, memory_order_relaxed))) > 0;
}

// Runs a claimed task, and claims and runs further ones for as long as they can use its record.
// Returns the number after the last that it has run.
static NOINLINE uint64_t run_tasks(struct thread *thread, struct range *range, uint64_t number) {
  const struct whole *whole = range->whole;
  const struct taskloop *loop = &whole->loop;
  const struct task_pattern *pattern = &loop->pattern;
  struct task *task = create(thread, pattern);
  struct span in_loop = orient(range, (struct span){number, number + 1});
  uint64_t first = first_of(loop, whole->division, in_loop.begin);
  uint64_t trips = first_of(loop, whole->division, in_loop.end) - first;
  fill(task, loop, first, first + trips);
  const uint64_t limit =
      pattern->complete_copy ? number + 1 : orient(range, equal_tasks(whole, in_loop.begin)).end;

  const struct icvs icvs = task->icvs;
  const uint32_t flags = task->flags & TASK_TAKES_GTID;
  uint64_t *first_word = (uint64_t *)task->data + pattern->first_word;
  uint64_t *bound_word = (uint64_t *)task->data + pattern->bound_word;
  const uint64_t stride = (range->is_reversed ? -trips : trips) * loop->step;
  const uint64_t span = *bound_word - *first_word;
  const size_t kept = pattern->changeable_begin, renewed = pattern->changeable_end - kept;
  for (uint64_t value = *first_word;;) {
    execute_begin(thread, task, flags);
    number++;
    if (UNLIKELY(number == limit || (task->flags & TASK_NEEDS_ENDING)) || !claim(range))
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

static void leave_range(struct range *range) {
  if (atomic_fetch_sub_explicit(&range->users, 1, memory_order_acq_rel) == 1)
    free(range);
}

static void split_range(void *data);

static void queue_splitter(struct thread *thread, struct range *range) {
  struct task *task = task_create(thread, TASK_MUST_RUN, (union task_entry){.plain = split_range},
                                  sizeof(void *), _Alignof(void *));
  *(struct range **)task->data = range;
  submit_deferred(thread, task);
}

// The last to count sees all that the others did.
static void count_finished(struct thread *thread, struct range *range, uint32_t count) {
  struct whole *whole = range->whole;
  while (range) {
    if (atomic_fetch_sub_explicit(&range->tasks_left, count, memory_order_acq_rel) != count)
      return;
    struct range *source = range->source;
    count = range->length;
    leave_range(range);
    range = source;
  }
  destroy_pattern(thread, &whole->loop.pattern);
  execute_release_hold(whole->task);
}

static void run_range(struct thread *thread, struct whole *whole, struct range *source,
                      struct span tasks) {
  bool is_shared = length_of(tasks) > 1;
  struct range *range = heap_allocate(sizeof *range, _Alignof(struct range));
  range->whole = whole;
  range->source = source;
  range->is_reversed = source && !source->is_reversed;
  range->length = length_of(tasks);
  atomic_init(&range->tasks_left, range->length);
  atomic_init(&range->word, (tasks.begin + 1) | tasks.end << 32);
  atomic_init(&range->users, 1 + is_shared);
  if (is_shared)
    queue_splitter(thread, range);
  uint64_t next = tasks.begin;
  do
    next = run_tasks(thread, range, next);
  while (claim(range));
  count_finished(thread, range, next - tasks.begin);
}

static void split_range(void *data) {
  struct thread *thread = thread_self;
  struct range *range = *(struct range **)data;
  struct whole *whole = range->whole;
  uint64_t half =
      (length_of(unpack(atomic_load_explicit(&range->word, memory_order_relaxed))) + 1) / 2;
  struct span before = {0, 0};
  if (half)
    before = unpack(atomic_fetch_sub_explicit(&range->word, half << 32, memory_order_relaxed));
  struct span taken = {MAX(before.begin, before.end - half), before.end};
  if (length_of(before) > half)
    queue_splitter(thread, range);
  else
    leave_range(range);
  if (taken.begin < taken.end)
    run_range(thread, whole, range, mirror(whole, taken));
}

static void run_whole(void *data) {
  struct whole *whole = data;
  run_range(thread_self, whole, NULL, (struct span){0, whole->division.tasks});
}

static void submit_whole(struct thread *thread, const struct taskloop *loop,
                         struct division division) {
  struct task *task = task_create(thread, 0, (union task_entry){.plain = run_whole},
                                  sizeof(struct whole), _Alignof(struct whole));
  *(struct whole *)task->data = (struct whole){*loop, division, task};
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
      loop->pattern_lasts && loop->pattern.priority <= 0 && division.tasks > 1 &&
      division.tasks <= INT32_MAX && team_size > 1 && !(thread->task->flags & TASK_FINAL)) {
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

// The OpenMP code that runs a workload's items, in each of the shapes that programs give it.
#include "bench.h"
#include "leaves.h"
#include "workload.h"

#include <unistd.h>

static void spend(const workload *w, double seconds) {
  if (seconds >= w->sleeps_from)
    usleep(seconds * 1e6);
  else
    work_for(seconds);
}

static void count_slowly(workload *w) {
  long before = w->times_locked;
  work_for(w->hold_seconds);
  w->times_locked = before + 1;
}

// Returns the item's term in a reduction.
static long run_item(workload *w, int index) {
  item *it = &w->items[index];
  spend(w, it->seconds);
  if (it->takes_lock && w->lock == CRITICAL) {
#pragma omp critical
    count_slowly(w);
  } else if (it->takes_lock) {
    omp_set_lock(&w->omp_lock);
    count_slowly(w);
    omp_unset_lock(&w->omp_lock);
  }
  it->runs++;
  return index;
}

static void check_sum(long sum, range r) {
  CHECK_EQUAL(sum, (r.begin + r.end - 1L) * (r.end - r.begin) / 2);
}

// The first `length` items of `all` from `begin`, or as many as there are.
static range part_of(range all, int begin, int length) {
  return (range){begin, begin + length < all.end ? begin + length : all.end};
}

#define FOR_EACH_PART(part, all, length)                                                           \
  for (range part = part_of(all, (all).begin, length); part.begin < (all).end;                     \
       part = part_of(all, part.end, length))
#define FOR_EACH_ROUND(round, w, all) FOR_EACH_PART(round, all, (w)->items_per_round)

// Independent tasks.

static void create_task(workload *w, int index) {
#pragma omp task priority(w->items[index].priority)
  run_item(w, index);
}

static void one_producer(workload *w, range r) {
  for (int i = r.begin; i < r.end; i++)
    create_task(w, i);
#pragma omp taskwait
}

static void busy_producer(workload *w, range r) {
#pragma omp taskgroup
  for (int i = r.begin; i < r.end; i++)
    if (i % w->size == w->size - 1)
      run_item(w, i);
    else
      create_task(w, i);
}

static void all_producing(workload *w, range all) {
#pragma omp parallel num_threads(w->threads)
  FOR_EACH_ROUND(r, w, all) {
#pragma omp for schedule(static)
    for (int i = r.begin; i < r.end; i++)
      create_task(w, i);
  }
}

static void subtasks(workload *w, range r) {
  FOR_EACH_PART(group, r, w->size) {
#pragma omp task firstprivate(group) priority(w -> items[group.begin].priority)
    one_producer(w, group);
  }
#pragma omp taskwait
}

// As when a message arrives: one event makes all the tasks ready at once.
static void released_by_event(workload *w, range r) {
  omp_event_handle_t arrived = 0;
#pragma omp task detach(arrived) depend(out : w -> cells[0])
  run_item(w, r.begin);
  range consumers = {r.begin + 1, r.end};
  FOR_EACH_PART(group, consumers, w->size) {
#pragma omp task firstprivate(group) priority(w -> items[group.begin].priority)                    \
    depend(in : w->cells[0])
    one_producer(w, group);
  }
  omp_fulfill_event(arrived);
#pragma omp taskwait
}

static void task_reduction(workload *w, range r) {
  long sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
  for (int i = r.begin; i < r.end; i++) {
#pragma omp task in_reduction(+ : sum)
    sum += run_item(w, i);
  }
  check_sum(sum, r);
}

// Task graphs.

// The value depends on the order of all earlier writes to the three cells.
static void update_cells(uint64_t *cells, const item *it, int index) {
  uint64_t value = child_of(cells[it->writes], index, 1);
  for (int i = 0; i < 2 && it->reads[i] != NO_CELL; i++)
    value = child_of(value ^ cells[it->reads[i]], i, 1);
  cells[it->writes] = value;
}

static void run_node(workload *w, int index) {
  run_item(w, index);
  update_cells(w->cells, &w->items[index], index);
}

static void graph(workload *w, range r) {
  for (int i = r.begin; i < r.end; i++) {
    const item *it = &w->items[i];
    // NOLINTBEGIN(bugprone-branch-clone): the clauses differ
    if (it->reads[0] == NO_CELL) {
#pragma omp task priority(it->priority) depend(inout : w -> cells[it->writes])
      run_node(w, i);
    } else if (it->reads[1] == NO_CELL) {
#pragma omp task priority(it->priority) depend(inout : w -> cells[it->writes])                     \
    depend(in : w->cells[it->reads[0]])
      run_node(w, i);
    } else {
#pragma omp task priority(it->priority) depend(inout : w -> cells[it->writes])                     \
    depend(in : w->cells[it->reads[0]], w->cells[it->reads[1]])
      run_node(w, i);
    }
    // NOLINTEND(bugprone-branch-clone)
  }
#pragma omp taskwait
}

// Recursion. The items are the leaves.

#define SPLIT_EVENLY(name, create, wait)                                                           \
  static void name(workload *w, range r) {                                                         \
    if (r.end - r.begin == 1) {                                                                    \
      run_item(w, r.begin);                                                                        \
      return;                                                                                      \
    }                                                                                              \
    FOR_EACH_PART(child, r, (r.end - r.begin + w->size - 1) / w->size) {                           \
      _Pragma(create) name(w, child);                                                              \
    }                                                                                              \
    wait;                                                                                          \
  }
SPLIT_EVENLY(tied_tree, "omp task firstprivate(child)", _Pragma("omp taskwait"))
SPLIT_EVENLY(untied_tree, "omp task firstprivate(child) untied", _Pragma("omp taskwait"))
SPLIT_EVENLY(split_and_leave, "omp task firstprivate(child)", )

static void tree_in_taskgroup(workload *w, range r) {
#pragma omp taskgroup
  split_and_leave(w, r);
}

// As in quicksort: the cut falls anywhere, and the parent takes one side itself.
static void lopsided_tree(workload *w, range r) {
  if (r.end - r.begin == 1) {
    run_item(w, r.begin);
    return;
  }
  int cut = r.begin + 1 + (child_of(r.begin, r.end, 2) >> 32) % (r.end - r.begin - 1);
#pragma omp task
  lopsided_tree(w, (range){r.begin, cut});
  lopsided_tree(w, (range){cut, r.end});
#pragma omp taskwait
}

static void descend(workload *w, range r, int levels) {
#pragma omp task
  if (levels > 1)
    descend(w, r, levels - 1);
  else
    one_producer(w, r);
#pragma omp taskwait
}

static void deep_producer(workload *w, range r) { descend(w, r, w->size); }

// Taskloops.

static void taskloop_by_grain(workload *w, range r) {
#pragma omp taskloop grainsize(w->size)
  for (int i = r.begin; i < r.end; i++)
    run_item(w, i);
}

static void plain_taskloop(workload *w, range r) {
#pragma omp taskloop
  for (int i = r.begin; i < r.end; i++)
    run_item(w, i);
}

static void taskloop_reduction(workload *w, range r) {
  long sum = 0;
#pragma omp taskloop grainsize(w->size) reduction(+ : sum)
  for (int i = r.begin; i < r.end; i++)
    sum += run_item(w, i);
  check_sum(sum, r);
}

// Worksharing loops.

#define LOOP(name, directive)                                                                      \
  static void name(workload *w, range all) {                                                       \
    _Pragma("omp parallel num_threads(w->threads)") FOR_EACH_ROUND(r, w, all) {                    \
      _Pragma(directive) for (int i = r.begin; i < r.end; i++) run_item(w, i);                     \
    }                                                                                              \
  }
LOOP(static_loop, "omp for schedule(static)")
LOOP(dynamic_loop, "omp for schedule(dynamic, w->size)")
LOOP(dynamic_loop_nowait, "omp for schedule(dynamic, w->size) nowait")
LOOP(guided_loop, "omp for schedule(guided)")
LOOP(runtime_loop, "omp for schedule(runtime)")

static void loop_reduction(workload *w, range all) {
  long sum = 0;
#pragma omp parallel num_threads(w->threads)
  FOR_EACH_ROUND(r, w, all) {
#pragma omp for schedule(static) reduction(+ : sum)
    for (int i = r.begin; i < r.end; i++)
      sum += run_item(w, i);
  }
  check_sum(sum, all);
}

static void ordered_loop(workload *w, range all) {
  int next = all.begin;
#pragma omp parallel num_threads(w->threads)
  FOR_EACH_ROUND(r, w, all) {
#pragma omp for ordered schedule(dynamic)
    for (int i = r.begin; i < r.end; i++) {
      run_item(w, i);
#pragma omp ordered
      CHECK_EQUAL(next++, i);
    }
  }
}

// A hand-written work queue: one thread keeps looking under a lock for what the others post.
static void polled_lock(workload *w, range all) {
  // The poller gives up in the end, so that an unfair lock makes the workload slow and not endless.
  double poll_seconds = w->size * 1e-6;
  int posted = 0,
      polls_left = 10 * w->estimated_seconds / poll_seconds * (all.end - all.begin) / w->count;
  omp_lock_t queue;
  omp_init_lock(&queue);
#pragma omp parallel num_threads(w->threads)
  if (omp_get_thread_num() == 0) {
    for (bool done = false; !done && polls_left > 0; polls_left--) {
      omp_set_lock(&queue);
      work_for(poll_seconds);
      done = posted == all.end - all.begin;
      omp_unset_lock(&queue);
    }
  } else {
    for (int i = all.begin + omp_get_thread_num() - 1; i < all.end; i += w->threads - 1) {
      run_item(w, i);
      omp_set_lock(&queue);
      posted++;
      omp_unset_lock(&queue);
    }
  }
  omp_destroy_lock(&queue);
  CHECK_EQUAL(posted, all.end - all.begin);
}

#define SIZES(least, most) .least_size = (least), .most_size = (most)
#define TASKS(function) .round = (function), .takes_priorities = true

const shape shapes[] = {
    {"tasks: one producer", TASKS(one_producer)},
    {"tasks: a producer that runs 1 in %d itself", SIZES(2, 16), TASKS(busy_producer)},
    {"tasks: all threads produce", .region = all_producing, .takes_priorities = true},
    {"tasks: each waits for %d subtasks", SIZES(2, 32), TASKS(subtasks)},
    {"tasks: an event releases tasks with %d subtasks", SIZES(1, 16), TASKS(released_by_event)},
    {"tasks: a reduction", .round = task_reduction},
    {"graph: each task has its own address", OWN_CELLS, TASKS(graph)},
    {"graph: %d chains, made side by side", CHAINS_IN_TURN, SIZES(2, 64), TASKS(graph)},
    {"graph: %d chains, made one by one", CHAINS_ONE_BY_ONE, SIZES(2, 64), TASKS(graph)},
    {"graph: a wavefront %d wide", WAVEFRONT, SIZES(4, 128), TASKS(graph)},
    {"graph: a stencil %d wide", STENCIL, SIZES(4, 128), TASKS(graph)},
    {"graph: fans of %d", FANS, SIZES(2, 4096), TASKS(graph)},
    {"graph: random, over %d addresses", RANDOM_CELLS, SIZES(8, 4096), TASKS(graph)},
    {"recursion: %d tied children", SIZES(2, 8), .round = tied_tree},
    {"recursion: %d untied children", SIZES(2, 8), .round = untied_tree},
    {"recursion: %d children, in one taskgroup", SIZES(2, 8), .round = tree_in_taskgroup},
    {"recursion: lopsided", .round = lopsided_tree},
    {"recursion: a producer %d levels down", SIZES(1, 24), TASKS(deep_producer)},
    {"taskloop: grainsize 1", .round = taskloop_by_grain},
    {"taskloop: grainsize %d", IN_CHUNKS, SIZES(2, 32), .round = taskloop_by_grain},
    {"taskloop: no clause", IN_SHARES, .round = plain_taskloop},
    {"taskloop: a reduction, grainsize %d", IN_CHUNKS, SIZES(1, 8), .round = taskloop_reduction},
    {"loop: dynamic, chunks of %d", IN_CHUNKS, SIZES(1, 16), .region = dynamic_loop},
    {"loop: dynamic nowait, chunks of %d", IN_CHUNKS, SIZES(1, 4), .region = dynamic_loop_nowait},
    {"loop: guided", IN_SHARES, .region = guided_loop},
    {"loop: schedule(runtime)", IN_SHARES, .region = runtime_loop},
    {"loop: ordered", IN_TURN, .region = ordered_loop},
    {"barriers: static loops", IN_SHARES, SIZES(1, 8), .region = static_loop,
     .has_short_rounds = true},
    {"barriers: reductions", IN_SHARES, SIZES(1, 8), .region = loop_reduction,
     .has_short_rounds = true},
    {"lock: a poller holds it for %d us at a time", IN_TURN, SIZES(1, 50), .region = polled_lock},
};
const int shape_count = sizeof shapes / sizeof *shapes;

static void rounds_on_one_thread(workload *w, range all) {
#pragma omp parallel num_threads(w->threads)
#pragma omp single
  FOR_EACH_ROUND(r, w, all) {
    w->shape->round(w, r);
    CHECK(w->items[r.begin].runs && w->items[r.end - 1].runs);
  }
}

void run(workload *w) {
  range all = {0, w->count};
  omp_init_lock(&w->omp_lock);
  FOR_EACH_PART(part, all, w->region_per_round ? w->items_per_round : w->count) {
    spend(w, w->serial_seconds);
    (w->shape->region ? w->shape->region : rounds_on_one_thread)(w, part);
  }
  omp_destroy_lock(&w->omp_lock);
}

void check_results(const workload *w) {
  uint64_t *cells = allocate(MOST_ITEMS * sizeof *cells);
  long times_locked = 0;
  for (int i = 0; i < w->count; i++) {
    CHECK_EQUAL(w->items[i].runs, 1);
    times_locked += w->items[i].takes_lock;
    if (w->shape->round == graph)
      update_cells(cells, &w->items[i], i);
  }
  CHECK_EQUAL(w->times_locked, times_locked);
  for (int i = 0; i < w->count; i++)
    CHECK_EQUAL(w->cells[w->items[i].writes], cells[w->items[i].writes]);
  free(cells);
}

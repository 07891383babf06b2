// Random programs for one team, in which tasks cross worksharing constructs, reductions and locks.
//
// A program is a few rounds. In each, some threads start tasks that depend on other threads, the
// team goes through some constructs without a barrier, and a barrier closes the round. A round ends
// only if every scheduling point runs tasks, and no other wait holds a thread back for long.
#pragma once

#include "seeds.h"
#include "team_sizes.h"

#include <stdbool.h>

#define DRAW_FROM(state, ...)                                                                      \
  ((const int[]){__VA_ARGS__})[draw(state, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))]

enum { MOST_ROUNDS = 3, MOST_CONSTRUCTS = 3, TRIPS_PER_LOOP = 21 };
enum guard { NO_GUARD, SIMPLE_LOCK, NEST_LOCK, CRITICAL, GUARDS };
enum burst_shape { INDEPENDENT, CHAIN, WRITERS_THEN_READERS, TASKLOOP, BURST_SHAPES };
enum construct_kind { NOWAIT_LOOPS, ORDERED_LOOP, NOWAIT_REDUCTION, CONSTRUCT_KINDS };

struct construct {
  enum construct_kind kind;
  omp_sched_t schedule;
  int chunk, loops;
  // What has happened.
  int iterations, turn;
  long sum;
};

struct round {
  uint64_t seed;
  // Thread numbers, or -1 for nobody.
  int poller, requester, fulfiller, producer;
  int burst_length;
  enum burst_shape burst_shape;
  enum guard guard;
  int construct_count;
  struct construct constructs[MOST_CONSTRUCTS];
  bool closes_with_reduction;

  omp_lock_t lock;
  omp_nest_lock_t nest_lock;
  omp_event_handle_t event;
  int has_event, has_message, written, chain_length;
  int under_guard, guarded_calls;
  int tasks_created, tasks_done;
  long closing_sum;
};

// Sizes on both sides of those at which the runtime changes its method. The last are those at
// which threads begin to share CPUs, and to sleep rather than yield.
static inline int draw_team_size(uint64_t seed) {
  int cpus = omp_get_num_procs();
  int size = draw(&seed, 8) ? DRAW_FROM(&seed, 1, 2, 3, 4, 5, 8, 9, 16, 17, cpus, cpus + 1)
                            : DRAW_FROM(&seed, 64, 65, 8 * cpus, 8 * cpus + 1);
  return size <= LARGEST_TEAM + 1 ? size : LARGEST_TEAM;
}

// Likewise for the counts in task/pace.c and task/dependence_table.h. A creator that holds a lock
// stays short of the last, at which it would run a task that needs the lock.
static int draw_burst_length(uint64_t *state, enum guard guard) {
  int threshold = guard == NO_GUARD && draw(state, 40) == 0
                      ? 16384 + 256 * (int)draw(state, 2)
                      : DRAW_FROM(state, 2, 32, 32, 64, 64, 128, 256, 512);
  return threshold - 1 + (int)draw(state, 4);
}

static struct construct draw_construct(uint64_t *state, bool has_request) {
  struct construct construct = {.kind = (enum construct_kind)draw(state, CONSTRUCT_KINDS),
                                .loops = 1};
  construct.schedule = DRAW_FROM(state, omp_sched_static, omp_sched_dynamic, omp_sched_guided);
  construct.chunk = (int)draw(state, 3);
  // A static loop would keep a turn for the requester, and nobody who waits for one runs tasks.
  if (construct.kind == ORDERED_LOOP && has_request && construct.schedule == omp_sched_static)
    construct.schedule = omp_sched_dynamic;
  // Both sides of the rings' lead and of the first block, in state/workshare.h.
  if (construct.kind == NOWAIT_LOOPS)
    construct.loops = DRAW_FROM(state, 1, 11, 12, 13, 43, 44, 45, 80);
  return construct;
}

static void draw_round(struct round *round, uint64_t seed, int size) {
  *round = (struct round){.seed = seed, .poller = -1, .requester = -1, .fulfiller = -1};
  if (size > 1 && draw(&seed, 3) == 0)
    round->poller = (int)draw(&seed, size);
  if (draw(&seed, 2)) {
    round->requester = (int)draw(&seed, size);
    round->fulfiller = (int)draw(&seed, size);
  }
  round->producer = draw(&seed, 3) ? (int)draw(&seed, size) : -1;
  round->guard = (enum guard)draw(&seed, GUARDS);
  round->burst_shape = (enum burst_shape)draw(&seed, BURST_SHAPES);
  round->burst_length = draw_burst_length(&seed, round->guard);
  round->construct_count = (int)draw(&seed, MOST_CONSTRUCTS + 1);
  for (int i = 0; i < round->construct_count; i++)
    round->constructs[i] = draw_construct(&seed, round->requester >= 0);
  round->closes_with_reduction = draw(&seed, 2);
  omp_init_lock(&round->lock);
  omp_init_nest_lock(&round->nest_lock);
}

static void call_guarded(struct round *round, void (*body)(struct round *)) {
  if (round->guard == SIMPLE_LOCK) {
    omp_set_lock(&round->lock);
    body(round);
    omp_unset_lock(&round->lock);
  } else if (round->guard == NEST_LOCK) {
    omp_set_nest_lock(&round->nest_lock);
    body(round);
    omp_unset_nest_lock(&round->nest_lock);
  } else if (round->guard == CRITICAL) {
#pragma omp critical
    body(round);
  } else {
    body(round);
  }
}

static void count_under_guard(struct round *round) { round->under_guard++; }

static void pass_guard(struct round *round) {
  if (round->guard == NO_GUARD)
    return;
  count_up(&round->guarded_calls);
  call_guarded(round, count_under_guard);
}

static void finish_task(struct round *round) {
  pass_guard(round);
  count_up(&round->tasks_done);
}

static void add_tasks(struct round *round, int count) {
  __atomic_fetch_add(&round->tasks_created, count, __ATOMIC_RELAXED);
}

static void create_writers_then_readers(struct round *round, int count) {
  add_tasks(round, count);
  for (int i = 0; i < count; i++) {
#pragma omp task depend(mutexinoutset : round->written)
    {
      round->written++;
      finish_task(round);
    }
  }
  for (int i = 0; i < count; i++) {
#pragma omp task depend(in : round->written)
    {
      REQUIRE(round->written == count);
      finish_task(round);
    }
  }
}

static void create_burst(struct round *round) {
  int count = round->burst_length;
  add_tasks(round, count);
  if (round->burst_shape == WRITERS_THEN_READERS) {
    create_writers_then_readers(round, count);
  } else if (round->burst_shape == TASKLOOP) {
#pragma omp taskloop nogroup grainsize(1)
    for (int i = 0; i < count; i++)
      finish_task(round);
  } else if (round->burst_shape == CHAIN) {
    for (int i = 0; i < count; i++) {
#pragma omp task depend(inout : round->chain_length)
      {
        REQUIRE(round->chain_length++ == i);
        finish_task(round);
      }
    }
  } else {
    for (int i = 0; i < count; i++) {
#pragma omp task priority(round->seed % 4 == 0)
      finish_task(round);
    }
  }
}

// More tasks than threads wait for a sibling. gcc's would hang on libgomp, so they yield only once.
static void create_pollers(struct round *round) {
  int count = omp_get_num_threads() + 3, sender = (int)(round->seed % count);
  add_tasks(round, count);
  for (int i = 0; i < count; i++) {
#pragma omp task untied
    {
      if (i == sender)
        count_up(&round->has_message);
#pragma omp taskyield
#ifdef __clang__
      while (!read_count(&round->has_message)) {
        sched_yield();
#pragma omp taskyield
      }
#endif
      finish_task(round);
    }
  }
}

static void create_request(struct round *round) {
  omp_event_handle_t event = 0;
  add_tasks(round, 1);
#pragma omp task detach(event)
  finish_task(round);
  round->event = event;
  count_up(&round->has_event);
}

// The requester is held up until some thread comes to a scheduling point and runs the fulfiller's
// task.
static void start_tasks(struct round *round) {
  int number = omp_get_thread_num();
  if (number == round->poller)
    create_pollers(round);
  if (number == round->requester)
    create_request(round);
  if (number == round->producer)
    call_guarded(round, create_burst);
  if (number == round->fulfiller) {
    while (!read_count(&round->has_event))
      sched_yield();
#pragma omp task
    omp_fulfill_event(round->event);
  }
  if (number == round->requester) {
#pragma omp taskwait
  }
}

static void run_iteration(struct round *round, struct construct *construct) {
  uint64_t choice = mix(round->seed, count_up(&construct->iterations)) % 16;
  if (choice < 2)
    pass_guard(round);
  if (choice == 2) {
    add_tasks(round, 1);
#pragma omp task
    finish_task(round);
  }
}

static void run_construct(struct round *round, struct construct *construct) {
  long *sum = &construct->sum;
  omp_set_schedule(construct->schedule, construct->chunk);
  if (construct->kind == NOWAIT_LOOPS) {
    for (int loop = 0; loop < construct->loops; loop++) {
#pragma omp for schedule(nonmonotonic : runtime) nowait
      for (int i = 0; i < TRIPS_PER_LOOP; i++)
        run_iteration(round, construct);
    }
  } else if (construct->kind == ORDERED_LOOP) {
#pragma omp for schedule(runtime) ordered nowait
    for (int i = 0; i < TRIPS_PER_LOOP; i++) {
      run_iteration(round, construct);
#pragma omp ordered
      REQUIRE(construct->turn++ == i);
    }
  } else {
#pragma omp for schedule(runtime) reduction(+ : sum[0]) nowait
    for (int i = 0; i < TRIPS_PER_LOOP; i++) {
      run_iteration(round, construct);
      *sum += 1;
    }
  }
}

static void check_round(const struct round *round) {
  REQUIRE(round->tasks_done == round->tasks_created && round->under_guard == round->guarded_calls);
  for (int i = 0; i < round->construct_count; i++) {
    const struct construct *construct = &round->constructs[i];
    REQUIRE(construct->iterations == construct->loops * TRIPS_PER_LOOP);
    REQUIRE(construct->kind != NOWAIT_REDUCTION || construct->sum == TRIPS_PER_LOOP);
  }
}

static void close_round(struct round *round) {
  long *sum = &round->closing_sum;
  if (round->closes_with_reduction) {
#pragma omp for reduction(+ : sum[0])
    for (int i = 0; i < TRIPS_PER_LOOP; i++)
      *sum += 1;
    REQUIRE(*sum == TRIPS_PER_LOOP);
  } else {
#pragma omp barrier
  }
  check_round(round);
}

// The end of the region, which has a reduction, closes the last round.
static void check_team(uint64_t seed, int size) {
  struct round rounds[MOST_ROUNDS];
  int count = (int)draw(&seed, MOST_ROUNDS) + 1, members = 0;
  for (int i = 0; i < count; i++)
    draw_round(&rounds[i], draw(&seed, 0), size);
#pragma omp parallel num_threads(size) reduction(+ : members)
  {
    members++;
    for (int i = 0; i < count; i++) {
      start_tasks(&rounds[i]);
      for (int j = 0; j < rounds[i].construct_count; j++)
        run_construct(&rounds[i], &rounds[i].constructs[j]);
      if (i < count - 1)
        close_round(&rounds[i]);
    }
  }
  REQUIRE(members == size);
  check_round(&rounds[count - 1]);
  for (int i = 0; i < count; i++) {
    omp_destroy_lock(&rounds[i].lock);
    omp_destroy_nest_lock(&rounds[i].nest_lock);
  }
}

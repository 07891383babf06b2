// Random programs of tasks, dependences, events, cancellation, nested teams and target regions.
// A program is run twice: as a model, in which every task runs where it is created, and for real.
// Both add what each task sees to a checksum, and the dependences leave only one right answer.
#ifndef TOMTE_TEST_RANDOM_PROGRAM_H
#define TOMTE_TEST_RANDOM_PROGRAM_H

#include "seeds.h"

#include <omp.h>
#include <pthread.h>
#include <stdbool.h>

enum { CELLS = 5, CELL_WORDS = 4, MOST_STEPS = 24, DEEPEST = 3, LONGEST_RELAY = 150 };

typedef struct {
  uint64_t words[CELL_WORDS];
} cell;

// What one task does to the cells of its creator. Each count is 0 or 1.
typedef struct {
  uint64_t seed;
  int depth;
  cell *read, *written, *summed;
  int reads, writes, sums;
} action;

static bool is_model;
static uint64_t checksum;

static void record(uint64_t value) { __atomic_fetch_add(&checksum, value, __ATOMIC_RELAXED); }

static void run_scope(uint64_t seed, int depth);

static void touch_cells(const action *a) {
  uint64_t seen = a->reads ? a->read->words[a->seed % CELL_WORDS] : 0;
  record(mix(a->seed, seen));
  for (int i = 0; a->writes && i < CELL_WORDS; i++)
    a->written->words[i] = mix(a->written->words[i], seen + a->seed);
  if (a->sums) {
    uint64_t before = a->summed->words[0];
    if (a->seed % 8 == 0)
      sched_yield();
    a->summed->words[0] = before + a->seed;
  }
}

static void perform(const action *a) {
  if (a->depth < DEEPEST && mix(a->seed, 2) % 8 == 0)
    run_scope(a->seed, a->depth + 1);
  touch_cells(a);
}

#define DEPENDENCES(a)                                                                             \
  depend(iterator(i = 0 : (a).reads), in : (a).read[i])                                            \
      depend(iterator(i = 0 : (a).writes), inout : (a).written[i])                                 \
          depend(iterator(i = 0 : (a).sums), mutexinoutset : (a).summed[i])

// For an empty iterator clang makes an array of no elements.
#define MAY_BE_EMPTY __attribute__((no_sanitize("vla-bound")))

MAY_BE_EMPTY static void spawn_task(action a) {
#pragma omp task DEPENDENCES(a) if (a.seed % 7) final(a.seed % 11 == 0) priority(a.seed % 5 / 3)
  perform(&a);
}

MAY_BE_EMPTY static void spawn_untied(action a) {
#pragma omp task DEPENDENCES(a) untied
  {
#pragma omp taskyield
    perform(&a);
  }
}

typedef struct {
  action action;
  omp_event_handle_t event;
} request;

static void *serve(void *argument) {
  request r = *(request *)argument;
  free(argument);
  touch_cells(&r.action);
  omp_fulfill_event(r.event);
  return NULL;
}

// The work is done by a thread that OpenMP does not know, or by the task itself.
MAY_BE_EMPTY static void spawn_detached(action a) {
  omp_event_handle_t event = 0;
#pragma omp task DEPENDENCES(a) detach(event) if (a.seed % 5)
  {
    request *r = malloc(sizeof *r);
    *r = (request){a, event};
    pthread_t thread;
    if (a.seed % 3)
      serve(r);
    else
      REQUIRE(!pthread_create(&thread, NULL, serve, r) && !pthread_detach(thread));
  }
}

static void spawn_target(action a) {
  uint64_t *in = a.read->words, *out = a.written->words, seed = a.seed;
  if (is_model) {
    for (int i = 0; i < CELL_WORDS; i++)
      out[i] = mix(out[i], in[i] + seed);
    return;
  }
#pragma omp target nowait depend(in : a.read[0]) depend(inout : a.written[0])                      \
    map(to : in[0 : CELL_WORDS]) map(tofrom : out[0 : CELL_WORDS])
  for (int i = 0; i < CELL_WORDS; i++)
    out[i] = mix(out[i], in[i] + seed);
}

// Regions that meet only on the device, between a deferred mapping and a deferred unmapping.
static void spawn_resident_chain(action a) {
  uint64_t *words = a.written->words;
  if (!is_model) {
#pragma omp target enter data nowait depend(inout : a.written[0]) map(to : words[0 : CELL_WORDS])
  }
  for (uint64_t step = 0; step < a.seed % 4; step++) {
    if (is_model) {
      words[step] = mix(words[step], words[3]);
      continue;
    }
#pragma omp target nowait depend(inout : a.written[0]) map(alloc : words[0 : CELL_WORDS])
    words[step] = mix(words[step], words[3]);
  }
  if (!is_model) {
#pragma omp target exit data nowait depend(inout : a.written[0]) map(from : words[0 : CELL_WORDS])
  }
}

// Tasks that outlive their parents.
static void relay(int left, uint64_t *legs) {
  __atomic_fetch_add(legs, 1, __ATOMIC_RELAXED);
  if (left > 0) {
#pragma omp task
    relay(left - 1, legs);
  }
}

static void check_taskgroup(uint64_t seed) {
  uint64_t legs = 0, sum = 0;
  int length = (int)(seed % LONGEST_RELAY);
#pragma omp taskgroup
  relay(length, &legs);
  REQUIRE(legs == length + 1U);
#pragma omp taskloop reduction(+ : sum) grainsize(seed % 3 + 1)
  for (int i = 1; i <= length; i++)
    sum += i;
  REQUIRE(sum == length * (length + 1U) / 2);
}

// Which tasks run is open, but their order is not, and none may run after the group.
static void check_cancellation(uint64_t seed) {
  int last = -1, running = 0, canceller = (int)(seed % 12);
#pragma omp taskgroup
  for (int i = 0; i < 12; i++) {
#pragma omp task shared(last, running) depend(inout : last)
    {
      REQUIRE(last == i - 1 && running++ == 0);
      last = i;
      running--;
#pragma omp cancel taskgroup if (i == canceller)
    }
  }
  REQUIRE(last == (omp_get_cancellation() ? canceller : 11));
}

static void run_team(uint64_t seed, int depth) {
  int parts = (int)draw(&seed, 4) + 1;
  int size = (int)draw(&seed, depth ? 3 : 9) + 1;
  if (is_model) {
    for (int part = 0; part < parts; part++)
      run_scope(seed + part, depth + 1);
    return;
  }
  uint64_t legs = 0;
#pragma omp parallel num_threads(size)
  {
    relay((int)(seed % 40), &legs);
#pragma omp for schedule(dynamic)
    for (int part = 0; part < parts; part++)
      run_scope(seed + part, depth + 1);
    REQUIRE(legs == omp_get_num_threads() * (seed % 40 + 1));
  }
}

static action draw_action(uint64_t *state, cell *cells, int depth) {
  action a = {.seed = draw(state, 0), .depth = depth};
  uint64_t first = draw(state, CELLS);
  a.read = &cells[first];
  a.written = &cells[(first + 1 + draw(state, 2)) % CELLS];
  a.summed = &cells[(first + 3 + draw(state, 2)) % CELLS];
  a.reads = draw(state, 3) != 0;
  a.writes = draw(state, 2) != 0;
  a.sums = draw(state, 4) == 0;
  return a;
}

static void take_step(uint64_t kind, action a) {
  if (kind < 14) {
    (is_model ? perform(&a) : kind < 12 ? spawn_task(a) : spawn_untied(a));
  } else if (kind < 17) {
    (is_model ? touch_cells(&a) : spawn_detached(a));
  } else if (kind < 23) {
    spawn_target(a);
  } else if (kind < 25) {
    spawn_resident_chain(a);
  } else if (kind < 27) {
#pragma omp taskwait depend(in : a.read[0])
    record(mix(a.seed, a.read->words[0]));
  } else if (kind == 27) {
#pragma omp taskwait
  } else if (kind == 28 && a.depth < DEEPEST) {
    run_team(a.seed, a.depth);
  } else if (kind == 29 && !is_model) {
    check_taskgroup(a.seed);
  } else if (kind == 30 && !is_model) {
    check_cancellation(a.seed);
  }
}

static void run_scope(uint64_t seed, int depth) {
  cell cells[CELLS] = {0};
  for (uint64_t steps = draw(&seed, MOST_STEPS); steps > 0; steps--) {
    uint64_t kind = draw(&seed, 31);
    take_step(kind, draw_action(&seed, cells, depth));
  }
#pragma omp taskwait
  for (int i = 0; i < CELLS * CELL_WORDS; i++)
    record(mix(seed + i, cells[i / CELL_WORDS].words[i % CELL_WORDS]));
}

static uint64_t checksum_of(uint64_t seed, bool model) {
  is_model = model;
  checksum = 0;
  (seed % 8 ? run_team : run_scope)(seed, 0);
  return checksum;
}

static void check_program(uint64_t seed) {
  omp_set_max_active_levels((int)(seed % 3) + 1);
  uint64_t want = checksum_of(seed, true);
  REQUIRE(checksum_of(seed, false) == want);
}

#endif

// Rows of launches travel as graphs, which are built once and survive the driver's refusals.
// RUN: %compile
// RUN: for case in blocking deferred distinct many_shapes refusals hard_pause far_behind; do \
// RUN:   %run $case || exit; done
// RUN: env TOMTE_RUN_AHEAD=false %run switched_off
// RUN: %build/bin/tomte profile --json -o profile.json %run profiled
// RUN: python3 -c 'import json; rows = json.load(open("profile.json"))["processes"][0]["rows"]; \
// RUN:   assert [r["count"] for r in rows if "teams" in r and r["time_ns"]] == [128 + 200 * 12] * 2, rows'
#include "cases.h"
#include "holding.h"

enum { ROW = 24 };
// The plugin keeps graphs in slots, chosen by a hash of the kernels' addresses, which differ from
// run to run. A new row may thus find its slot held by an earlier one. It wins within so many
// repeats.
enum { REPEATS_TO_WIN_SLOT = 10 };

static unsigned value[1], expected, salt = 100;
static int order, ends[ROW];

static void triple(void) {
#pragma omp target map(alloc : value)
  value[0] *= 3;
  expected *= 3;
}

static void add_salt(void) {
  unsigned amount = salt;
#pragma omp target map(alloc : value)
  value[0] += amount;
  expected += amount;
}

static void fetch(void) {
#pragma omp taskwait
#pragma omp target update from(value)
  CHECK_EQUAL(value[0], expected);
}

static void start(void) {
  stop_clock();
#pragma omp target enter data map(to : value)
  warm_up(triple);
  warm_up(add_salt);
}

// Returns what the counts gained.
static struct cuda_mock_counts run_row(void (*submit)(int index)) {
  struct cuda_mock_counts before = cuda_mock_counts();
  for (int index = 0; index < ROW; index++)
    submit(index);
  fetch();
  struct cuda_mock_counts gained = cuda_mock_counts();
  gained.graphs_built -= before.graphs_built;
  gained.node_updates -= before.node_updates;
  gained.graph_launches -= before.graph_launches;
  gained.kernels_in_graphs -= before.kernels_in_graphs;
  gained.event_records -= before.event_records;
  return gained;
}

static void alternate(int index) { index % 2 ? triple() : add_salt(); }

static void blocking(void) {
  start();
  for (int repeat = 0; repeat < REPEATS_TO_WIN_SLOT; repeat++)
    run_row(alternate);
  struct cuda_mock_counts again = run_row(alternate);
  CHECK(again.graph_launches == 1 && again.kernels_in_graphs == ROW);
  CHECK(again.graphs_built == 0 && again.node_updates == 0);
  salt++;
  again = run_row(alternate);
  CHECK(again.graphs_built == 0 && again.node_updates == ROW / 2);
}

// With `permit`, the kernel lasts until the host allows it to end.
static void stir_later(int *end, const int *permit) {
#pragma omp target nowait map(alloc : value) is_device_ptr(permit) depend(inout : order, *end)
  {
    while (permit && !__atomic_load_n(permit, __ATOMIC_RELAXED))
      continue;
    value[0] = 3 * value[0] + 1;
  }
  expected = 3 * expected + 1;
}

// A construct's first run is a helper's, which needs a clock that moves.
static void start_deferring(void) {
  start();
  clock_step_ns = CLOCK_HURRIES;
  stir_later(ends, NULL);
  fetch();
  clock_step_ns = 0;
}

static void chain(int index) { stir_later(ends, NULL); }
static void cycle(int index) { stir_later(&ends[index % 3], NULL); }

static struct cuda_mock_counts repeat_row(void (*submit)(int index)) {
  run_row(submit);
  run_row(submit);
  return run_row(submit);
}

// Only the last region with each list of dependences can be waited for by itself, and ends a graph.
// Now and then the runtime also asks how far the GPU has got, so not every row is as cheap as that.
static bool some_row_is_cheap(void (*submit)(int index), int lists) {
  for (int repeat = 0; repeat < 3 * REPEATS_TO_WIN_SLOT; repeat++) {
    struct cuda_mock_counts gained = run_row(submit);
    if (gained.kernels_in_graphs >= ROW - lists && gained.graph_launches <= lists + 1 &&
        gained.event_records <= lists)
      return true;
  }
  return false;
}

static void deferred(void) {
  start_deferring();
  CHECK(some_row_is_cheap(chain, 1));
  CHECK(some_row_is_cheap(cycle, 3));
}

// A finished region is seen although one that never ends was held together with it.
static void distinct(void) {
  start_deferring();
  int *permit = llvm_omp_target_alloc_host(sizeof *permit, 0);
  for (int lists = 1; lists < ROW; lists += 3) {
    *permit = 0;
    for (int index = 0; index < 2 * ROW; index++)
      stir_later(&ends[index % lists], NULL);
    stir_later(&ends[lists], permit);
#pragma omp taskwait depend(in : ends[(2 * ROW - 1) % lists])
    __atomic_store_n(permit, 1, __ATOMIC_RELAXED);
    fetch();
  }
}

// The driver would have to wait for room, and may crash if a kernel faults meanwhile.
static void far_behind(void) {
  start_deferring();
  int before = cuda_mock_counts().kernels_in_graphs;
  cuda_mock_hold(true);
  for (int index = 0; index < 700; index++)
    chain(index);
  int in_graphs = cuda_mock_counts().kernels_in_graphs - before;
  CHECK(in_graphs > 100 && in_graphs <= 512);
  cuda_mock_hold(false);
  fetch();
  // Progress is looked at every 128 launches.
  for (int launches = 0; launches < 128; launches += ROW)
    run_row(chain);
  CHECK(repeat_row(chain).kernels_in_graphs > 0);
}

static unsigned pattern;
static void follow_pattern(int index) { alternate((int)(pattern >> index % 8)); }

// Shapes that come once get no graph. Those that come often do, and push others out.
static void many_shapes(void) {
  start();
  int built = cuda_mock_counts().graphs_built;
  for (pattern = 1; pattern < 100; pattern++)
    run_row(follow_pattern);
  CHECK(cuda_mock_counts().graphs_built < built + 10);
  for (pattern = 100; pattern < 250; pattern++)
    repeat_row(follow_pattern);
  struct cuda_mock_counts counts = cuda_mock_counts();
  // A graph that is kept is two of the driver's objects: its source, and the executable one.
  CHECK(counts.graphs_built > built + 100 && counts.graphs < 2 * counts.graphs_built);
}

// Each call fails in turn: in the second row, which builds a graph, and in a later one, which
// changes it.
static void refusals(void) {
  start();
  for (pattern = 1; pattern <= ROW + 4; pattern++)
    for (int use = 0; use < 5; use++, salt ^= 1) {
      cuda_mock_refuse_graph_call(use % 3 == 1 ? (int)pattern : 0);
      run_row(follow_pattern);
    }
}

static void hard_pause(void) {
  start();
  CHECK(repeat_row(alternate).graphs > 0);
  triple();
  CHECK(!omp_pause_resource(omp_pause_hard, 0));
  CHECK_EQUAL(cuda_mock_counts().graphs, 0);
  expected = value[0];
  start();
  CHECK(run_row(alternate).graph_launches > 0);
}

static void switched_off(void) {
  start_deferring();
  run_row(alternate);
  run_row(chain);
  CHECK_EQUAL(cuda_mock_counts().graph_launches, 0);
}

// A profile counts every launch, times few, and leaves the rest to run ahead in graphs.
static void profiled(void) {
  enum { ROWS = 200 };
  start();
  int records = cuda_mock_counts().event_records, in_graphs = 0;
  for (int row = 0; row < ROWS; row++)
    in_graphs += run_row(alternate).kernels_in_graphs;
  CHECK(in_graphs > ROWS * ROW / 2);
  CHECK(cuda_mock_counts().event_records - records < ROWS * ROW / 4);
}

MAIN_OF_CASES(CASE(profiled), CASE(blocking), CASE(deferred), CASE(distinct), CASE(many_shapes),
              CASE(refusals), CASE(hard_pause), CASE(switched_off), CASE(far_behind))

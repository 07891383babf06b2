// The workloads of the figures for large machines. Each checks its result and prints its time.
//
//   workloads NAME [ROUNDS [TASK NANOSECONDS]]
#include "check.h"
#include "simulated.h"

#include <omp.h>
#include <string.h>

enum { PIECES_PER_THREAD = 64, CONSTRUCTS_PER_ROUND = 20, LINE = 128 };
// A run that is this many times slower than the ideal is cut short, since it is slow to simulate.
enum { HOPELESS = 10 };

static int team_size;
static int64_t piece_nanoseconds = 10000;
static int64_t start_time, time_limit;

// Counted apart, so that the check adds no contention.
static struct {
  _Alignas(LINE) long pieces;
  int64_t latest_end;
} *done;

static void count_piece(void) { done[omp_get_thread_num()].pieces++; }

static long pieces_done(void) {
  long total = 0;
  for (int thread = 0; thread < team_size; thread++)
    total += done[thread].pieces;
  return total;
}

static double ideal_time(long pieces) {
  int cores = team_size < omp_get_num_procs() ? team_size : omp_get_num_procs();
  return (double)(pieces * piece_nanoseconds) / cores;
}

static void print_efficiency(long pieces, int64_t time) {
  printf("%.1f ns a piece, %.1f%% of the ideal\n", (double)time / (double)pieces,
         100 * ideal_time(pieces) / (double)time);
}

static void give_up_if_hopeless(void) {
  int64_t time = simulated_now() - start_time;
  if (time < time_limit)
    return;
  time_limit = 0;
  print_efficiency(pieces_done(), time);
  puts("cut short");
  simulated_stop();
}

// Within a tenth of the usual length. Exactly equal pieces would keep the threads in step.
static void do_piece(long number) {
  long thousandths = 900 + number * 2654435761 % 201;
  simulated_work(piece_nanoseconds * thousandths / 1000);
  count_piece();
  done[omp_get_thread_num()].latest_end = simulated_now();
  if (number % 16 == 0 && time_limit)
    give_up_if_hopeless();
}

static void fork_and_join(long count) {
  for (long i = 0; i < count; i += team_size) {
#pragma omp parallel
    count_piece();
  }
}

static void barrier(long count) {
#pragma omp parallel
  for (long i = 0; i < count; i += team_size) {
    count_piece();
#pragma omp barrier
  }
}

static void reduction(long count) {
  for (long i = 0; i < count; i += team_size) {
    int sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
      count_piece();
      sum++;
    }
    CHECK_EQUAL(sum, team_size);
  }
}

static void dynamic_loop(long count) {
#pragma omp parallel for schedule(dynamic)
  for (long i = 0; i < count; i++)
    do_piece(i);
}

static void guided_loop(long count) {
#pragma omp parallel for schedule(guided)
  for (long i = 0; i < count; i++)
    do_piece(i);
}

// Every thread takes one lock over and over, with a little work outside it.
static void lock(long count) {
  static struct {
    _Alignas(LINE) omp_lock_t lock;
    _Alignas(LINE) long total;
  } shared;
  shared.total = 0;
  omp_init_lock(&shared.lock);
#pragma omp parallel for
  for (long i = 0; i < count; i++) {
    omp_set_lock(&shared.lock);
    shared.total++;
    omp_unset_lock(&shared.lock);
    simulated_work(100);
    count_piece();
  }
  CHECK_EQUAL(shared.total, count);
  omp_destroy_lock(&shared.lock);
}

static void split(long first, long count) {
  if (count == 1) {
    do_piece(first);
    return;
  }
#pragma omp task
  split(first, count / 2);
#pragma omp task
  split(first + count / 2, count - count / 2);
#pragma omp taskwait
}

static void recursion(long count) {
#pragma omp parallel
#pragma omp single
  split(0, count);
}

static void taskloop(long count) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(1)
  for (long i = 0; i < count; i++)
    do_piece(i);
}

static void one_producer(long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp task
    do_piece(i);
  }
}

// Rows of four tasks for each thread. Each task needs two in the row before, and the first row
// needs `cells[0]`.
static void create_wavefront(char *cells, long count) {
  long width = 4L * team_size;
  for (long i = 0; i < count; i++) {
    long above = i < width ? 0 : 1 + i - width;
    long beside = above + (i >= width && i % width < width - 1);
#pragma omp task depend(in : cells[above], cells[beside]) depend(out : cells[1 + i])
    do_piece(i);
  }
}

static void wavefront(long count) {
  char *cells = malloc(1 + count);
#pragma omp parallel
#pragma omp single
  create_wavefront(cells, count);
  free(cells);
}

// Timed from when the graph is complete until its last task ends, so that the rate at which one
// thread creates and frees a graph sets no limit.
static void built_wavefront(long count) {
  char *cells = malloc(1 + count);
#pragma omp parallel
#pragma omp single
  {
    int64_t start = simulated_now();
    omp_event_handle_t is_built = 0;
#pragma omp task depend(out : cells[0]) detach(is_built)
    simulated_work(0);
    create_wavefront(cells, count);
    start_time += simulated_now() - start;
    omp_fulfill_event(is_built);
  }
  int64_t last_end = 0;
  for (int thread = 0; thread < team_size; thread++)
    last_end = done[thread].latest_end > last_end ? done[thread].latest_end : last_end;
  start_time += simulated_now() - last_end;
  free(cells);
}

static const struct workload {
  const char *name;
  void (*run)(long count);
  enum { EACH_CONSTRUCT, EACH_USE, EFFICIENCY } figure;
} workloads[] = {
    {"fork", fork_and_join, EACH_CONSTRUCT},
    {"barrier", barrier, EACH_CONSTRUCT},
    {"reduction", reduction, EACH_CONSTRUCT},
    {"lock", lock, EACH_USE},
    {"dynamic", dynamic_loop, EFFICIENCY},
    {"guided", guided_loop, EFFICIENCY},
    {"recursion", recursion, EFFICIENCY},
    {"taskloop", taskloop, EFFICIENCY},
    {"one_producer", one_producer, EFFICIENCY},
    {"wavefront", wavefront, EFFICIENCY},
    {"built_wavefront", built_wavefront, EFFICIENCY},
    {NULL},
};

static void measure(const struct workload *workload, long rounds) {
  long per_thread = workload->figure == EFFICIENCY ? PIECES_PER_THREAD : CONSTRUCTS_PER_ROUND;
  long pieces = rounds * per_thread * team_size;
  // Starts the threads, and wakes those that have fallen asleep meanwhile.
  fork_and_join(4L * team_size);
#pragma omp parallel
  done[omp_get_thread_num()].pieces = 0;
  time_limit = (int64_t)(HOPELESS * ideal_time(pieces));
  simulated_begin_counting();
  start_time = simulated_now();
  for (long round = 0; round < rounds; round++) {
    workload->run(per_thread * team_size);
    simulated_work(0);
  }
  int64_t time = simulated_now() - start_time;
  simulated_end_counting();
  CHECK_EQUAL(pieces_done(), pieces);

  long operations = workload->figure == EACH_USE ? pieces : rounds * per_thread;
  if (workload->figure == EFFICIENCY)
    print_efficiency(pieces, time);
  else
    printf("%.1f ns\n", (double)time / (double)operations);
}

int main(int argc, char **argv) {
  team_size = omp_get_max_threads();
  done = memset(aligned_alloc(LINE, team_size * sizeof *done), 0, team_size * sizeof *done);
  if (argc > 3)
    piece_nanoseconds = atol(argv[3]);
  for (const struct workload *workload = workloads; workload->name; workload++)
    if (argc > 1 && strcmp(argv[1], workload->name) == 0) {
      measure(workload, argc > 2 ? atol(argv[2]) : 1);
      return EXIT_SUCCESS;
    }
  fputs("name one of these workloads:", stderr);
  for (const struct workload *workload = workloads; workload->name; workload++)
    fprintf(stderr, " %s", workload->name);
  fputc('\n', stderr);
  return EXIT_FAILURE;
}

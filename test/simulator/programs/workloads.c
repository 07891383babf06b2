// The workloads of the figures for large machines. Each checks its result and prints its time.
//
//   workloads NAME [ROUNDS [TASK NANOSECONDS]]
#include "check.h"
#include "simulated.h"

#include <omp.h>
#include <string.h>

enum { PIECES_PER_THREAD = 64, CONSTRUCTS_PER_ROUND = 20, LINE = 128 };

static int team_size;
static int64_t piece_nanoseconds = 10000;

// Counted apart, so that the check adds no contention.
static struct {
  _Alignas(LINE) long pieces;
} *done;

static void count_piece(void) { done[omp_get_thread_num()].pieces++; }

// Within a tenth of the usual length. Exactly equal pieces would keep the threads in step.
static void do_piece(long number) {
  long thousandths = 900 + number * 2654435761 % 201;
  simulated_work(piece_nanoseconds * thousandths / 1000);
  count_piece();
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
    long total;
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

// One thread creates rows of four tasks for each thread. Each needs two in the row before.
static void wavefront(long count) {
  long width = 4L * team_size;
  char *cells = malloc(count + width + 1);
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp task depend(in : cells[i], cells[i + (i % width < width - 1)])                         \
    depend(out : cells[i + width])
    do_piece(i);
  }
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
    {NULL},
};

static double nanoseconds_per_round(const struct workload *workload, long count, long rounds) {
  int64_t start = simulated_now();
  for (long round = 0; round < rounds; round++) {
    workload->run(count);
    simulated_work(0);
  }
  return (double)(simulated_now() - start) / (double)rounds;
}

static void measure(const struct workload *workload, long rounds) {
  long per_thread = workload->figure == EFFICIENCY ? PIECES_PER_THREAD : CONSTRUCTS_PER_ROUND;
  long count = per_thread * team_size, total = 0;
  // Starts the threads, and wakes those that have fallen asleep meanwhile.
  fork_and_join(4L * team_size);
  simulated_begin_counting();
  double time = nanoseconds_per_round(workload, count, rounds);
  simulated_end_counting();
  for (int thread = 0; thread < team_size; thread++)
    total += done[thread].pieces;
  CHECK_EQUAL(total, 4L * team_size + rounds * count);

  printf("%s, %d threads: ", workload->name, team_size);
  if (workload->figure == EFFICIENCY) {
    int cores = team_size < omp_get_num_procs() ? team_size : omp_get_num_procs();
    printf("%.1f ns a piece, %.1f%% of the ideal\n", time / (double)count,
           100.0 * (double)(count * piece_nanoseconds) / cores / time);
  } else {
    printf("%.1f ns\n", time / (double)(workload->figure == EACH_USE ? count : per_thread));
  }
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

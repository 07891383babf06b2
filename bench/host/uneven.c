// Programs whose work is uneven, blocks or comes in clusters, which a runtime that learns from the
// past can misjudge. Each row is one run, in a process of its own.
#include "bench.h"
#include "leaves.h"
#include "visits.h"

#include <omp.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

static void work(double seconds) {
  work_for(seconds);
  visit();
}

// The seconds that a team takes for the tasks that one of its threads creates.
static double seconds_for_tasks(int threads, void (*create)(int size), int size, long visits) {
  double start = now();
#pragma omp parallel num_threads(threads)
#pragma omp single
  create(size);
  double seconds = now() - start;
  expect_visits(visits);
  return seconds;
}

// Two independent chains, one for each of two files, say. They should overlap.
static void create_chains(int links) {
  static int next[2][64];
  for (int chain = 0; chain < 2; chain++)
    for (int i = 0; i < links; i++) {
#pragma omp task depend(inout : next[chain][0])
      {
        CHECK_EQUAL(next[chain][0]++, i);
        work(3e-6);
      }
    }
}

static double chains_one_by_one(void) {
  enum { LINKS = 60000 };
  return seconds_for_tasks(2, create_chains, LINKS, 2 * LINKS);
}

// Some levels down, three trivial tasks and then two long ones, which should overlap.
enum { DESCENTS = 5, LEAVES = 5 };

static void descend(int levels) {
  if (levels) {
#pragma omp task
    descend(levels - 1);
  } else {
    for (int i = 0; i < LEAVES; i++) {
#pragma omp task
      work(i < LEAVES - 2 ? 10e-6 : 20e-3);
    }
  }
#pragma omp taskwait
}

static void descend_repeatedly(int levels) {
  for (int i = 0; i < DESCENTS; i++)
    descend(levels);
}

static double long_tasks_at_depth(int levels) {
  return seconds_for_tasks(2, descend_repeatedly, levels, DESCENTS * LEAVES);
}
static double long_tasks_at_depth_3(void) { return long_tasks_at_depth(3); }
static double long_tasks_at_depth_5(void) { return long_tasks_at_depth(5); }

// One task releases many consumers at once, and each of those waits for subtasks of its own.
enum { CONSUMERS = 4000, PARTS = 16 };
static char message;

static void create_consumers(int count) {
  for (int i = 0; i < count; i++) {
#pragma omp task depend(in : message) priority(1)
    {
      CHECK(message);
      for (int part = 0; part < PARTS; part++) {
#pragma omp task
        work(1e-6);
      }
#pragma omp taskwait
    }
  }
}

static void release_by_event(int count) {
  omp_event_handle_t arrived = 0;
#pragma omp task detach(arrived) depend(out : message)
  message = 1;
  create_consumers(count);
  usleep(5000); // so that the event, and not the end of the body, releases the consumers
  omp_fulfill_event(arrived);
}

static void release_by_task(int count) {
#pragma omp task depend(out : message)
  usleep(20000), message = 1;
  create_consumers(count);
}

static double consumers_after_event(void) {
  return seconds_for_tasks(2, release_by_event, CONSUMERS, CONSUMERS * PARTS);
}

// The table of rows gives this one OMP_MAX_TASK_PRIORITY=1.
static double consumers_with_priority(void) {
  return seconds_for_tasks(2, release_by_task, CONSUMERS, CONSUMERS * PARTS);
}

// Cheap look-ups, of which 32 miss and block for 10 ms, as if to read a file.
enum { LOOKUP_THREADS = 8, LOOKUPS = 32000, LOOKUPS_PER_MISS = 1000 };

static void look_up(int misses) {
  visit();
  if (misses)
    usleep(10000);
}

static void create_lookups(int count) {
  for (int i = 1; i <= count; i++) {
#pragma omp task
    look_up(i % LOOKUPS_PER_MISS == 0);
  }
}

static void create_dependent_lookups(int count) {
  __attribute__((unused)) static char entries[LOOKUPS + 1];
  for (int i = 1; i <= count; i++) {
#pragma omp task depend(inout : entries[i])
    look_up(i % LOOKUPS_PER_MISS == 0);
  }
}

static void look_up_in_taskloop(int count) {
#pragma omp taskloop grainsize(1)
  for (unsigned i = 0; i < (unsigned)count; i++)
    look_up(i >= 300 && i < 332);
}

static double rare_blocking_tasks(void) {
  return seconds_for_tasks(LOOKUP_THREADS, create_lookups, LOOKUPS, LOOKUPS);
}

static double rare_blocking_dependent_tasks(void) {
  return seconds_for_tasks(LOOKUP_THREADS, create_dependent_lookups, LOOKUPS, LOOKUPS);
}

static double blocking_cluster_in_taskloop(void) {
  return seconds_for_tasks(LOOKUP_THREADS, look_up_in_taskloop, 1000, 1000);
}

// A task blocks as in MPI_Recv, many depend on it, and the one that sends comes last. A runtime
// may stop creating tasks before it gets there, so the receiver gives up after a while.
static void receive_before_sending(int dependants) {
  enum { PATIENCE_MS = 150 };
  int ends[2], halo = 0;
  CHECK(!pipe(ends));
#pragma omp task depend(out : halo) shared(halo)
  halo = poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, PATIENCE_MS) >= 0;
  usleep(10000);
  for (int i = 0; i < dependants; i++) {
#pragma omp task depend(in : halo) shared(halo)
    if (halo)
      visit();
  }
#pragma omp task
  CHECK_EQUAL(write(ends[1], "", 1), 1);
#pragma omp taskwait
  close(ends[0]);
  close(ends[1]);
}

static double sender_behind(int tasks) {
  return seconds_for_tasks(2, receive_before_sending, tasks, tasks);
}
static double sender_behind_20k_tasks(void) { return sender_behind(20000); }
static double sender_behind_40k_tasks(void) { return sender_behind(40000); }

// Programs written for libgomp count on its default, which is dynamic.
static double triangle_by_runtime_schedule(void) {
  enum { LINES = 600 };
  double start = now();
#pragma omp parallel for schedule(runtime) num_threads(2)
  for (int i = 0; i < LINES; i++)
    work(i * 1e-6);
  double seconds = now() - start;
  expect_visits(LINES);
  return seconds;
}

// They also count on it to hand out a dynamic loop's iterations in order.
static double results_committed_in_order(void) {
  enum { RESULTS = 200 };
  atomic_int turn = 0;
  double start = now();
#pragma omp parallel for schedule(dynamic) num_threads(2)
  for (int i = 0; i < RESULTS; i++) {
    work_for(1e-3);
    while (turn != i)
      ;
    turn = i + 1;
  }
  CHECK_EQUAL(turn, RESULTS);
  return now() - start;
}

ROWS(MEASURED(chains_one_by_one), MEASURED(long_tasks_at_depth_3), MEASURED(long_tasks_at_depth_5),
     MEASURED(consumers_after_event), MEASURED(consumers_with_priority),
     MEASURED(rare_blocking_tasks), MEASURED(rare_blocking_dependent_tasks),
     MEASURED(blocking_cluster_in_taskloop), MEASURED(sender_behind_20k_tasks),
     MEASURED(sender_behind_40k_tasks), MEASURED(triangle_by_runtime_schedule),
     MEASURED(results_committed_in_order))

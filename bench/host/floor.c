// What the hardware allows: threads that spin on plain flags and do nothing that OpenMP requires.
#include "bench.h"
#include "leaves.h"
#include "neighbour.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
  _Alignas(128) atomic_long value;
} flag;

static flag go, arrived[CPU_SETSIZE];
static cpu_set_t cpus;
static int size;
static long repetitions;
static void (*body)(int member);

static void wait_for(flag *f, long value) {
  while (atomic_load_explicit(&f->value, memory_order_acquire) < value)
    __builtin_ia32_pause();
}

static void publish(flag *f, long value) {
  atomic_store_explicit(&f->value, value, memory_order_release);
}

// Two spinning threads that started on one CPU would take turns by time slices.
static void keep_to_own_cpu(int member) {
  int cpu = -1;
  for (int found = 0; found <= member; found += CPU_ISSET(cpu, &cpus))
    cpu++;
  keep_to_cpu(cpu);
}

static void *start_member(void *own) {
  keep_to_own_cpu((flag *)own - arrived);
  body((flag *)own - arrived);
  return NULL;
}

static void run_team(void (*member_body)(int), long count) {
  pthread_t threads[CPU_SETSIZE];
  CHECK(!sched_getaffinity(0, sizeof cpus, &cpus));
  size = CPU_COUNT(&cpus), repetitions = count, body = member_body;
  publish(&go, 0);
  for (int i = 0; i < size; i++)
    publish(&arrived[i], 0);
  for (int i = 1; i < size; i++)
    CHECK(!pthread_create(&threads[i], NULL, start_member, &arrived[i]));
  start_member(arrived);
  for (int i = 1; i < size; i++)
    pthread_join(threads[i], NULL);
  CHECK(!sched_setaffinity(0, sizeof cpus, &cpus));
}

static void fork_and_join(int member) {
  for (long round = 1; round <= repetitions; round++)
    if (member) {
      wait_for(&go, round);
      publish(&arrived[member], round);
    } else {
      publish(&go, round);
      for (int i = 1; i < size; i++)
        wait_for(&arrived[i], round);
    }
}

static void pass_barrier(long round) {
  if (atomic_fetch_add(&go.value, 1) + 1 < round * size)
    wait_for(&go, round * size);
}

static void count_arrivals(__attribute__((unused)) int member) {
  for (long round = 1; round <= repetitions; round++)
    pass_barrier(round);
}

static void work_in_steps(int member) {
  for (long round = 1; round <= repetitions; round++) {
    CHECK(child_of(member, 0, ROUNDS_PER_STEP));
    pass_barrier(round);
  }
}

static void take_turns(int member) {
  for (long turn = member; turn < repetitions; turn += size) {
    wait_for(&go, turn);
    publish(&go, turn + 1);
  }
}

static void parallel(long count) {
  run_team(fork_and_join, count);
  CHECK(size == 1 || atomic_load(&arrived[size - 1].value) == count);
}

static void barrier(long count) {
  run_team(count_arrivals, count);
  CHECK_EQUAL(atomic_load(&go.value), count * size);
}

static void ordered(long count) {
  run_team(take_turns, count);
  CHECK_EQUAL(atomic_load(&go.value), count);
}

static void lock_uncontended(long count) {
  static atomic_int lock;
  for (long i = 0; i < count; i++) {
    CHECK(!atomic_exchange_explicit(&lock, 1, memory_order_acquire));
    atomic_store_explicit(&lock, 0, memory_order_release);
  }
}

static double seconds_per_step(void) {
  enum { STEPS = 70000 };
  double start = now();
  run_team(work_in_steps, STEPS);
  CHECK_EQUAL(atomic_load(&go.value), STEPS * size);
  return (now() - start) / STEPS;
}

static double barriers_beside_busy_process(void) { return beside_busy_process(seconds_per_step); }

ROWS(REPEATED(parallel, 1), REPEATED(barrier, 1), REPEATED(ordered, 1),
     REPEATED(lock_uncontended, 1), MEASURED(barriers_beside_busy_process), MEASURED(start_time))

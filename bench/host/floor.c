// What the hardware allows: threads that spin on plain flags and do nothing that OpenMP requires.
#include "bare_team.h"
#include "bench.h"
#include "leaves.h"
#include "neighbour.h"

static void fork_and_join(int member) {
  for (long round = 1; round <= repetitions; round++)
    if (member) {
      wait_for(&go, round);
      publish(&arrived[member], round);
    } else {
      publish(&go, round);
      for (int i = 1; i < members; i++)
        wait_for(&arrived[i], round);
    }
}

static void pass_barrier(long round) {
  if (atomic_fetch_add(&go.value, 1) + 1 < round * members)
    wait_for(&go, round * members);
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
  for (long turn = member; turn < repetitions; turn += members) {
    wait_for(&go, turn);
    publish(&go, turn + 1);
  }
}

static void parallel(long count) {
  run_team(fork_and_join, count);
  CHECK(members == 1 || atomic_load(&arrived[members - 1].value) == count);
}

static void barrier(long count) {
  run_team(count_arrivals, count);
  CHECK_EQUAL(atomic_load(&go.value), count * members);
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
  CHECK_EQUAL(atomic_load(&go.value), STEPS * members);
  return (now() - start) / STEPS;
}

static double barriers_beside_busy_process(void) { return beside_busy_process(seconds_per_step); }

ROWS(REPEATED(parallel, 1), REPEATED(barrier, 1), REPEATED(ordered, 1),
     REPEATED(lock_uncontended, 1), MEASURED(barriers_beside_busy_process), MEASURED(start_time))

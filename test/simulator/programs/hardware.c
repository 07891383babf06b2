// Times the hardware with no runtime in the way, to set and check the simulator's costs. OpenMP
// only starts the threads.
//
//   hardware NAME [ROUNDS]
#include "cases.h"
#include "simulated.h"

#include <linux/futex.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_THREADS = 256, MOST_STAGES = 8 };

static struct word {
  _Alignas(128) atomic_int value;
} shared, flags[MOST_THREADS][MOST_STAGES];

static void wait_for(struct word *word, int value) {
  while (atomic_load_explicit(&word->value, memory_order_acquire) < value)
    __builtin_ia32_pause();
}

static void publish(struct word *word, int value) {
  atomic_store_explicit(&word->value, value, memory_order_release);
}

static int rounds = 200;

// Prints the time of a round, in which each thread calls `step`.
static void time_rounds(void (*step)(int round, int self, int size)) {
  int64_t start = 0;
#pragma omp parallel
  {
    int self = omp_get_thread_num(), size = omp_get_num_threads();
    for (int round = 1; round <= 2 * rounds; round++) {
      if (round == rounds + 1 && self == 0)
        start = simulated_now();
      step(round, self, size);
    }
    if (self == 0)
      printf("%.1f ns\n", (double)(simulated_now() - start) / rounds);
  }
}

#define STEP(name)                                                                                 \
  static void name##_step(int round, int self, int size);                                          \
  static void name(void) { time_rounds(name##_step); }                                             \
  static void name##_step(__attribute__((unused)) int round, __attribute__((unused)) int self,     \
                          __attribute__((unused)) int size)

STEP(pause_once) { __builtin_ia32_pause(); }
STEP(read_clock) { simulated_now(); }
STEP(add_to_own) { atomic_fetch_add(&flags[self][0].value, 1); }
STEP(yield) { sched_yield(); }

STEP(take_turns) {
  wait_for(&shared, (round - 1) * size + self);
  publish(&shared, (round - 1) * size + self + 1);
}

STEP(take_turns_asleep) {
  int turn = (round - 1) * size + self;
  for (int seen = 0; (seen = atomic_load(&shared.value)) != turn;)
    syscall(SYS_futex, &shared.value, FUTEX_WAIT_PRIVATE, seen, NULL);
  atomic_store(&shared.value, turn + 1);
  syscall(SYS_futex, &shared.value, FUTEX_WAKE_PRIVATE, size);
}

STEP(region) {
  if (self == 0) {
    publish(&shared, round);
    for (int other = 1; other < size; other++)
      wait_for(&flags[other][0], round);
  } else {
    wait_for(&shared, round);
    publish(&flags[self][0], round);
  }
}

// The last to arrive releases the others through a second line.
STEP(counter_barrier) {
  if (atomic_fetch_add(&shared.value, 1) + 1 == round * size)
    publish(&flags[0][0], round);
  else
    wait_for(&flags[0][0], round);
}

STEP(dissemination_barrier) {
  for (int stage = 0; 1 << stage < size; stage++) {
    publish(&flags[(self + (1 << stage)) % size][stage], round);
    wait_for(&flags[self][stage], round);
  }
}

int main(int argc, char **argv) {
  if (argc > 2)
    rounds = atoi(argv[2]);
  return run_named_case(argc > 1 ? argv[1] : "", (struct named_case[]){CASE(pause_once),
                                                                       CASE(read_clock),
                                                                       CASE(add_to_own),
                                                                       CASE(yield),
                                                                       CASE(take_turns),
                                                                       CASE(take_turns_asleep),
                                                                       CASE(region),
                                                                       CASE(counter_barrier),
                                                                       CASE(dissemination_barrier),
                                                                       {NULL, NULL}});
}

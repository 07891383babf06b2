// Loops and reductions behave as in the runtime that the program was built for, where OpenMP would
// allow otherwise.
// NO-VALGRIND: it ignores rounding and flush-to-zero modes
// RUN: %compile -lm
// RUN: %run
// RUN: env TOMTE_TEST_MANY_CPUS=1 OMP_CANCELLATION=true %run
// RUN: %if clang %{ env KMP_DETERMINISTIC_REDUCTION=true %run 2 %}
// RUN: %if clang %{ env KMP_FORCE_REDUCTION=tree %run 2 %}
#include "pretend_cpus.h"
#include "team_sizes.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>

enum { TRIPS = 100 };

// Thread 0 drives communication, say, until the others have been through all the loops.
static void threads_get_any_number_of_loops_ahead(int size) {
  static const int counts[] = {11, 12, 13, 42, 43, 44, 300};
  for (int c = 0; c < COUNT_OF(counts) && size > 1; c++) {
    int done = 0, loops = counts[c], turns[300] = {0};
#pragma omp parallel num_threads(size > 8 ? 17 : size)
    for (int round = 1; round <= 2; round++) {
      if (omp_get_thread_num() == 0)
        AWAIT(&done, round * loops * TRIPS);
      for (int loop = 0; loop < loops; loop++) {
        omp_set_schedule(loop % 2 ? omp_sched_dynamic : omp_sched_guided, 1);
        if (loop % 14 == 12) {
#pragma omp for schedule(dynamic, 40) ordered nowait
          for (int i = 0; i < TRIPS; i++) {
#pragma omp ordered
            CHECK_EQUAL(turns[loop]++ % TRIPS, i);
            count_up(&done);
          }
        } else {
#pragma omp for schedule(nonmonotonic : runtime) nowait
          for (int i = 0; i < TRIPS; i++)
            count_up(&done);
        }
      }
#pragma omp barrier
    }
    CHECK_EQUAL(done, 2 * loops * TRIPS);
  }
}

static void meet_constructs(int *singles, int *iterations) {
#pragma omp single nowait
  count_up(singles);
  omp_set_schedule(omp_sched_dynamic, 1);
#pragma omp for schedule(nonmonotonic : runtime) nowait
  for (int i = 0; i < 4 * TRIPS; i++)
    count_up(iterations);
}

// OpenMP forbids a construct that only one thread meets, but libgomp starts each region afresh.
static void stray_constructs_spare_later_regions(int size) {
  for (int round = 0; round < 40 && size <= 8; round++) {
    int singles = 0, iterations = 0;
#pragma omp parallel
    if (round % 3 == 0 && omp_get_thread_num() == round / 3 % size)
      meet_constructs(&singles, &iterations);
    singles = iterations = 0;
#pragma omp parallel
    for (int i = 0; i < 3; i++)
      meet_constructs(&singles, &iterations);
    CHECK(singles == 3 && iterations == 3 * 4 * TRIPS);
  }
}

static void commit_in_order(int *turn, int iteration) {
  AWAIT(turn, iteration);
  CHECK_EQUAL(count_up(turn), iteration);
}

// A thread that went back to an earlier chunk would wait for itself.
static void chunks_go_out_in_order(int size) {
  int guided_turn = 0, dynamic_turn = 0;
#pragma omp parallel num_threads(size > 8 ? 8 : size)
  {
#pragma omp for schedule(guided)
    for (int i = 0; i < TRIPS; i++)
      commit_in_order(&guided_turn, i);
    // One thread is held up, so that with shares of their own the others would go past it.
    int previous = -1;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < (IS_CLANG ? 0 : TRIPS); i++) {
      if (i == 0 && size > 1)
        AWAIT(&dynamic_turn, TRIPS - 1);
      CHECK(i > previous);
      previous = i;
      count_up(&dynamic_turn);
    }
  }
}

static void default_schedule_is_the_compilers(void) {
  int done = 0, by_primary = 0;
#pragma omp parallel num_threads(2)
  {
    if (!IS_CLANG && omp_get_thread_num() == 1)
      AWAIT(&done, TRIPS);
#pragma omp for schedule(runtime)
    for (int i = 0; i < TRIPS; i++) {
      if (omp_get_thread_num() == 0)
        by_primary++;
      count_up(&done);
    }
  }
  CHECK_EQUAL(by_primary, IS_CLANG ? TRIPS / 2 : TRIPS);
}

static int smallest_ordered_team = 5;

// Their sum depends on the order of the additions.
static double term(int number) { return (double[]){1e16, 1, -1e16, 3.5}[number % 4] + 3 * number; }

static void be_late_if(int is_late) { usleep(is_late ? 3000 : 0); }

static void reductions_repeat(int size) {
  double first = 0, first_of_league = 0;
  for (int late = 0; IS_CLANG && size >= smallest_ordered_team && late < size && late < 6; late++) {
    double sum = 0, sum_of_league = 0;
#pragma omp parallel reduction(+ : sum)
    {
      be_late_if(omp_get_thread_num() == late);
      sum += term(omp_get_thread_num());
    }
#pragma omp teams num_teams(size) reduction(+ : sum_of_league)
    {
      be_late_if(omp_get_team_num() == late);
      sum_of_league += term(omp_get_team_num());
    }
    if (late == 0)
      first = sum, first_of_league = sum_of_league;
    CHECK(sum == first && sum_of_league == first_of_league);
  }
}

// The task that fulfils thread 0's event is queued by a thread on its way to a reduction.
static void reductions_run_tasks(int size) {
  for (int helper = 1; helper < size; helper += 3) {
    omp_event_handle_t request = 0;
    int count = 0, posted = 0;
#pragma omp parallel reduction(+ : count)
    {
      count++;
      if (omp_get_thread_num() == 0) {
        omp_event_handle_t event = 0;
#pragma omp task detach(event) if (0)
        {
          request = event;
          count_up(&posted);
        }
#pragma omp taskwait
      } else if (omp_get_thread_num() == helper) {
        AWAIT(&posted, 1);
#pragma omp task
        omp_fulfill_event(request);
      }
    }
    CHECK_EQUAL(count, size);
  }
}

// A cancellation must not spoil a reduction that some threads have yet to finish.
static void reductions_beside_cancellation(int size) {
  for (int canceller = 0; canceller < size; canceller += 2 + size / 8) {
    int exact = 0;
#pragma omp parallel
    {
#pragma omp for reduction(+ : exact) nowait
      for (int i = 0; i < size; i++)
        exact++;
#pragma omp for
      for (int i = 0; i < size; i++) {
#pragma omp cancel for if (i == canceller)
      }
    }
    CHECK_EQUAL(exact, size);
    // Nor may the others wait for the values of a thread that has left the region.
#pragma omp parallel
    {
#pragma omp cancel parallel if (omp_get_thread_num() == canceller)
#pragma omp for reduction(+ : exact) nowait
      for (int i = 0; i < size; i++)
        exact++;
    }
    CHECK(omp_get_cancellation() ? exact < 2 * size : exact == 2 * size);
  }
}

static void check_rounding(int mode) {
  volatile float one = 1, three = 3, third = one / three;
  CHECK_EQUAL(fegetround(), mode);
  CHECK_EQUAL(third, mode == FE_DOWNWARD ? 0x1.555554p-2F : 0x1.555556p-2F);
}

static void set_flush_to_zero(int is_on) {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x8000U) | (unsigned)is_on << 15);
#else
  __asm__ volatile("msr fpcr, %0" : : "r"((unsigned long)is_on << 24));
#endif
}

// The workers exist by now. libgomp would leave them in the mode that they have.
static void floating_point_mode_reaches_workers(int size) {
  fesetround(FE_DOWNWARD);
#pragma omp parallel
  check_rounding(IS_CLANG || omp_get_thread_num() == 0 ? FE_DOWNWARD : FE_TONEAREST);
  fesetround(FE_TONEAREST);
  if (!IS_CLANG)
    return;
  for (int flushes = 1; flushes >= 0; flushes--) {
    set_flush_to_zero(flushes);
#pragma omp parallel num_threads(size)
    {
      volatile float small = FLT_MIN, smaller = small / 4;
      CHECK_EQUAL(smaller == 0, flushes);
      check_rounding(FE_TONEAREST);
      fesetround(FE_DOWNWARD); // lasts until the end of the region
    }
    check_rounding(FE_TONEAREST);
  }
}

// These get workers that an earlier thread has left behind, and not new ones.
static void *lead_team_in_mode(void *mode) {
  fesetround(*(int *)mode);
#pragma omp parallel num_threads(3)
  check_rounding(*(int *)mode);
  return NULL;
}

static void floating_point_mode_reaches_used_workers(void) {
  for (int round = 0; round < 4; round++) {
    int mode = round % 2 ? FE_TONEAREST : FE_DOWNWARD;
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, lead_team_in_mode, &mode) && !pthread_join(thread, NULL));
  }
}

int main(int argc, char **argv) {
  if (argc > 1)
    smallest_ordered_team = (int)strtol(argv[1], NULL, 10);
  floating_point_mode_reaches_used_workers();
  default_schedule_is_the_compilers();
  AT_TEAM_SIZES(threads_get_any_number_of_loops_ahead, chunks_go_out_in_order, reductions_repeat,
                reductions_run_tasks, reductions_beside_cancellation,
                floating_point_mode_reaches_workers, stray_constructs_spare_later_regions);
  for (int size = 4; size <= 5; size++) {
    omp_set_num_threads(size);
    reductions_repeat(size);
    reductions_run_tasks(size);
  }
}

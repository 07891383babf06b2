// Kernels give the same results whether or not Tomte rewrites them, and it rewrites those that it
// should. Lengths lie on both sides of each point at which the division of a loop changes.
// RUN: %compile -foffload-options=-lm -foffload-options=-latomic
// RUN: %build/test/ptx/translate_ptx %t > forms && FileCheck %s < forms
// RUN: FileCheck %s --check-prefix=SUM < module0.ptx
// RUN: ptxas -c -arch=sm_90 module0.ptx
// RUN: %run
// RUN: env TOMTE_GCC_KEEP_KERNELS=true %run
#include "check.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>

#define CASE static __attribute__((noipa)) void
#define LOOP target teams distribute parallel for

enum { MOST = 1 << 20, BINS = 13 };
static double x[MOST];
static long out[MOST];

static long sum_below(long n) { return n > 0 ? n * (n - 1) / 2 : 0; }

// Each iteration below n has added 1 to its element, which is then cleared.
static void check_visits(long n) {
  for (long i = 0; i < n + 300 && i < MOST; i++) {
    CHECK_EQUAL(out[i], i < n);
    out[i] = 0;
  }
}

// CHECK-DAG: plain_loop$_omp_fn$0: lanes
CASE plain_loop(int n) {
#pragma omp LOOP
  for (int i = 0; i < n; i++)
    out[i]++;
  check_visits(n);
}

// CHECK-DAG: simd_sum$_omp_fn$0: simd
CASE simd_sum(long n) {
  double sum = 1;
#pragma omp LOOP simd reduction(+ : sum)
  for (long i = 0; i < n; i++) {
    sum += x[i];
    out[i]++;
  }
  CHECK_EQUAL(sum, 1 + sum_below(n));
  check_visits(n);
}

// CHECK-DAG: inner_simd$_omp_fn$0: warps
CASE inner_simd(int n) {
#pragma omp LOOP
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < i % 70; j++)
      sum += x[j];
    out[i] += sum == sum_below(i % 70);
  }
  check_visits(n);
}

// CHECK-DAG: several_reductions$_omp_fn$0: lanes
CASE several_reductions(int n) {
  double least = 1e9;
  float most = -5;
  long count = 0;
  unsigned parity = 0;
  int lowest = INT_MAX;
#pragma omp LOOP reduction(min : least, lowest) reduction(max : most) reduction(+ : count)         \
    reduction(^ : parity)
  for (int i = n; i > 0; i--) {
    least = x[i - 1] < least ? x[i - 1] : least;
    most = i > most ? i : most;
    lowest = x[i - 1] - 7 < lowest ? x[i - 1] - 7 : lowest;
    count++;
    parity ^= 1;
  }
  CHECK_EQUAL(count, n > 0 ? n : 0);
  CHECK_EQUAL(parity, count % 2);
  CHECK_EQUAL(least, n > 0 ? 0 : 1e9);
  CHECK_EQUAL(most, n > 0 ? n : -5);
  CHECK_EQUAL(lowest, n > 0 ? -7 : INT_MAX);
}

// CHECK-DAG: last_value$_omp_fn$0: lanes
CASE last_value(int n) {
  int last = -1;
#pragma omp LOOP lastprivate(last) schedule(static, 1)
  for (int i = 0; i < n; i++)
    last = 3 * i;
  CHECK(n <= 0 || last == 3 * (n - 1));
}

// CHECK-DAG: private_array$_omp_fn$0: lanes
CASE private_array(int n) {
  long right = 0;
#pragma omp LOOP reduction(+ : right)
  for (int i = 0; i < n; i++) {
    int mine[BINS];
    for (int j = 0; j < BINS; j++)
      mine[(i + j) % BINS] = i + j;
    right += mine[(int)x[i] % BINS] == i;
  }
  CHECK_EQUAL(right, n > 0 ? n : 0);
}

// The array keeps the team's variables in local memory, where the threads' results go too.
// CHECK-DAG: team_in_memory$_omp_fn$0: lanes
CASE team_in_memory(int n) {
  double sum = 0;
  long count = 0;
#pragma omp target teams reduction(+ : sum, count) map(sum, count)
  {
    double weights[3] = {x[2], x[2], x[2]};
#pragma omp distribute parallel for reduction(+ : sum, count)
    for (int i = 0; i < n; i++) {
      sum += x[i] * weights[i % 3];
      count++;
    }
  }
  CHECK(sum == 2 * sum_below(n) && count == (n > 0 ? n : 0));
}

// For large angles, sin keeps arrays on its stack.
// CHECK-DAG: library_calls$_omp_fn$0: lanes
CASE library_calls(int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++)
    out[i] += fabs(pow(sin(1e9 * i), 2) + pow(cos(1e9 * x[i]), 2) - 1) < 1e-9;
  check_visits(n);
}

// The GPU's own atomic sum of floats takes subnormal numbers for zero.
// CHECK-DAG: histograms$_omp_fn$0: lanes
CASE histograms(int n) {
  double halves[BINS] = {0};
  float tiny[BINS] = {0};
  int counts[BINS] = {0};
#pragma omp LOOP
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    halves[i % BINS] -= 0.5;
#pragma omp atomic
    tiny[i % BINS] += i < 100 ? 0x1p-140F : 0;
#pragma omp atomic
    counts[i % BINS]++;
  }
  for (int bin = 0; bin < BINS; bin++) {
    CHECK_EQUAL(counts[bin], n > 0 ? (n + BINS - 1 - bin) / BINS : 0);
    CHECK_EQUAL(halves[bin], -0.5 * counts[bin]);
    CHECK(n > 100 || tiny[bin] == 0x1p-140F * counts[bin]);
  }
}

// CHECK-DAG: serial$_omp_fn$0: one thread
CASE serial(int n) {
  long sum = 0;
#pragma omp target map(sum)
  for (int i = 0; i < n % 100; i++)
    sum += x[i];
  CHECK_EQUAL(sum, sum_below(n % 100));
}

// CHECK-DAG: team_numbers$_omp_fn$0: gcc's, since it uses omp_get_team_num
CASE team_numbers(int n) {
  int highest = 0;
#pragma omp LOOP reduction(max : highest)
  for (int i = 0; i < n; i++)
    highest = omp_get_team_num() > highest ? omp_get_team_num() : highest;
  CHECK(highest < 10000);
}

// CHECK-DAG: thread_counts$_omp_fn$0: gcc's, since it uses omp_get_num_threads
CASE thread_counts(int n) {
#pragma omp LOOP num_threads(2) thread_limit(2)
  for (int i = 0; i < n; i++)
    out[i] = omp_get_num_threads() / 2;
  check_visits(n);
}

// CHECK-DAG: counted_teams$_omp_fn$0: teams
CASE counted_teams(int n) {
  double sum = 0;
#pragma omp target teams num_teams(5) reduction(+ : sum) map(sum)
  {
    sum += 0.25;
#pragma omp distribute parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += x[i];
  }
  CHECK_EQUAL(sum, 1.25 + sum_below(n));
}

// CHECK-DAG: captures$_omp_fn$0: gcc's, since it has an atomic operation that is not a simple update
CASE captures(int n) {
  double next = 0;
  n = n < 2000 ? n : 2000;
#pragma omp LOOP map(next)
  for (int i = 0; i < n; i++) {
    double mine;
#pragma omp atomic capture
    mine = next++;
    out[(int)mine]++;
  }
  check_visits(n);
}

// A compare-and-swap loop is a plain update only if it retries with the value that it has seen.
// CHECK-DAG: other_retry$_omp_fn$0: gcc's, since it has an atomic operation that is not a simple
CASE other_retry(int n) {
  int cell = 1, *count = &cell;
#pragma omp target map(count[0 : 1])
  for (int i = 0; i < n % 100; i++) {
    int old = *count;
    while (!__atomic_compare_exchange_n(count, &old, old + 3, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
      old = i;
    out[i]++;
  }
  check_visits(n % 100);
}

// These two look like the end of a reduction, but their updates must not be merged or delayed.
// CHECK-DAG: own_addresses$_omp_fn$0: gcc's, since {{.*}} a different address in each thread
CASE own_addresses(int n) {
  long counts[BINS] = {0};
#pragma omp target parallel
  {
    int last = 0, count = 0;
#pragma omp for nowait
    for (int i = 0; i < n; i++)
      last = (int)x[i], count++;
#pragma omp atomic
    counts[last % BINS] += count;
  }
  for (int bin = 1; bin < BINS; bin++)
    counts[0] += counts[bin];
  CHECK_EQUAL(counts[0], n > 0 ? n : 0);
}

// CHECK-DAG: reads_own_update$_omp_fn$0: gcc's, since it accesses memory after an atomic operation
CASE reads_own_update(int n) {
  int arrivals = 0, is_stale = false;
#pragma omp target parallel map(arrivals, is_stale)
  {
#pragma omp for nowait
    for (int i = 0; i < n; i++)
      out[i]++;
    int seen;
#pragma omp atomic
    arrivals++;
#pragma omp atomic read
    seen = arrivals;
    if (!seen)
      is_stale = true;
  }
  CHECK(!is_stale);
  check_visits(n);
}

// CHECK-DAG: shared_by_lanes$_omp_fn$0: gcc's, since the lanes of its simd loop share a private
CASE shared_by_lanes(int n) {
#pragma omp LOOP
  for (int i = 0; i < n; i++) {
    double row[40];
#pragma omp simd
    for (int j = 0; j < 40; j++)
      row[j] = x[j] + i;
    out[i] += row[i % 40] == i % 40 + i;
  }
  check_visits(n);
}

// CHECK-DAG: inner_parallel$_omp_fn$0: teams
CASE inner_parallel(int n) {
#pragma omp target teams distribute
  for (int row = 0; row < 8; row++) {
#pragma omp parallel for
    for (int i = row; i < n; i += 8)
      out[i]++;
  }
  check_visits(n);
}

// With one thread, iterations run in order and share its private variables.
// CHECK-DAG: one_thread$_omp_fn$0: teams
CASE one_thread(int n) {
  int seen = 0;
  n = n < 2000 ? n : 2000;
#pragma omp LOOP num_teams(1) thread_limit(1) firstprivate(seen)
  for (int i = 0; i < n; i++)
    out[i] += seen++ == i;
  check_visits(n);
}

// Its loop of compare-and-swap still becomes one instruction.
// CHECK-DAG: dynamic_sum$_omp_fn$0: gcc's, since a parallel region of it is not one loop
// SUM: .func dynamic_sum$_omp_fn$1 ({{.*}}){{$}}
// SUM-NOT: .cas.
// SUM: red.add.f64
CASE dynamic_sum(int n) {
  double sum = 0;
#pragma omp target parallel for reduction(+ : sum) schedule(dynamic, 1000)
  for (int i = 0; i < n; i++)
    sum += x[i];
  CHECK_EQUAL(sum, sum_below(n));
}

#pragma omp declare target
static __attribute__((noipa)) long depth_of(int n) {
  volatile long here[100] = {[99] = 1};
  return n ? depth_of(n - 1) + here[99] : 0;
}
#pragma omp end declare target

// CHECK-DAG: recursion$_omp_fn$0: gcc's, since it calls depth_of; 128 KiB of stack
CASE recursion(int n) {
#pragma omp LOOP
  for (int i = 0; i < n; i++)
    out[i] += depth_of(i % 9) == i % 9;
  check_visits(n);
}

// libgomp's stacks would overflow.
// CHECK-DAG: large_frame$_omp_fn$0: gcc's, since {{.*}}; 2{{..}} KiB of stack
CASE large_frame(int n) {
  enum { LENGTH = 50000 };
  n = n < 2000 ? n : 2000;
#pragma omp LOOP
  for (int i = 0; i < n; i++) {
    int mine[LENGTH];
    for (int j = 0; j < LENGTH; j += 1000)
      mine[j] = i + j;
    out[i] += mine[(int)x[i] % 50 * 1000] == i + i % 50 * 1000;
  }
  check_visits(n);
}

// CHECK-DAG: more_than_32_bits$_omp_fn$0: lanes
CASE more_than_32_bits(unsigned long n) {
  unsigned long sum = 0;
#pragma omp LOOP reduction(+ : sum)
  for (unsigned long i = 0; i < n; i++)
    sum += i;
  CHECK_EQUAL(sum, n / 2 * (n - 1));
}

// gcc's runtime keeps the number of teams in one variable, and its kernels share their soft stacks.
// CHECK-DAG: deferred_teams$_omp_fn$0: gcc's
CASE deferred_teams(void) {
  enum { KERNELS = 12 };
  long sums[KERNELS] = {0};
  for (int teams = 1; teams <= KERNELS; teams++) {
    long *sum = &sums[teams - 1];
#pragma omp LOOP num_teams(teams) map(sum[0 : 1]) nowait
    for (int i = 0; i < 1000; i++) {
      long part = depth_of(20) * omp_get_num_teams();
#pragma omp atomic
      *sum += part;
    }
  }
#pragma omp taskwait
  for (int teams = 1; teams <= KERNELS; teams++)
    CHECK_EQUAL(sums[teams - 1], 20000 * teams);
}

int main(void) {
  static void (*const cases[])(int) = {
      plain_loop,    inner_simd,      several_reductions, last_value,     private_array,
      histograms,    library_calls,   team_numbers,       serial,         thread_counts,
      counted_teams, captures,        shared_by_lanes,    inner_parallel, one_thread,
      dynamic_sum,   recursion,       large_frame,        team_in_memory, other_retry,
      own_addresses, reads_own_update};
  static const int lengths[] = {-3, 0, 1, 31, 33, 100, 1056, 1057, 33791, 33793, 270337, MOST};
  bool is_gpu = !getenv("TOMTE_GCC_ON_HOST_DEVICE");
  for (int i = 0; i < MOST; i++)
    x[i] = i;
#pragma omp target enter data map(to : x)
  for (size_t length = 0; length < sizeof lengths / sizeof *lengths - 4 * !is_gpu; length++) {
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
      cases[index](lengths[length]);
    simd_sum(lengths[length]);
  }
  deferred_teams();
  more_than_32_bits(is_gpu ? 5UL << 30 : 1000);
}

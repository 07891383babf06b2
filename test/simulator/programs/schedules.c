// Self-checking programs for --shake. The simulator's seed chooses the program and its schedule.
#include "cases.h"
#include "random_program.h"
#include "random_team.h"
#include "simulated.h"

enum { ROUNDS = 6, LONGEST_LOOP = 300 };

// Mostly brief, and now and then long enough for the other threads to fall asleep.
static void dawdle(uint64_t seed) {
  simulated_work(seed % 512 == 0 ? 500000 : seed % 8 == 0 ? 5000 : 0);
}

static void check_loops(uint64_t seed, int *visits, long *sum, int *turn) {
  int trips = (int)draw(&seed, LONGEST_LOOP);
  omp_set_schedule((omp_sched_t)(draw(&seed, 3) + 1), (int)draw(&seed, 4));
  for (int pass = 0; pass < 15; pass++) {
#pragma omp for schedule(runtime) nowait
    for (int i = 0; i < trips / 8; i++)
      __atomic_fetch_add(&visits[i], 1, __ATOMIC_RELAXED);
  }
#pragma omp for schedule(runtime) reduction(+ : sum[0])
  for (int i = 0; i < trips; i++) {
    dawdle(mix(seed, i));
    *sum += i;
  }
  REQUIRE(*sum == trips * (trips - 1) / 2);
#pragma omp for schedule(runtime) ordered
  for (int i = 0; i < trips / 8; i++) {
#pragma omp ordered
    REQUIRE((*turn)++ == i && visits[i] == 15);
  }
#pragma omp for schedule(dynamic) ordered(1)
  for (int i = 1; i < trips / 8; i++) {
#pragma omp ordered depend(sink : i - 1)
    REQUIRE(visits[i - 1] == 15 + i - 1);
    visits[i] += i;
#pragma omp ordered depend(source)
  }
}

static void check_exclusion(uint64_t seed, int *entries) {
  int chosen = -1;
#pragma omp critical
  {
    int before = *entries;
    dawdle(mix(seed, before));
    *entries = before + 1;
  }
#pragma omp single copyprivate(chosen)
  chosen = (int)(seed % 1000);
  REQUIRE(chosen == (int)(seed % 1000) && *entries == omp_get_num_threads());
}

static int count_leaves(uint64_t seed, int leaves) {
  if (leaves == 1) {
    dawdle(seed);
    return 1;
  }
  int share = (int)draw(&seed, leaves - 1) + 1, left = 0, right = 0;
#pragma omp task shared(left) priority(seed % 16 == 0)
  left = count_leaves(seed + 1, share);
#pragma omp task shared(right)
  right = count_leaves(seed + 2, leaves - share);
#pragma omp taskwait
  return left + right;
}

// Every other region has a smaller team, which leaves workers behind.
static void constructs(void) {
  uint64_t state = simulated_seed();
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t seed = draw(&state, 0);
    int size = omp_get_max_threads() - (round % 2 ? (int)draw(&state, omp_get_max_threads()) : 0);
    int visits[LONGEST_LOOP] = {0}, turn = 0, entries = 0, members = 0;
    long sum = 0;
#pragma omp parallel num_threads(size) reduction(+ : members)
    {
      members++;
      check_loops(seed, visits, &sum, &turn);
      check_exclusion(seed, &entries);
#pragma omp single nowait
      REQUIRE(round % 3 || count_leaves(seed, 2 * size) == 2 * size);
    }
    REQUIRE(members == size);
    dawdle(seed % 4);
  }
}

static void run_parts(uint64_t seed) {
#pragma omp for schedule(dynamic)
  for (int part = 0; part < 4; part++) {
    run_scope(seed + part, 1);
    simulated_work(0);
  }
}

// A program with teams of its own choice, then several in the default team.
static void tasks(void) {
  uint64_t seed = mix(simulated_seed(), 0);
  check_program(seed);
  is_model = true;
  checksum = 0;
  run_parts(seed);
  uint64_t want = checksum;
  is_model = false;
  checksum = 0;
#pragma omp parallel
  run_parts(seed);
  REQUIRE(checksum == want);
}

static void team(void) { check_team(mix(simulated_seed(), 0), omp_get_max_threads()); }

MAIN_OF_CASES(CASE(constructs), CASE(tasks), CASE(team))

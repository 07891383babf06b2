// Each of the profile's findings about the host is made for a program with that fault, and not for
// its cure. The runtime is shown many CPUs, except where it is to find too few.
// UNSUPPORTED: sanitizer, emulated
// NO-VALGRIND: it runs one thread at a time, so all of them wait
// DEFINE: %{profile} = env TOMTE_TEST_MANY_CPUS=1 %build/bin/tomte profile %run
// RUN: %compile -O0
// RUN: %{profile} healthy 2>&1 | grep -x 'No findings.'
// RUN: %{profile} static 2>&1 | FileCheck %s --check-prefix=STATIC
// RUN: %{profile} dynamic 2>cure && not grep ': imbalance' cure
// RUN: %{profile} single 2>&1 | FileCheck %s --check-prefix=SINGLE
// RUN: %{profile} chain 2>&1 | FileCheck %s --check-prefix=CHAIN
// RUN: %{profile} producer 2>&1 | grep 'faster than they are created'
// RUN: %{profile} league 2>&1 | FileCheck %s --check-prefix=LEAGUE
// RUN: %build/bin/tomte profile %run many-teams 2>&1 | FileCheck %s --check-prefix=MANY-TEAMS
// RUN: %{profile} sizes 2>&1 | FileCheck %s --check-prefix=SIZES --implicit-check-not=': imbalance'
// RUN: %{profile} small 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: %{profile} merged 2>cure && not grep 'small regions' cure
// RUN: %{profile} lock 2>&1 | FileCheck %s --check-prefix=LOCK
// RUN: %{profile} short-lock 2>cure && not grep contended cure
// RUN: OMP_MAX_ACTIVE_LEVELS=1 %{profile} nested 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: OMP_MAX_ACTIVE_LEVELS=2 %{profile} nested 2>&1 | grep -x 'No findings.'
// RUN: %build/bin/tomte profile %run crowded 2>&1 | FileCheck %s --check-prefix=CROWDED
// RUN: %{profile} crowded 2>cure && not grep oversub cure
// RUN: %build/bin/tomte profile %run crowded-at-work 2>&1 | FileCheck %s --check-prefix=AT-WORK

#include "pretend_cpus.h"

#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { STEP = 10000, STEPS = 20 };

static void healthy(void) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2 * STEPS; i++)
    usleep(STEP);
}

static void uneven_static(void) {
#line 100
#pragma omp parallel for num_threads(2) schedule(static)
  for (int i = 0; i < 2 * STEPS; i++)
    usleep(i < STEPS ? STEP : 0);
}
// STATIC: Findings
// STATIC-NEXT: 1. findings.c:10{{[0-2]}}: imbalance, could save up to
// STATIC: schedule(dynamic, N)

static void uneven_dynamic(void) {
#pragma omp parallel for num_threads(2) schedule(dynamic)
  for (int i = 0; i < 4 * STEPS; i++)
    usleep(i < 2 * STEPS ? STEP : 0);
}

static void single(void) {
#line 200
#pragma omp parallel num_threads(4)
  {
#pragma omp single
    usleep(STEPS * STEP);
    usleep(1);
  }
}
// SINGLE: 1. findings.c:20{{[0-3]}}: imbalance
// SINGLE: Divide that work into tasks

static volatile int sink;

static void chain(void) {
#pragma omp parallel num_threads(4)
#pragma omp single
  {
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(inout : sink)
      usleep(STEPS * STEP / 2);
    }
#pragma omp taskwait
  }
}
// CHAIN: : imbalance
// CHAIN-NOT: Divide that work into tasks
// CHAIN: Too few tasks are ready

static void slow_producer(void) {
#pragma omp parallel num_threads(4)
#pragma omp single
  for (int i = 0; i < 10 * STEPS; i++) {
    usleep(STEP / 10);
#pragma omp task
    sink = i;
  }
}

// The league and the region in it end on one line, and only the region is uneven.
static void league(void) {
#pragma omp teams distribute parallel for num_teams(1) num_threads(2)
  for (int i = 0; i < 2 * STEPS; i++)
    usleep(i < STEPS ? STEP : 0);
}
// LEAGUE: : imbalance
// LEAGUE: schedule(dynamic, N)

// Teams take turns on the threads, which is neither overhead nor oversubscription.
static void many_teams(void) {
  int teams = 16 * omp_get_num_procs();
#pragma omp teams distribute num_teams(teams)
  for (int i = 0; i < teams; i++)
    usleep(2 * STEP);
}
// MANY-TEAMS: {{[5-9][0-9]|100}}% {{.*}} parallel work
// MANY-TEAMS: No findings.

// A thread is not idle in the runs that it has no part in.
static void sizes(void) {
  for (int size = 1; size <= 2; size++) {
#pragma omp parallel num_threads(size)
    usleep(size == 1 ? 4 * STEPS * STEP : STEP);
  }
}
// SIZES: parallel findings.c:{{[0-9]+( .*, [0-9]% imbalance)?$}}
// SIZES: : one thread
// SIZES: It asked for one.

static void small(void) {
  for (double end = omp_get_wtime() + 0.2; omp_get_wtime() < end;) {
    for (int i = 0; i < 500; i++) {
#line 300
#pragma omp parallel num_threads(2)
      sink = i;
    }
  }
}
// SMALL: findings.c:30{{[01]}}: small regions
// SMALL: Move `parallel` out

static void merged(void) {
#pragma omp parallel num_threads(2)
  for (int i = 0; i < 1000000; i++)
    sink = i;
}

static void with_lock(int inside, int outside) {
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < STEPS; i++) {
    usleep(outside);
#line 400
#pragma omp critical
    if (inside)
      usleep(inside);
  }
}
static void lock(void) { with_lock(STEP, 0); }
static void short_lock(void) { with_lock(0, 4 * STEP); }
// LOCK: findings.c:40{{[0-2]}}: contended lock
// LOCK: Move work out of the protected part

static void nested(void) {
#pragma omp parallel num_threads(2)
#line 500
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2; i++)
    usleep(2 * STEPS * STEP);
}
// NESTED: 1. findings.c:50{{[0-2]}}: one thread
// NESTED: OMP_MAX_ACTIVE_LEVELS

static void crowded(void) {
  int size = pretends_cpus() ? 4 : 4 * omp_get_num_procs();
#line 600
#pragma omp parallel num_threads(size)
  for (int i = 0; i < 200; i++) {
    if (omp_get_thread_num() == i % size)
      usleep(100);
#pragma omp barrier
  }
}
// CROWDED: 1. findings.c:60{{[0-2]}}: oversubscription
// CROWDED-NOT: CPUs busy
// CROWDED: Lower OMP_NUM_THREADS

// Half the threads wait, but the others have work for every CPU, so fewer would be no faster.
static void crowded_at_work(void) {
#pragma omp parallel num_threads(8 * omp_get_num_procs())
  usleep(omp_get_thread_num() % 2 * STEPS * STEP);
}
// AT-WORK: : oversubscription
// AT-WORK: CPUs busy

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*run)(void);
  } programs[] = {{"healthy", healthy},
                  {"static", uneven_static},
                  {"dynamic", uneven_dynamic},
                  {"single", single},
                  {"small", small},
                  {"merged", merged},
                  {"lock", lock},
                  {"short-lock", short_lock},
                  {"nested", nested},
                  {"crowded", crowded},
                  {"chain", chain},
                  {"producer", slow_producer},
                  {"league", league},
                  {"many-teams", many_teams},
                  {"sizes", sizes},
                  {"crowded-at-work", crowded_at_work}};
  for (size_t index = 0; index < sizeof programs / sizeof *programs; index++)
    if (strcmp(arguments[count - 1], programs[index].name) == 0) {
      programs[index].run();
      return 0;
    }
  return 1;
}

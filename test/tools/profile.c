// A profile divides the wall time, counts constructs by line, and names them without -g too.
// UNSUPPORTED: sanitizer, emulated
// DEFINE: %{profile} = %build/bin/tomte profile
// RUN: %compile -O0
// RUN: %{profile} %run rows 2>&1 | FileCheck %s
// RUN: %{profile} -o table %run rows 2>&1 | grep -x 'tomte: wrote table'
// RUN: FileCheck %s < table
// RUN: %{profile} --json -o all.json %run rows
// RUN: python3 %S/Inputs/read_profile.py all.json | FileCheck %s --check-prefix=JSON
// RUN: %{profile} --json -o untied.json %run untied
// RUN: python3 %S/Inputs/read_profile.py untied.json | FileCheck %s --check-prefix=UNTIED
// RUN: OMP_MAX_ACTIVE_LEVELS=2 %{profile} %run nested 2>&1 | not grep ' from '
// RUN: not --crash %{profile} %run crash 2>&1 | FileCheck %s --check-prefix=CRASH
// RUN: %{profile} %run rival 2>&1 | grep 'kept the main thread from its CPU'
// RUN: %if !valgrind %{ %{profile} %run many_threads %}
// RUN: %if !valgrind %{ %build/bin/tomte trace %run many_threads %}
// RUN: %compile -O0 -Wl,--strip-debug
// RUN: %{profile} %run library 2>&1 | FileCheck %s --check-prefix=BARE

#include "cases.h"
#include "check.h"
#include "process_status.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

static int count_down(int n) {
  int rest = 0;
  if (n > 0) {
#line 100
#pragma omp task shared(rest)
    rest = count_down(n - 1) + 1;
#pragma omp taskwait
  }
  return rest;
}

// The serial time comes before the runtime has started.
static void rows(void) {
  usleep(300000);
  for (int round = 0; round < 3; round++) {
#line 200
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
      usleep(100000);
  }
#line 300
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  usleep(1);
  CHECK_EQUAL(count_down(25), 25);
}
// CHECK: Profile of test (process {{[0-9]+}}): {{[0-9.]+ m?s}} on {{[0-9]+}} CPU
// CHECK: {{[2-7][0-9]% #+ [0-9.]+ m?s}} serial
// CHECK-NEXT: {{[1-3][0-9]% #+ [0-9.]+ m?s}} parallel work
// CHECK-NEXT: {{[1-4][0-9]% #+ [0-9.]+ m?s}} waiting
// CHECK-NOT: kernels
// CHECK: Twice the cores could make it up to 1.{{[0-9]}} times as fast
// CHECK: share time count construct place
// CHECK-NEXT: s 3 parallel profile.c:20{{[0-2]}} {{[4-6][0-9]}}% waiting, {{(4[0-9]|50)}}% imbalance
// CHECK: smaller row

// Each of the two inner teams counts.
// JSON-DAG: parallel profile.c:20{{[0-2]}} 3
// JSON-DAG: join profile.c:20{{[0-2]}} 3
// JSON-DAG: parallel profile.c:30{{[12]}} 2
// JSON-DAG: task profile.c:10{{[01]}} 25
// JSON-DAG: taskwait profile.c:102 25

// A task counts once, however often it is suspended.
static void untied(void) {
#pragma omp parallel num_threads(2)
  {
#line 400
#pragma omp task untied
    for (int i = 0; i < 3; i++) {
      usleep(1000);
#pragma omp taskyield
    }
  }
}
// UNTIED: task profile.c:40{{[01]}} 2{{$}}

// The inner region has one caller, though the stacks below the outer one differ.
static void nested(void) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  usleep(100000);
}

static void crash(void) {
#pragma omp parallel num_threads(1)
  {
    usleep(200000);
    raise(SIGKILL);
  }
}
// CRASH: {{[1-9][0-9]+% #+ [0-9.]+ m?s}} parallel work
// CRASH: {{[1-9][0-9]+% #+ [0-9.]+ m?s}} 1 parallel profile.c

static void run_jobs(int microseconds) {
#pragma omp parallel num_threads(2)
  usleep(microseconds);
}

static void multiply(void) { run_jobs(20000); }
static void factorize(void) { run_jobs(60000); }

static void library(void) {
  for (int round = 0; round < 4; round++) {
    multiply();
    multiply();
    factorize();
  }
}
// BARE: 12 parallel run_jobs{{\+0x| #}}
// BARE-DAG: s 4 from factorize
// BARE-DAG: s 8 from multiply

static void *spin(void *argument) {
  for (double end = omp_get_wtime() + 0.2; omp_get_wtime() < end;) {
  }
  return argument;
}

static void rival(void) {
  cpu_set_t one_cpu;
  CPU_ZERO(&one_cpu);
  CPU_SET(sched_getcpu(), &one_cpu);
  CHECK(sched_setaffinity(0, sizeof one_cpu, &one_cpu) == 0);
#pragma omp parallel num_threads(1)
  {
    pthread_t thread = 0;
    CHECK(pthread_create(&thread, NULL, spin, NULL) == 0);
    spin(NULL);
    pthread_join(thread, NULL);
  }
}

static void *serve_request(void *argument) {
  run_jobs(0);
  return argument;
}

// 256 KiB for each would be 100 MiB.
static void many_threads(void) {
  for (int request = 0; request < 400; request++) {
    pthread_t thread = 0;
    CHECK(pthread_create(&thread, NULL, serve_request, NULL) == 0);
    pthread_join(thread, NULL);
  }
  CHECK(peak_memory() < 50 << 20);
}

MAIN_OF_CASES(CASE(rows), CASE(untied), CASE(nested), CASE(crash), CASE(rival), CASE(library),
              CASE(many_threads))

// The fields of the affinity format, and when OMP_DISPLAY_AFFINITY prints.
// RUN: %compile
// RUN: %run
// RUN: env OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='%%N:%%n' %run display | sort \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not=:
// CHECK: 2:0
// CHECK: 2:1
// CHECK: 3:0
// CHECK: 3:1
// CHECK: 3:2
// CHECK: asked: 0
#include "check.h"
#include <omp.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static void expect(const char *format, const char *want) {
  char got[512];
  CHECK_EQUAL(omp_capture_affinity(got, sizeof got, format), strlen(want));
  CHECK(strcmp(got, want) == 0);
}

static void check_fields(void) {
  expect("%t %T %L %n %N %a", "0 1 0 0 1 -1");
  expect("[%4N][%.4N][%0.4N][%0.3a]100%%", "[1   ][   1][0001][-01]100%");
  expect("%z %{nothing} %{host", "undefined undefined undefined");
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 2) {
    expect("%{nesting_level} %{thread_num} %{num_threads} %{ancestor_tnum}", "1 2 3 0");
    int cpu = sched_getcpu();
    cpu_set_t mask = {0};
    CPU_SET(cpu, &mask);
    sched_setaffinity(0, sizeof mask, &mask);
    char host[256];
    char want[512];
    gethostname(host, sizeof host);
    snprintf(want, sizeof want, "%s %d %d %d", host, getpid(), gettid(), cpu);
    expect("%H %P %i %A", want);
  }
}

static void check_buffers(void) {
  char small[4] = "xxx";
  omp_set_affinity_format("thread %n");
  CHECK_EQUAL(omp_get_affinity_format(NULL, 0), 9U);
  CHECK_EQUAL(omp_get_affinity_format(small, sizeof small), 9U);
  CHECK(strcmp(small, "thr") == 0);
  CHECK_EQUAL(omp_capture_affinity(small, 1, NULL), 8U);
  CHECK(small[0] == '\0');
  expect("", "thread 0");
}

int main(int argc, char **argv) {
  if (argc == 1) {
    check_fields();
    check_buffers();
    return 0;
  }
  for (int region = 0; region < 4; region++) {
#pragma omp parallel num_threads(region < 2 ? 2 : 3)
    CHECK(omp_in_parallel());
  }
  omp_display_affinity("asked: %L");
}

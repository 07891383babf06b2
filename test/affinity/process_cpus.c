// Which CPUs a process's teams get, when a thread has pinned itself or a job script chooses them.
// RUN: %compile
// RUN: %run pinned
// RUN: env OMP_PROC_BIND=spread OMP_PLACES=threads %run pinned
// RUN: env KMP_HW_SUBSET=1s,1c,1t %run subset
// RUN: env KMP_HW_SUBSET=1s,1c,1t KMP_AFFINITY=scatter %run subset
// RUN: env KMP_AFFINITY=reset,granularity=fine,compact %run reset
// RUN: env KMP_AFFINITY=norespect %run norespect
// RUN: env KMP_AFFINITY=disabled %run disabled
// RUN: for value in granularity=fine,compact,1,0 noverbose,warnings,respect,granularity=thread,scatter \
// RUN:   granularity=tile,compact reset,granularity=core,compact balanced physical; do \
// RUN:   env KMP_AFFINITY=$value %run bound || exit; done
#include "check.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

static cpu_set_t given;

static void pin_self(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
}

// Out of line, since clang starts the runtime at the top of a function with a construct.
__attribute__((noinline)) static int cpus_of_a_team(int size) {
  cpu_set_t used;
  CPU_ZERO(&used);
#pragma omp parallel num_threads(size)
#pragma omp critical
  {
    cpu_set_t own;
    CHECK_EQUAL(sched_getaffinity(0, sizeof own, &own), 0);
    CPU_OR(&used, &used, &own);
    CHECK_EQUAL(omp_get_place_num() >= 0, omp_get_proc_bind() != omp_proc_bind_false);
  }
  return CPU_COUNT(&used);
}

static void *use_first_while_pinned(void *unused) {
  pin_self();
  CHECK_EQUAL(omp_get_num_procs(), CPU_COUNT(&given));
#ifdef __clang__
  CHECK_EQUAL(cpus_of_a_team(CPU_COUNT(&given)), CPU_COUNT(&given));
#else
  CHECK(omp_get_num_places() > 0 || cpus_of_a_team(2) == 1);
#endif
  return unused;
}

static void pinned(void) {
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, NULL, use_first_while_pinned, NULL), 0);
  pthread_join(thread, NULL);
  CHECK_EQUAL(cpus_of_a_team(CPU_COUNT(&given)), CPU_COUNT(&given));
  pin_self();
  CHECK_EQUAL(omp_get_num_procs(), CPU_COUNT(&given));
}

static void *keep_to_subset(void *unused) {
  CHECK_EQUAL(omp_get_max_threads(), 1);
  CHECK_EQUAL(omp_get_num_procs(), 1);
  CHECK_EQUAL(cpus_of_a_team(4), 1);
  return unused;
}

// The main thread is not the first to use OpenMP, and inherits nothing from the one that is.
static void subset(void) {
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, NULL, keep_to_subset, NULL), 0);
  pthread_join(thread, NULL);
  keep_to_subset(NULL);
}

static void norespect(void) {
  pin_self();
  CHECK(omp_get_num_procs() >= CPU_COUNT(&given));
  CHECK_EQUAL(cpus_of_a_team(2), omp_get_num_procs());
}

static void disabled(void) {
  kmp_affinity_mask_t mask;
  kmp_create_affinity_mask(&mask);
  CHECK_EQUAL(kmp_get_affinity(&mask), -1);
  CHECK_EQUAL(kmp_set_affinity(&mask), -1);
  kmp_destroy_affinity_mask(&mask);
}

static void bound(void) {
  CHECK(omp_get_proc_bind() != omp_proc_bind_false);
  CHECK_EQUAL(cpus_of_a_team(CPU_COUNT(&given)), CPU_COUNT(&given));
}

static void reset(void) {
  for (int round = 0; round < 2; round++) {
    CHECK_EQUAL(cpus_of_a_team(1), 1);
    cpu_set_t after;
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&after, &given));
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"pinned", pinned},     {"subset", subset}, {"norespect", norespect},
               {"disabled", disabled}, {"reset", reset},   {"bound", bound}};
  CHECK_EQUAL(argc, 2);
  CHECK_EQUAL(sched_getaffinity(0, sizeof given, &given), 0);
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
    if (strcmp(argv[1], cases[index].name) == 0) {
      cases[index].run();
      return 0;
    }
  return 1;
}

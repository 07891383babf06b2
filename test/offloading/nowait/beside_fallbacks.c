// Regions that fall back to the host never hold up work for a GPU, however many they are.
// UNSUPPORTED: host-device || amdgcn
// RUN: %compile
// RUN: %run
// RUN: env TOMTE_TEST_MANY_CPUS=1 %run
#ifndef __NVPTX__
#include "pretend_cpus.h"
#endif
#include "team_sizes.h"

enum { FALLBACKS = 20, LINKS = 30 };

static void stay(int *started, const int *released) {
#ifndef __NVPTX__
  count_up(started);
  AWAIT(released, 1);
#endif
}

int main(void) {
  int started = 0, released = 0, chain = 0, separate[LINKS] = {0}, all;
  for (int i = 0; i < FALLBACKS; i++) {
#pragma omp target nowait if (0) map(started, released)
    stay(&started, &released);
  }
  AWAIT(&started, 1);
  // Neither construct has run before, and the second is ready many times before it has.
  for (int i = 0; i < LINKS; i++) {
    int *own = &separate[i];
#pragma omp target nowait map(chain) depend(inout : chain) depend(in : all)
    chain++;
#pragma omp target nowait map(own[ : 1]) depend(in : all)
    ++*own;
  }
#pragma omp taskwait depend(inout : all)
  count_up(&released);
#pragma omp taskwait
  CHECK(chain == LINKS && started == FALLBACKS);
  CHECK_ALL(separate, LINKS, 1);
}

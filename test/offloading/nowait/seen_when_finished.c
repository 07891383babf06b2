// A finished region is seen to be so, although regions that were submitted after it in the same
// burst are still running. Those end only once the host has seen it, so otherwise the test hangs.
// RUN: %compile
// RUN: %run
#include <omp.h>

enum { MOST_BRIEF = 200, LONG = 3 };

static int done[MOST_BRIEF + LONG], chain;

// One kernel for both, so that nothing tells the brief from the long beforehand.
static void submit(int index, int *permit, int needed) {
#pragma omp target nowait is_device_ptr(permit) depend(inout : chain) depend(out : done[index])
  for (int seen = -1; seen < needed;)
    seen = __atomic_load_n(permit, __ATOMIC_RELAXED);
}

int main(void) {
  int *permit = llvm_omp_target_alloc_host(sizeof *permit, omp_get_default_device());
  *permit = 0;
  for (int brief = 1; brief <= MOST_BRIEF; brief += 1 + brief / 2) {
    for (int index = 0; index < brief + LONG; index++)
      submit(index, permit, index < brief ? 0 : brief);
#pragma omp taskwait depend(in : done[brief - 1])
    __atomic_store_n(permit, brief, __ATOMIC_RELAXED);
#pragma omp taskwait
  }
}

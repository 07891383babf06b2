// Dependences between regions on resident data: a long chain, a fork and join, regions that only
// share a mapping, a host fallback in a chain, pinned memory that is both mapped and used in place,
// and many host threads at once.
// RUN: %compile
// RUN: %run
// RUN: env LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 %run
#include "check.h"

#include <omp.h>
#include <pthread.h>

enum { LINKS = 500, WIDTH = 40, THREADS = 8 };

static void chain(void) {
  unsigned x = 1, want = 1;
#pragma omp target data map(x)
  {
    for (unsigned i = 0; i < LINKS; i++) {
#pragma omp target nowait map(x) depend(inout : x)
      x = x * 3 + i;
      want = want * 3 + i;
    }
#pragma omp taskwait
  }
  CHECK_EQUAL(x, want);
}

static void fork_and_join(void) {
  int source = 0, parts[WIDTH], sum = 0;
#pragma omp target data map(to : source) map(alloc : parts) map(sum)
  {
    for (int round = 0; round < 5; round++) {
#pragma omp target nowait map(source) depend(out : source)
      source++;
      for (int i = 0; i < WIDTH; i++) {
#pragma omp target nowait map(source) depend(in : source)
        parts[i] = source;
      }
#pragma omp target nowait map(sum) depend(out : source)
      for (int i = 0; i < WIDTH; i++)
        sum += parts[i];
    }
#pragma omp taskwait
  }
  CHECK_EQUAL(sum, 15 * WIDTH);
}

// Whichever region is last to leave must bring back what all of them wrote.
static void shared_output(void) {
  for (int round = 1; round <= 10; round++) {
    int slots[WIDTH] = {0};
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < WIDTH; i++) {
#pragma omp target nowait map(slots)
      slots[i] = round;
    }
    for (int i = 0; i < WIDTH; i++)
      CHECK_EQUAL(slots[i], round);
  }
}

static void fallback_in_chain(void) {
  unsigned x = 1, want = 1;
  for (unsigned i = 0; i < 60; i++) {
#pragma omp target nowait map(x) depend(inout : x) if (i % 4 != 3)
    x = x * 3 + i;
    want = want * 3 + i;
  }
#pragma omp taskwait
  CHECK_EQUAL(x, want);
}

static void mapped_and_in_place(int count) {
  unsigned *pinned = omp_calloc(count, sizeof *pinned, llvm_omp_target_host_mem_alloc), want = 0;
  for (unsigned i = 0; i < 40; i++) {
#pragma omp target nowait map(pinned[ : count]) depend(inout : pinned[0])
    pinned[0] *= 3;
#pragma omp target nowait is_device_ptr(pinned) depend(inout : pinned[0])
    pinned[0] += i;
    want = want * 3 + i;
  }
#pragma omp taskwait
  CHECK_EQUAL(pinned[0], want);
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
}

// Clang 22 passes the address of `pointer`, where something else may be by the time the region
// runs.
static void pointer_replaced(void) {
  int value = 1, *pointer = &value, order = 0, *seen = NULL;
  omp_event_handle_t event = 0;
#pragma omp task depend(out : order) detach(event)
  order++;
#pragma omp target nowait map(pointer[ : 1]) depend(in : order)
  ++*pointer;
  int **place = &pointer;
  pointer = &order;
#pragma omp target enter data map(to : place[ : 1])
  omp_fulfill_event(event);
#pragma omp taskwait
#pragma omp target map(from : seen)
  seen = *place;
#pragma omp target exit data map(release : place[ : 1])
  CHECK(value == 2 && seen == &order);
}

static void *foreign_thread(void *unused) {
  long total = 0;
  for (int i = 1; i <= 20; i++) {
#pragma omp target teams distribute parallel for reduction(+ : total) nowait depend(inout : total)
    for (int j = 0; j < 1000; j++)
      total += i;
  }
#pragma omp taskwait
  CHECK_EQUAL(total, 210000);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    CHECK_EQUAL(pthread_create(&threads[i], NULL, foreign_thread, NULL), 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  chain();
  fork_and_join();
  shared_output();
  fallback_in_chain();
  pointer_replaced();
  mapped_and_in_place(1);
  mapped_and_in_place(100000);
}

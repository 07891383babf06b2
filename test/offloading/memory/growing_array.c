// An array that grows a little in each step, as a mesh or a list of particles does, leaves no trail
// of idle blocks in the cache. Neither does one that shrinks. The devices here use the host's
// memory.
// UNSUPPORTED: gpu, sanitizer
// NO-VALGRIND: it measures memory
// RUN: %compile
// RUN: %run
#include "process_status.h"

enum { SMALLEST = 2 << 20, STEP = 16 << 10, STEPS = 100, LARGEST = SMALLEST + STEP * STEPS };

static char bytes[LARGEST];

static void use(int size) {
#pragma omp target map(tofrom : bytes[ : size])
  bytes[0]++;
}

int main(void) {
  use(SMALLEST);
  long before = resident_memory();
  for (int step = -STEPS; step < STEPS; step++) {
    use(LARGEST - abs(step) * STEP);
    // A trail would take 70 times the array. Staging memory takes some too.
    CHECK(resident_memory() - before < 15L * LARGEST);
  }
  CHECK_EQUAL((unsigned char)bytes[0], 2 * STEPS + 1);
}

// What gcc's trunk, the future gcc 17, calls where earlier releases ask for the thread's number.
// The rest of its node GOMP_6.0.2 needs no code: see exports/versions.txt.
#include "base/compiler.h"

#include <omp.h>
#include <stdbool.h>

EXPORT bool GOMP_has_masked_thread_num(int filter) { return omp_get_thread_num() == filter; }

// Compiled code works out its share of a static loop from this. It expects a `_Complex int`, which
// both processors return as one word with the real part in the low half.
static uint64_t count_and_number(int count, int number) {
  return (uint32_t)count | (uint64_t)(uint32_t)number << 32;
}

EXPORT uint64_t GOMP_loop_static_worksharing(void) {
  return count_and_number(omp_get_num_threads(), omp_get_thread_num());
}

EXPORT uint64_t GOMP_distribute_static_worksharing(void) {
  return count_and_number(omp_get_num_teams(), omp_get_team_num());
}

// -fopenmp-ompt adds calls that mark the chunks and ends of constructs. As in libgomp, no tool
// hears of them.
EXPORT void GOMP_masked_end(void) {}

// Runs checks with teams of many sizes, and lets their threads wait for each other.
#ifndef TOMTE_TEST_TEAM_SIZES_H
#define TOMTE_TEST_TEAM_SIZES_H

#include "check.h"

#include <omp.h>
#include <sched.h>

// Which runtime's behaviour a test expects: libomp's, or else libgomp's.
#ifdef __clang__
enum { IS_CLANG = 1 };
#else
enum { IS_CLANG = 0 };
#endif

// Sanitizers make each thread very dear.
#ifdef SANITIZED
enum { LARGEST_TEAM = 17, HUGE_TEAM = 33 };
#else
enum { LARGEST_TEAM = 64, HUGE_TEAM = 256 };
#endif

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// Calls each `void check(int size)` with that default team size. The sizes end as they began, so
// that threads are used again by a smaller team.
#define AT_TEAM_SIZES(...)                                                                         \
  do {                                                                                             \
    static void (*const checks_[])(int) = {__VA_ARGS__};                                           \
    static const int sizes_[] = {1, 2, 3, 8, LARGEST_TEAM, 2, 1};                                  \
    for (int size_ = 0; size_ < COUNT_OF(sizes_); size_++) {                                       \
      fprintf(stderr, "teams of %d\n", sizes_[size_]);                                             \
      for (int check_ = 0; check_ < COUNT_OF(checks_); check_++) {                                 \
        omp_set_num_threads(sizes_[size_]);                                                        \
        checks_[check_](sizes_[size_]);                                                            \
      }                                                                                            \
    }                                                                                              \
  } while (0)

// Returns the value before.
static inline int count_up(int *counter) {
  return __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL);
}

static inline int read_count(const int *counter) {
  return __atomic_load_n(counter, __ATOMIC_ACQUIRE);
}

// Waits outside the runtime, so the caller runs no tasks meanwhile. The limit only turns a hang
// into a message.
#define AWAIT(counter, least)                                                                      \
  for (double limit_ = omp_get_wtime() + 30; read_count(counter) < (least); sched_yield())         \
  CHECK(omp_get_wtime() < limit_)

// Passes only if `parties` threads are here at the same time.
#define MEET(counter, parties)                                                                     \
  do {                                                                                             \
    count_up(counter);                                                                             \
    AWAIT(counter, parties);                                                                       \
  } while (0)

#define CHECK_ALL(values, count, want)                                                             \
  for (long index_ = 0; index_ < (count); index_++)                                                \
  CHECK_EQUAL((values)[index_], want)

static inline unsigned next_random(unsigned *state) {
  *state = *state * 1664525 + 1013904223;
  return *state >> 12;
}

#endif

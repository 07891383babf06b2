// Loops with random bounds, steps, schedules and chunks, near the ends of every index type, visit
// the values that they do serially, and give lastprivate and ordered their serial meaning.
// RUN: %compile
// RUN: %run ${TOMTE_TEST_CASES:-300}
#include "seeds.h"

#include <omp.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// Values are offsets from the type's smallest. One step past the last value stays within the type,
// and the span within its signed twin, as the compilers' own arithmetic needs.
typedef struct {
  uint64_t low, high, step, trips;
  int chunk, threads;
} shape;

static shape draw_shape(uint64_t *seed, uint64_t widest) {
  shape s = {.trips = draw(seed, 4) ? draw(seed, 300) : draw(seed, 3)};
  uint64_t largest_step = widest / 2 / (s.trips + 3);
  s.step = 1 + draw(seed, draw(seed, 2) && largest_step > 4 ? 4 : largest_step);
  uint64_t span = s.trips * s.step, room = widest - span - 2 * s.step;
  uint64_t places[] = {0, room, room / 2, draw(seed, room)};
  s.low = s.step + places[draw(seed, 4)];
  s.high = s.low + span - (s.trips ? draw(seed, s.step) : 0);
  s.chunk = draw(seed, 5) ? (int)draw(seed, 9) : INT32_MAX - (int)draw(seed, 9);
  s.threads = (int)draw(seed, 7) + 1;
  omp_sched_t kind = (omp_sched_t)(draw(seed, 4) + 1);
  omp_set_schedule(draw(seed, 3) ? kind : kind | omp_sched_monotonic, s.chunk);
  return s;
}

#define CHECK_LOOP(type, header, clauses, ordering)                                                \
  do {                                                                                             \
    uint64_t want = 0, got = 0, want_order = 0, order = 0;                                         \
    type want_last = 0, last = 0;                                                                  \
    for                                                                                            \
      header want += mix(i, 0), want_order = mix(want_order, i), want_last = i;                    \
    PRAGMA(omp parallel for num_threads(s.threads) reduction(+ : got) lastprivate(last) clauses)   \
    for                                                                                            \
      header {                                                                                     \
        got += mix(i, 0);                                                                          \
        last = i;                                                                                  \
        ordering;                                                                                  \
      }                                                                                            \
    REQUIRE(got == want && (!s.trips || last == want_last) && (!order || order == want_order));    \
  } while (0)

#define IN_ORDER PRAGMA(omp ordered) order = mix(order, i)

#define CHECK_SCHEDULES(type, header)                                                              \
  CHECK_LOOP(type, header, schedule(runtime), );                                                   \
  CHECK_LOOP(type, header, schedule(static, s.chunk % 9 + 1), );                                   \
  CHECK_LOOP(type, header, schedule(runtime) ordered, IN_ORDER)

// GCC 12 gives the runtime a positive step for a narrow unsigned variable that counts down.
#ifdef __clang__
#define COUNTS_DOWN(type) 1
#else
#define COUNTS_DOWN(type) ((type) - 1 < 1 || sizeof(type) == 8)
#endif

// The arguments are types, so they cannot have parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_CHECK(type, smallest, widest)                                                       \
  static void check_##type(uint64_t seed) {                                                        \
    shape s = draw_shape(&seed, widest);                                                           \
    type low = (type)(s.low + (smallest)), high = (type)(s.high + (smallest)),                     \
         step = (type)s.step;                                                                      \
    CHECK_SCHEDULES(type, (type i = low; i < high; i += step));                                    \
    if (COUNTS_DOWN(type)) {                                                                       \
      CHECK_SCHEDULES(type, (type i = high; i > low; i -= step));                                  \
    }                                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_CHECK(int16_t, INT16_MIN, UINT16_MAX)
DEFINE_CHECK(int32_t, INT32_MIN, UINT32_MAX)
DEFINE_CHECK(uint32_t, 0, UINT32_MAX)
DEFINE_CHECK(int64_t, INT64_MIN, UINT64_MAX)
DEFINE_CHECK(uint64_t, 0, UINT64_MAX)

static void check_loops(uint64_t seed) {
  static void (*const checks[])(uint64_t) = {check_int16_t, check_int32_t, check_uint32_t,
                                             check_int64_t, check_uint64_t};
  checks[seed % 5](seed);
}

int main(int argc, char **argv) { for_each_seed(argc, argv, check_loops); }

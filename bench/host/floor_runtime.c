// The least runtime on which openmp_solver.c works as clang builds it. It has no control
// variables, tasks, nesting or sleep.
#include "bare_team.h"
#include "bench.h"
#include "conjugate_gradient.h"

#include <stdarg.h>

enum { MOST_WORDS = 12, REDUCE_WITH_ATOMICS = 2 };
typedef void outlined(int *, int *, void *, void *, void *, void *, void *, void *, void *, void *,
                      void *, void *, void *, void *);

static struct {
  _Alignas(128) atomic_long round;
  outlined *body; // NULL dismisses the workers
  void *words[MOST_WORDS];
} region;
static _Thread_local int own_number;
static _Thread_local long own_round;
static double seconds;

static void run_body(void) {
  int number = own_number;
  void **w = region.words;
  region.body(&number, &number, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
              w[11]);
}

static void release_workers(outlined *body) {
  region.body = body;
  atomic_store_explicit(&region.round, ++own_round, memory_order_release);
}

void __kmpc_fork_call(__attribute__((unused)) void *site, int count, outlined *body, ...) {
  CHECK(count <= MOST_WORDS);
  va_list words;
  va_start(words, body);
  for (int i = 0; i < count; i++)
    region.words[i] = va_arg(words, void *);
  va_end(words);
  release_workers(body);
  run_body();
  for (int i = 1; i < members; i++)
    wait_for(&arrived[i], own_round);
}

#define IGNORED(type, name) __attribute__((unused)) type name
void __kmpc_for_static_init_4(IGNORED(void *, site), int number, IGNORED(int, schedule),
                              IGNORED(int *, is_last), int *first, int *last) {
  int trips = *last + 1;
  *first = trips * number / members;
  *last = trips * (number + 1) / members - 1;
}

void __kmpc_for_static_fini(void) {}
int __kmpc_reduce_nowait(void) { return REDUCE_WITH_ATOMICS; }
void __kmpc_end_reduce_nowait(void) { CHECK(!"follows only a reduction without atomics"); }

static void serve(int member) {
  own_number = member;
  if (member == 0) {
    seconds = median_run(conjugate_gradient, FINE_SIDE);
    release_workers(NULL);
    return;
  }
  for (;; publish(&arrived[member], ++own_round)) {
    while (atomic_load_explicit(&region.round, memory_order_acquire) == own_round) {
      __builtin_prefetch(&region.words[MOST_WORDS - 1]);
      __builtin_ia32_pause();
    }
    if (!region.body)
      return;
    run_body();
  }
}

static double conjugate_gradient_fine(void) {
  own_round = region.round = 0;
  run_team(serve, 0);
  return seconds;
}

ROWS(MEASURED(conjugate_gradient_fine))

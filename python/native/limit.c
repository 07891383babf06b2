// OpenMP has a team size for each thread, but OpenBLAS has one for the process. It follows the
// newest limit, and the limits of different threads may end in any order.
#include "native.h"
#include "openblas.h"
#include "runtime.h"
#include "support/basics.h"

#include <sys/queue.h>

struct limit {
  int threads;
  int team_size_before;
  TAILQ_ENTRY(limit) link;
};

static TAILQ_HEAD(, limit) limits = TAILQ_HEAD_INITIALIZER(limits); // the newest first

struct limit *native_begin_limit(int threads) {
  struct limit *limit = NEW(struct limit);
  limit->threads = threads;
  limit->team_size_before = runtime.omp_get_max_threads();
  runtime.omp_set_num_threads(threads);
  native_adopt_openblas();
  lists_lock();
  TAILQ_INSERT_HEAD(&limits, limit, link);
  openblas_set_limit(threads);
  lists_unlock();
  return limit;
}

void native_end_limit(struct limit *limit) {
  lists_lock();
  TAILQ_REMOVE(&limits, limit, link);
  openblas_set_limit(TAILQ_EMPTY(&limits) ? 0 : TAILQ_FIRST(&limits)->threads);
  lists_unlock();
  runtime.omp_set_num_threads(limit->team_size_before);
  free(limit);
}

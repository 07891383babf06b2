#include "visits.h"

#include "check.h"

#include <pthread.h>
#include <stdatomic.h>

// Some runtimes start new threads for every region, so a thread hands its counter on when it ends.
enum { MOST_THREADS = 2048 };
static struct counter {
  _Alignas(128) long visits;
  atomic_bool claimed;
} counters[MOST_THREADS];
static pthread_key_t release_key;

_Thread_local long *own_visits;

static void release(void *counter) { atomic_store(&((struct counter *)counter)->claimed, 0); }

__attribute__((constructor)) static void create_key(void) {
  CHECK(!pthread_key_create(&release_key, release));
}

long *claim_visit_counter(void) {
  struct counter *counter = counters;
  while (atomic_exchange(&counter->claimed, 1))
    CHECK(++counter < counters + MOST_THREADS);
  pthread_setspecific(release_key, counter);
  return own_visits = &counter->visits;
}

void expect_visits(long want) {
  long total = 0;
  for (int i = 0; i < MOST_THREADS; i++)
    if (counters[i].visits) {
      total += counters[i].visits;
      counters[i].visits = 0;
    }
  CHECK_EQUAL(total, want);
}

// Programs with a fault or a known cost, for the simulator's own tests.
#include "cases.h"
#include "check.h"
#include "simulated.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

// Only some schedules let both threads take their first lock.
static void crossed_locks(void) {
  omp_lock_t locks[2];
  omp_init_lock(&locks[0]);
  omp_init_lock(&locks[1]);
#pragma omp parallel num_threads(2)
  {
    int first = omp_get_thread_num();
#pragma omp barrier
    simulated_work(first * 1000);
    omp_set_lock(&locks[first]);
    omp_set_lock(&locks[!first]);
    omp_unset_lock(&locks[!first]);
    omp_unset_lock(&locks[first]);
  }
}

static void *await_signal(void *argument) {
  pause();
  return argument;
}

static void endless_join(void) {
  pthread_t other = 0;
  CHECK(pthread_create(&other, NULL, await_signal, NULL) == 0);
  pthread_join(other, NULL);
}

static void missed_barrier(void) {
#pragma omp parallel
  if (omp_get_thread_num() != 1) {
#pragma omp barrier
  }
}

static void endless_spin(void) {
  static atomic_bool is_set;
#pragma omp parallel
  while (omp_get_thread_num() == 1 && !atomic_load(&is_set))
    __builtin_ia32_pause();
}

static void lost_update(void) {
  atomic_int count = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp barrier
    simulated_work(omp_get_thread_num() * 500);
    atomic_store(&count, atomic_load(&count) + 1);
  }
  CHECK(count == 2);
}

struct statistics {
  _Alignas(64) long misses[8];
  _Alignas(64) atomic_long hits;
};

struct server {
  int port;
  struct statistics statistics;
};

static void shared_lines(void) {
  struct server *server = aligned_alloc(_Alignof(struct server), sizeof *server);
  *server = (struct server){0};
  simulated_begin_counting();
#pragma omp parallel
  for (int i = 0, self = omp_get_thread_num(); i < 1000; i++) {
    atomic_fetch_add(&server->statistics.hits, 1);
    if (self < 3)
      server->statistics.misses[self] += i;
  }
  simulated_end_counting();
  free(server);
}

static void equal_work(void) {
  int64_t start = simulated_now();
#pragma omp parallel
  simulated_work(10000000);
  printf("%ld times one thread's work\n", (simulated_now() - start) / 10000000);
}

static void places(void) {
  printf("%d CPUs, %d places of %d\n", omp_get_num_procs(), omp_get_num_places(),
         omp_get_place_num_procs(0));
#pragma omp parallel num_threads(2) proc_bind(spread)
  if (omp_get_thread_num() == 1)
    printf("the second thread is on CPU %d\n", sched_getcpu());
}

MAIN_OF_CASES(CASE(crossed_locks), CASE(endless_join), CASE(missed_barrier), CASE(endless_spin),
              CASE(lost_update), CASE(shared_lines), CASE(equal_work), CASE(places))

// critical, atomic, and both kinds of lock.
// RUN: %compile
// RUN: %run
// RUN: env OMP_WAIT_POLICY=passive %run
#include "team_sizes.h"

#include <pthread.h>
#include <unistd.h>

enum { UPDATES = 3200 };

// Gives the CPU away between the read and the write, so that a second thread inside would show.
static void increment_slowly(int *value) {
  int seen = *value;
  if (seen % 50 == 0)
    sched_yield();
  if (seen == 1000)
    usleep(2000);
  *value = seen + 1;
}

static void critical_sections_exclude(int size) {
  int counts[3] = {0};
#pragma omp parallel for
  for (int i = 0; i < UPDATES + size; i++) {
#pragma omp critical
    increment_slowly(&counts[0]);
#pragma omp critical(outer)
    {
      increment_slowly(&counts[1]);
#pragma omp critical(inner) hint(omp_sync_hint_contended)
      increment_slowly(&counts[2]);
    }
  }
  CHECK_ALL(counts, 3, UPDATES + size);
}

static void different_names_do_not_exclude(int size) {
  int together = 0, parties = size < 3 ? size : 3;
#pragma omp parallel
  if (omp_get_thread_num() == 0) {
#pragma omp critical
    MEET(&together, parties);
  } else if (omp_get_thread_num() == 1) {
#pragma omp critical(first)
    MEET(&together, parties);
  } else if (omp_get_thread_num() == 2) {
#pragma omp critical(second)
    MEET(&together, parties);
  }
}

// gcc takes the runtime's lock for the types that the CPU cannot update.
static void atomics_of_wide_types(int size) {
  long double wide = 0;
  double real = 0;
  int tickets = 0, taken[UPDATES] = {0};
#pragma omp parallel for
  for (int i = 0; i < UPDATES; i++) {
    int ticket;
#pragma omp critical
    {
#pragma omp atomic
      wide += size;
    }
#pragma omp atomic
    wide += size;
#pragma omp atomic seq_cst
    real += 0.5;
#pragma omp atomic capture
    ticket = tickets++;
    taken[ticket]++;
#pragma omp flush
  }
  CHECK(wide == 2.0L * size * UPDATES && real == 0.5 * UPDATES);
  CHECK_ALL(taken, UPDATES, 1);
}

// Locks lie side by side, as in programs, so one that wrote outside its type would show.
static void locks_exclude(int size) {
  enum { LOCKS = 3 };
  omp_lock_t locks[LOCKS];
  int counts[LOCKS] = {0};
  omp_init_lock(&locks[0]);
  omp_init_lock_with_hint(&locks[1], omp_sync_hint_contended | omp_sync_hint_nonspeculative);
  omp_init_lock_with_hint(&locks[2], omp_sync_hint_uncontended | omp_sync_hint_speculative);
#pragma omp parallel for
  for (int i = 0; i < LOCKS * (UPDATES + size); i++) {
    omp_lock_t *lock = &locks[i % LOCKS];
    if (i % 2 || !omp_test_lock(lock))
      omp_set_lock(lock);
    increment_slowly(&counts[i % LOCKS]);
    omp_unset_lock(lock);
  }
  CHECK_ALL(counts, LOCKS, UPDATES + size);
  for (int i = 0; i < LOCKS; i++)
    omp_destroy_lock(&locks[i]);
}

static void nest_locks_count(int size) {
  omp_nest_lock_t locks[2];
  int counts[2] = {0};
  omp_init_nest_lock(&locks[0]);
  omp_init_nest_lock_with_hint(&locks[1], omp_sync_hint_contended);
#pragma omp parallel for
  for (int i = 0; i < 2 * (UPDATES + size); i++) {
    omp_nest_lock_t *lock = &locks[i % 2];
    omp_set_nest_lock(lock);
    omp_set_nest_lock(lock);
    CHECK_EQUAL(omp_test_nest_lock(lock), 3);
    omp_unset_nest_lock(lock);
    omp_unset_nest_lock(lock);
    increment_slowly(&counts[i % 2]);
    omp_unset_nest_lock(lock);
  }
  CHECK_ALL(counts, 2, UPDATES + size);
  for (int i = 0; i < 2; i++)
    omp_destroy_nest_lock(&locks[i]);
}

static void locks_belong_to_tasks(int size) {
  omp_lock_t simple;
  omp_nest_lock_t nest;
  omp_init_lock(&simple);
  omp_init_nest_lock(&nest);
  CHECK(omp_test_lock(&simple) && omp_test_nest_lock(&nest) == 1);
#pragma omp task if (0) shared(nest)
  CHECK_EQUAL(omp_test_nest_lock(&nest), 0);
#pragma omp parallel
  CHECK(!omp_test_nest_lock(&nest) && (omp_get_thread_num() == 0 || !omp_test_lock(&simple)));
  CHECK_EQUAL(omp_test_nest_lock(&nest), 2);
  omp_unset_nest_lock(&nest);
  omp_unset_nest_lock(&nest);
  omp_unset_lock(&simple);
#pragma omp parallel
#pragma omp masked filter(size - 1)
  {
    CHECK_EQUAL(omp_test_nest_lock(&nest), 1);
    omp_unset_nest_lock(&nest);
  }
  omp_destroy_nest_lock(&nest);
  omp_destroy_lock(&simple);
}

// As in libomp. To wait for the outer task would hang.
static void inner_tasks_on_the_owners_thread_set_it_again(int size) {
  omp_nest_lock_t lock;
  int count = 0;
  omp_init_nest_lock(&lock);
#pragma omp parallel
  {
    omp_set_nest_lock(&lock);
#pragma omp task if (0) shared(lock)
#pragma omp parallel num_threads(1)
    {
      omp_set_nest_lock(&lock);
      increment_slowly(&count);
      omp_unset_nest_lock(&lock);
    }
    increment_slowly(&count);
    omp_unset_nest_lock(&lock);
  }
  CHECK_EQUAL(count, 2 * size);
  omp_destroy_nest_lock(&lock);
}

static omp_nest_lock_t foreign_lock;
static int foreign_counts[2];

static void *update_from_foreign_thread(void *unused) {
  for (int i = 0; i < UPDATES; i++) {
#pragma omp critical(foreign)
    increment_slowly(&foreign_counts[0]);
    omp_set_nest_lock(&foreign_lock);
    increment_slowly(&foreign_counts[1]);
    omp_unset_nest_lock(&foreign_lock);
  }
  return unused;
}

static void threads_outside_any_team_exclude_each_other(void) {
  pthread_t threads[4];
  omp_init_nest_lock(&foreign_lock);
  for (int i = 0; i < COUNT_OF(threads); i++)
    CHECK(!pthread_create(&threads[i], NULL, update_from_foreign_thread, NULL));
  for (int i = 0; i < COUNT_OF(threads); i++)
    pthread_join(threads[i], NULL);
  omp_destroy_nest_lock(&foreign_lock);
  CHECK_ALL(foreign_counts, 2, COUNT_OF(threads) * UPDATES);
}

int main(void) {
  threads_outside_any_team_exclude_each_other();
  AT_TEAM_SIZES(critical_sections_exclude, different_names_do_not_exclude, atomics_of_wide_types,
                locks_exclude, nest_locks_count, locks_belong_to_tasks,
                inner_tasks_on_the_owners_thread_set_it_again);
}

// Each kind of hang gets its diagnosis, and waits that only look like one get none.
// The cases run side by side, since each lasts for seconds.
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile -O0
// RUN: set +x; run() { %build/bin/tomte check %run $1 > ${2:-$1} 2>&1; echo "status $?" >> ${2:-$1}; }; \
// RUN:   for name in relock reenter cycle barrier guarded_barrier event abandoned unhurried \
// RUN:     handed_over woken_by_child woken_by_request; do run $name & done; OMP_CANCELLATION=true run cancelled & \
// RUN:   OMP_WAIT_POLICY=active run event spinning; wait
// RUN: cat relock reenter cycle barrier guarded_barrier event abandoned | FileCheck %s
// RUN: grep 'nobody is left to fulfil' spinning
// RUN: for name in unhurried handed_over cancelled woken_by_*; do \
// RUN:   echo status 0 | diff - $name || exit; done

#include "cases.h"
#include "check.h"

#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static omp_lock_t left, right;

static void relock(void) {
  omp_lock_t local;
  omp_init_lock(&local);
  // CHECK: tomte: check: error: the lock `local` (0x{{[0-9a-f]+}}) is taken again by its holder
  // CHECK-NEXT: T1 waits for the lock {{.*}} at check_hangs.c:[[# @LINE + 5]]
  // CHECK-NEXT: | omp_set_lock(&local);
  // CHECK-NEXT: T1 took it at check_hangs.c:[[# @LINE + 2]]
  // CHECK: status 70
  omp_set_lock(&local);
  omp_set_lock(&local);
}

static void enter_journal(int depth) {
  // CHECK: error: the critical section `journal` is taken again by its holder
  // CHECK-NEXT: T1 waits for the critical section `journal` at check_hangs.c:[[# @LINE + 2]]
  // CHECK: status 70
#pragma omp critical(journal)
  if (depth > 0)
    enter_journal(depth - 1);
}

static void reenter(void) { enter_journal(1); }

// The third thread keeps going, which hides nothing.
static void cycle(void) {
#pragma omp parallel num_threads(3)
  {
    int number = omp_get_thread_num();
    if (number < 2)
      omp_set_lock(number ? &right : &left);
#pragma omp barrier
    while (number == 2)
      usleep(10000);
    // CHECK: error: a cycle of locks: 2 threads wait for each other
    // CHECK-NEXT: (thread 0 of 3) waits for the lock `right` at check_hangs.c:[[# @LINE + 4]]
    // CHECK: (thread 1 of 3) took it at check_hangs.c:[[# @LINE - 6]]
    // CHECK: (thread 1 of 3) waits for the lock `left`
    // CHECK: status 70
    omp_set_lock(number ? &left : &right);
  }
}

static void barrier(void) {
#pragma omp parallel num_threads(4)
  if (omp_get_thread_num() != 1) {
    // CHECK: error: a barrier that part of the team never reaches
    // CHECK-NEXT: (thread 0 of 4) and 2 others wait in the barrier at check_hangs.c:[[# @LINE + 3]]
    // CHECK: (thread 1 of 4) waits at the end of the region at check_hangs.c:
    // CHECK: status 70
#pragma omp barrier
  }
}

static void guarded_barrier(void) {
#pragma omp parallel num_threads(2)
  {
    // CHECK: error: a barrier that part of the team never reaches
    // CHECK-DAG: waits for the lock `left` at check_hangs.c:[[# @LINE + 3]]
    // CHECK-DAG: waits in the barrier at check_hangs.c:[[# @LINE + 3]]
    // CHECK: status 70
    omp_set_lock(&left);
#pragma omp barrier
    omp_unset_lock(&left);
  }
}

static void *fulfil_late(void *event) {
  usleep(3000000);
  omp_fulfill_event((omp_event_handle_t)event);
  return NULL;
}

static void wait_for_event(int is_fulfilled) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t handle = (omp_event_handle_t)0;
    // CHECK: error: a wait can never end: nobody is left to fulfil an event
    // CHECK-NEXT: 1 event has not been fulfilled, of the task at check_hangs.c:[[# @LINE + 3]]
    // CHECK: waits for tasks at check_hangs.c:[[# @LINE + 7]]
    // CHECK: status 70
#pragma omp task detach(handle)
    usleep(1);
    pthread_t thread;
    if (is_fulfilled)
      CHECK(pthread_create(&thread, NULL, fulfil_late, (void *)handle) == 0);
#pragma omp taskwait
  }
}

static void event(void) { wait_for_event(0); }
static void unhurried(void) { wait_for_event(1); }

static void *lock_and_end(void *lock) {
  omp_set_lock(lock);
  return NULL;
}

static void abandoned(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, lock_and_end, &left) == 0);
  pthread_join(thread, NULL);
  // CHECK: error: a wait can never end: nobody is left to unset a lock
  // CHECK-NEXT: waits for the lock `left` at check_hangs.c:[[# @LINE + 3]]
  // CHECK: (which has ended) took it
  // CHECK: status 70
  omp_set_lock(&left);
}

static void handed_over(void) {
  omp_set_lock(&left);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1)
    omp_unset_lock(&left);
#pragma omp parallel num_threads(2)
  {
    omp_set_lock(&left);
    usleep(1300000);
    omp_unset_lock(&left);
  }
}

// Thread 0 waits for its task in a barrier, which thread 1 rightly skips.
static void cancelled(void) {
  CHECK(omp_get_cancellation());
  omp_event_handle_t handle = (omp_event_handle_t)0;
#pragma omp parallel num_threads(2)
  {
    pthread_t thread;
    if (omp_get_thread_num() == 0) {
#pragma omp task detach(handle)
      usleep(1);
      CHECK(pthread_create(&thread, NULL, fulfil_late, (void *)handle) == 0);
    } else {
      usleep(100000);
#pragma omp cancel parallel
    }
#pragma omp barrier
  }
}

__attribute__((constructor)) static void make_locks(void) {
  omp_init_lock(&left);
  omp_init_lock(&right);
}

static sem_t news;
static void post_news(__attribute__((unused)) int number) { sem_post(&news); }

static void await_signal(int number) {
  sem_init(&news, 0, 0);
  signal(number, post_news);
  if (fork() == 0) {
    sleep(3);
    _exit(number == SIGCHLD ? 0 : kill(getppid(), number));
  }
#pragma omp parallel num_threads(2)
#pragma omp single
  while (sem_wait(&news) != 0) {
  }
}

static void woken_by_child(void) { await_signal(SIGCHLD); }
static void woken_by_request(void) { await_signal(SIGTERM); }

MAIN_OF_CASES(CASE(woken_by_child), CASE(woken_by_request), CASE(relock), CASE(reenter),
              CASE(cycle), CASE(barrier), CASE(guarded_barrier), CASE(event), CASE(abandoned),
              CASE(unhurried), CASE(handed_over), CASE(cancelled))

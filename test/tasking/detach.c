// A detached task is complete once its body has ended and its event is fulfilled, in either order
// and by any thread.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <pthread.h>
#include <unistd.h>

typedef struct {
  omp_event_handle_t event;
  pthread_t thread;
  int fulfilled, seen;
} request;

static void *fulfil_soon(void *argument) {
  request *r = argument;
  usleep(2000);
  r->fulfilled = 1;
  omp_fulfill_event(r->event);
  return NULL;
}

// The event is fulfilled by a thread that OpenMP knows nothing about.
static void start_request(request *r) {
  omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : r -> fulfilled)
  {
    r->event = event;
    CHECK(!pthread_create(&r->thread, NULL, fulfil_soon, r));
  }
#pragma omp task depend(in : r->fulfilled) depend(out : r -> seen)
  r->seen = r->fulfilled;
}

static void expect_complete(request *r) {
  CHECK(r->seen);
  pthread_join(r->thread, NULL);
}

static void wait_in_each_way(void) {
  request requests[4] = {0};
  start_request(&requests[0]);
#pragma omp taskwait
  expect_complete(&requests[0]);

#pragma omp taskgroup
#pragma omp task shared(requests)
  start_request(&requests[1]);
  expect_complete(&requests[1]);

  start_request(&requests[2]);
#pragma omp taskwait depend(in : requests[2].seen)
  expect_complete(&requests[2]);

  start_request(&requests[3]);
#pragma omp task if (0) shared(requests) depend(in : requests[3].seen)
  expect_complete(&requests[3]);
}

static void every_wait_covers_the_event(int size) {
  request at_barrier = {0}, at_end = {0};
#pragma omp parallel
  {
#pragma omp masked
    wait_in_each_way();
#pragma omp single
    start_request(&at_barrier);
    CHECK(at_barrier.seen);
    if (omp_get_thread_num() == size - 1)
      start_request(&at_end);
  }
  expect_complete(&at_barrier);
  expect_complete(&at_end);
}

static void inactive_inner_region_waits_too(int size) {
#pragma omp parallel
  if (omp_get_thread_num() == size / 2) {
    request r = {0};
#pragma omp parallel num_threads(1)
    start_request(&r);
    expect_complete(&r);
  }
}

static void fulfilled_before_the_body_ends(int size) {
  int next = 0;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 200 + size; i++) {
    omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(inout : next) if (i % 7)
    {
      omp_fulfill_event(event);
      sched_yield();
      CHECK_EQUAL(next++, i);
    }
  }
  CHECK_EQUAL(next, 200 + size);
}

static void fulfilled_by_creator_and_by_sibling(int size) {
  enum { EVENTS = 40 };
  int released[EVENTS] = {0}, done = 0;
  omp_event_handle_t events[EVENTS];
#pragma omp parallel
#pragma omp single
  {
    for (int i = 0; i < EVENTS; i++) {
      omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : released[i])
      count_up(&done);
      events[i] = event;
#pragma omp task depend(in : released[i])
      CHECK(released[i] == size && count_up(&done) > 0);
    }
    for (int i = EVENTS - 1; i >= 0; i--) {
#pragma omp task if (i % 2)
      {
        released[i] = size;
        omp_fulfill_event(events[i]);
      }
    }
  }
  CHECK_EQUAL(done, 2 * EVENTS);
}

// However many tasks pile up behind the event, the one thread that can fulfil it must go on.
static void producer_is_not_held_back_by_its_own_event(int size) {
  enum { BLOCKED = 30000 };
  int next = -1;
  if (size > 3)
    return;
#pragma omp parallel
#pragma omp single
  {
    omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : next)
    next = 0;
    for (int i = 0; i < BLOCKED; i++) {
#pragma omp task depend(inout : next)
      CHECK_EQUAL(next++, i);
    }
    omp_fulfill_event(event);
  }
  CHECK_EQUAL(next, BLOCKED);
}

int main(void) {
  wait_in_each_way();
  AT_TEAM_SIZES(every_wait_covers_the_event, inactive_inner_region_waits_too,
                fulfilled_before_the_body_ends, fulfilled_by_creator_and_by_sibling,
                producer_is_not_held_back_by_its_own_event);
}

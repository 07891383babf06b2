// OpenMP lets a runtime run a task at once, and ignore taskyield. These programs hang if it does,
// and work on libomp and libgomp.
// RUN: %compile
// RUN: %run
// RUN: env OMP_MAX_TASK_PRIORITY=1 OMP_WAIT_POLICY=passive %run
// RUN: %if clang && !sanitizer && !emulated %{ %gcc -shared -fPIC %S/../ompt/Inputs/referee.c -o referee.so && \
// RUN:   OMP_TOOL_LIBRARIES=./referee.so %t 2>&1 | grep 'left open: 0 tasks, 0 regions' %}
#include "team_sizes.h"

#include <pthread.h>
#include <unistd.h>

enum guard { LOCK, TESTED_LOCK, NEST_LOCK, CRITICAL, NAMED_CRITICAL, FOREIGN_MUTEX, GUARDS };

static omp_lock_t lock;
static omp_nest_lock_t nest_lock;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int done;

static void guarded(enum guard guard, void (*body)(enum guard, int), int count) {
  if (guard == LOCK || guard == TESTED_LOCK) {
    if (guard == LOCK || !omp_test_lock(&lock))
      omp_set_lock(&lock);
    body(guard, count);
    omp_unset_lock(&lock);
  } else if (guard == NEST_LOCK) {
    omp_set_nest_lock(&nest_lock);
    body(guard, count);
    omp_unset_nest_lock(&nest_lock);
  } else if (guard == CRITICAL) {
#pragma omp critical
    body(guard, count);
  } else if (guard == NAMED_CRITICAL) {
#pragma omp critical(named)
    body(guard, count);
  } else {
    pthread_mutex_lock(&mutex);
    body(guard, count);
    pthread_mutex_unlock(&mutex);
  }
}

static void consume(enum guard guard, int count) { done += count + 0 * guard; }

static void produce(enum guard guard, int count) {
  static char slots[8];
  for (int i = 0; i < count; i += 4) {
#pragma omp task
    guarded(guard, consume, 1);
#pragma omp task depend(out : slots[i / 4 % sizeof slots]) priority(i % 8)
    guarded(guard, consume, 1);
#pragma omp taskloop nogroup grainsize(1)
    for (int j = 0; j < 2; j++)
      guarded(guard, consume, 1);
#ifndef __clang__
    if (guard != FOREIGN_MUTEX) {
#pragma omp taskyield
    }
#endif
  }
}

static void produce_at_depth(int depth, enum guard guard, int count) {
  if (depth) {
#pragma omp task
    produce_at_depth(depth - 1, guard, count);
  } else {
    guarded(guard, produce, count);
  }
#pragma omp taskwait
}

// The runtime cannot see a mutex, but queues the first tasks after each wait in any case.
static void tasks_need_their_creators_lock(int size) {
  int expected = done = 0;
#pragma omp parallel
#pragma omp single
  for (int round = 0; round < 240 / (size + 3); round++) {
    enum guard guard = round % GUARDS;
    int count = guard == FOREIGN_MUTEX ? 60 : round / GUARDS % 2 ? 8 : 1000;
    if (guard != FOREIGN_MUTEX || size > 1 || !IS_CLANG) {
      produce_at_depth(round % 7, guard, count);
      expected += count;
    }
  }
  CHECK_EQUAL(done, expected);
}

#ifndef __clang__
// libgomp's taskwait starts only children. libomp's would start a grandchild, and hang.
static void grandchildren_need_the_waiters_lock(int size) {
  done = 0;
#pragma omp parallel num_threads(size)
#pragma omp single
  for (int by_dependence = 0; by_dependence < 2; by_dependence++) {
    omp_set_lock(&lock);
    for (int i = 0; i < 20; i++) {
#pragma omp task priority(i % 2) depend(in : done)
      for (int j = 0; j < 3; j++) {
#pragma omp task
        guarded(LOCK, consume, 1);
      }
    }
    if (by_dependence) {
#pragma omp taskwait depend(out : done)
    } else {
#pragma omp taskwait
    }
    omp_unset_lock(&lock);
  }
  CHECK_EQUAL(done, 120);
}
#endif

// No barrier may ever come, and both other runtimes run the task at once.
static void task_under_lock_outside_parallel_regions(void) {
  done = 0;
#pragma omp critical
#pragma omp task
  done++;
  CHECK_EQUAL(done, 1);
}

// libgomp queues 64 tasks for each thread.
static void large_team_queues_more(int size) {
  int count = 60 * size;
  done = 0;
#pragma omp parallel num_threads(size + (size == 1))
#pragma omp single
  guarded(FOREIGN_MUTEX, produce, count);
  CHECK_EQUAL(done, count);
}

// So it does after another thread has made many, and while that one still has a task queued.
static void second_creator_queues_as_many(int size) {
  int count = 60 * size, step = 0;
  done = 0;
#pragma omp parallel num_threads(size + (size == 1))
  {
    if (omp_get_thread_num() == 0) {
      produce(FOREIGN_MUTEX, 1000);
#pragma omp taskwait
#pragma omp task
      guarded(FOREIGN_MUTEX, consume, 1);
      count_up(&step);
    } else if (omp_get_thread_num() == 1) {
      AWAIT(&step, 1);
      guarded(FOREIGN_MUTEX, produce, count);
      count_up(&step);
    }
    AWAIT(&step, 2);
  }
  CHECK_EQUAL(done, 1001 + count);
}

// The tasks are brief, since they seldom find the mutex taken, but none could run at its creation.
static void stream_of_tasks_needs_creators_mutex(int size) {
  done = 0;
#pragma omp parallel num_threads(size + (size == 1))
#pragma omp single
  for (int i = 0; i < 5000; i++) {
    pthread_mutex_lock(&mutex);
#pragma omp task depend(inout : done)
    guarded(FOREIGN_MUTEX, consume, 1);
    pthread_mutex_unlock(&mutex);
    if (i % 200 == 100)
      usleep(100);
  }
  CHECK_EQUAL(done, 5000);
}

static void team_of_one_keeps_the_order(void) {
  int next = 0;
#pragma omp parallel num_threads(1)
  for (int i = 0; i < 60; i++) {
#pragma omp task shared(next)
    CHECK_EQUAL(next++, i);
  }
  CHECK_EQUAL(next, 60);
}

// Earlier tasks of the construct were brief, but this one waits for its creator.
static void brief_construct_turns_to_waiting(int size) {
  int sent = 0;
#pragma omp parallel if (size > 1) num_threads(2)
#pragma omp single
  for (int round = 0; round < 1000; round++) {
#pragma omp task depend(out : done) shared(sent)
    if (round % 250 == 249 && size > 1)
      AWAIT(&sent, round + 1);
    count_up(&sent);
#pragma omp taskwait
  }
}

// Each task waits for the one before it, so thieves must run the oldest first.
static void tasks_commit_in_order(int size) {
  int turn = 0;
#pragma omp parallel num_threads(size + (size == 1))
#pragma omp single
  for (int i = 0; i < 200; i++) {
#pragma omp task
    {
      AWAIT(&turn, i);
      count_up(&turn);
    }
  }
}

#ifdef __clang__
static void poll_in_function(const int *counter, int least) {
  for (double limit = omp_get_wtime() + 30; read_count(counter) < least; sched_yield()) {
    CHECK(omp_get_wtime() < limit);
#pragma omp taskyield
  }
}

// There are more pollers than threads, on both sides of the sender. Each then has children.
static void untied_tasks_poll_for_a_sibling(int size) {
  int sent = 0, received = 0, pollers = 2 * size + 3;
#pragma omp parallel num_threads(size + (size == 1))
#pragma omp single
#pragma omp taskgroup
  for (int i = 0; i < pollers; i++) {
#pragma omp task untied
    {
#pragma omp task
      count_up(&received);
      if (i == pollers / 2)
        count_up(&sent);
      poll_in_function(&sent, 1);
#pragma omp task
      count_up(&received);
#pragma omp taskwait
    }
  }
  CHECK_EQUAL(received, 2 * pollers);
}

// Each needs every other to go on in turn, which no task could do on top of another.
static void untied_tasks_take_turns(int size) {
  int turn = 0, players = size + 3;
#pragma omp parallel num_threads(size + (size == 1))
#pragma omp single
  for (int player = 0; player < players; player++) {
#pragma omp task untied
    for (int round = 0; round < 3; round++) {
      while (read_count(&turn) != round * players + player) {
        sched_yield();
#pragma omp taskyield
      }
      count_up(&turn);
    }
  }
  CHECK_EQUAL(turn, 3 * players);
}
#endif

int main(void) {
  // A lock that is destroyed while set does not stop this thread from yielding.
  omp_init_lock(&lock);
  omp_set_lock(&lock);
  omp_destroy_lock(&lock);
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest_lock);
  team_of_one_keeps_the_order();
  AT_TEAM_SIZES(tasks_need_their_creators_lock, large_team_queues_more,
                second_creator_queues_as_many, stream_of_tasks_needs_creators_mutex,
                brief_construct_turns_to_waiting, tasks_commit_in_order);
#ifdef __clang__
  AT_TEAM_SIZES(untied_tasks_poll_for_a_sibling, untied_tasks_take_turns);
#else
  AT_TEAM_SIZES(grandchildren_need_the_waiters_lock);
#endif
  task_under_lock_outside_parallel_regions();
  omp_destroy_nest_lock(&nest_lock);
}

// After a fork the child, a grandchild and the parent each get full, working teams.
// ThreadSanitizer does not support threads in the child of a process with threads.
// qemu cannot start threads in the child of a process with threads.
// UNSUPPORTED: tsan, asan, emulated
// RUN: %compile
// valgrind would report the team that another thread is forming at the fork, which nothing can
// free.
// RUN: %run %if valgrind %{ alone %}
#include "child.h"
#include "working_team.h"

#include <pthread.h>
#include <stdbool.h>

static int generations_left, pause_first, stop;

static void descend(void) {
  CHECK_TEAM_WORKS(3);
  if (generations_left == 0)
    return;
  if (pause_first)
    CHECK_EQUAL(omp_pause_resource_all(omp_pause_soft), 0);
  generations_left--;
  CHECK_EQUAL(status_of_child(descend), 0);
  CHECK_TEAM_WORKS(5);
}

// It takes none of the program's own locks, which a fork would leave locked.
static void *keep_starting_teams(void *unused) {
  omp_set_max_active_levels(2);
  for (int round = 0; !read_count(&stop); round++) {
    int members = 0;
#pragma omp parallel num_threads(2 + round % 3)
#pragma omp parallel num_threads(2)
#pragma omp task
    count_up(&members);
    CHECK_EQUAL(members, 2 * (2 + round % 3));
  }
  return unused;
}

static void while_another_thread_uses_the_runtime(void) {
  pthread_t other;
  CHECK(!pthread_create(&other, NULL, keep_starting_teams, NULL));
  generations_left = 0;
  for (int i = 0; i < 30; i++)
    CHECK_EQUAL(status_of_child(descend), 0);
  count_up(&stop);
  pthread_join(other, NULL);
}

// gcc's code makes these calls around a reduction of several variables.
void GOMP_atomic_start(void), GOMP_atomic_end(void);
// gfortran's code makes these for a scalar from an allocator.
void GOMP_add_alloc(void *memory);
bool GOMP_is_alloc(void *memory);

static void use_locks_of_runtime(void) {
  GOMP_atomic_start();
  sched_yield();
  GOMP_atomic_end();
  for (int i = 0; i < 100; i++) {
    CHECK(omp_get_affinity_format(NULL, 0) > 0);
    GOMP_add_alloc(&i);
    CHECK(GOMP_is_alloc(&i));
  }
}

static void *keep_using_locks_of_runtime(void *is_done) {
  while (!read_count(is_done))
    use_locks_of_runtime();
  return NULL;
}

static void while_another_thread_holds_locks_of_runtime(void) {
  int is_done = 0;
  pthread_t other;
  CHECK(!pthread_create(&other, NULL, keep_using_locks_of_runtime, &is_done));
  for (int i = 0; i < 100; i++)
    CHECK_EQUAL(status_of_child(use_locks_of_runtime), 0);
  count_up(&is_done);
  pthread_join(other, NULL);
}

static void leave_at_once(void) { _exit(7); }

int main(int argc, char **argv) {
  for (int round = 0; round < 6; round++) {
    generations_left = 2, pause_first = round % 2;
    descend();
  }
  if (argc == 1) {
    while_another_thread_uses_the_runtime();
    while_another_thread_holds_locks_of_runtime();
  }
#pragma omp parallel num_threads(3)
  CHECK_EQUAL(status_of_child(leave_at_once), 7);
}

// Dependences order what they must, and nothing else.
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <stdbool.h>
#include <unistd.h>

enum { CELLS = 12 };

// Each task checks that it sees what a serial run would show it. Its addresses may coincide.
static void random_graph(unsigned seed, int tasks) {
  int version[CELLS] = {0}, serial[CELLS] = {0};
  for (int i = 0; i < tasks; i++) {
    int a = next_random(&seed) % CELLS, b = next_random(&seed) % CELLS;
    int written = next_random(&seed) % CELLS, kind = next_random(&seed) % 40;
    int want_a = serial[a], want_b = serial[b], want_written = serial[written];
    if (kind < 16) {
#pragma omp task shared(version) depend(in : version[a], version[b]) if (kind)
      {
        if (kind == 1)
          sched_yield();
        CHECK(version[a] == want_a && version[b] == want_b);
      }
    } else if (kind < 36) {
      serial[written]++;
#pragma omp task shared(version) depend(in : version[a]) depend(inout : version[written])          \
    depend(in : version[b]) if (kind > 16)
      {
        CHECK(version[a] == want_a && version[b] == want_b);
        CHECK_EQUAL(version[written]++, want_written);
      }
    } else if (kind < 39) {
      serial[a]++, serial[b]++;
#pragma omp task shared(version) depend(out : version[a], version[b]) untied
      {
        CHECK(version[a] == want_a && version[b] == want_b);
        version[a]++, version[b]++;
      }
    } else {
#pragma omp taskwait depend(in : version[a])
      CHECK_EQUAL(version[a], want_a);
    }
  }
#pragma omp taskwait
  for (int i = 0; i < CELLS; i++)
    CHECK_EQUAL(version[i], serial[i]);
}

static void random_graphs_match_serial_order(int size) {
#pragma omp parallel
  {
#pragma omp single
    random_graph(size, 5000);
    random_graph(omp_get_thread_num(), 100);
#pragma omp task
    random_graph(1000 + omp_get_thread_num(), 100);
  }
}

static void readers_run_together(int size) {
  int value = 0, together = 0, parties = size < 4 ? size : 4;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : value)
    usleep(1000), value = 1;
    for (int i = 0; i < parties; i++) {
#pragma omp task depend(in : value)
      {
        MEET(&together, parties);
        CHECK_EQUAL(value, 1);
      }
    }
#pragma omp task depend(out : value)
    value = 2;
  }
  CHECK_EQUAL(value, 2);
}

static void only_siblings_depend_on_each_other(int size) {
  int together = 0, parties = size > 1 ? 2 : 1;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < parties; i++) {
#pragma omp task depend(in : together)
    {
#pragma omp task depend(inout : together)
      MEET(&together, parties);
#pragma omp taskwait
    }
  }
  CHECK_EQUAL(together, parties);
}

static void taskwait_depend_ignores_other_tasks(int size) {
  int started = 0, released = 0, value = 0;
  if (size == 1)
    return;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task depend(out : released)
    {
      count_up(&started);
      AWAIT(&released, 1);
    }
    AWAIT(&started, 1);
#pragma omp task depend(out : value)
    value = 1;
#pragma omp taskwait depend(in : value)
    CHECK_EQUAL(value, 1);
    count_up(&released);
  }
}

static void mutexinoutset_excludes(int size) {
  enum { ACCOUNTS = 5, TRANSFERS = 60 };
  int account[ACCOUNTS] = {0}, inside[ACCOUNTS] = {0};
  unsigned seed = size;
#pragma omp parallel
#pragma omp single
  for (int round = 1; round <= 10; round++) {
    for (int i = 0; i < TRANSFERS; i++) {
      int a = next_random(&seed) % ACCOUNTS, b = (a + 1 + i % (ACCOUNTS - 1)) % ACCOUNTS;
#pragma omp task depend(mutexinoutset : account[a], account[b]) if (i % 16)
      {
        CHECK(inside[a]++ == 0 && inside[b]++ == 0);
        sched_yield();
        account[a] += 3, account[b] -= 2;
        inside[a]--, inside[b]--;
      }
    }
#pragma omp task depend(iterator(k = 0 : ACCOUNTS), in : account[k])
    CHECK_EQUAL(account[0] + account[1] + account[2] + account[3] + account[4], round * TRANSFERS);
  }
}

static void wide_fans_through_iterators(int size) {
  enum { WIDTH = 1500 };
  int *cells = calloc(WIDTH, sizeof *cells);
#pragma omp parallel
#pragma omp single
  for (int round = 0; round < 2; round++) {
#pragma omp task depend(iterator(k = 0 : WIDTH), out : cells[k])
    for (int i = 0; i < WIDTH; i++)
      cells[i] = round;
    for (int i = 0; i < WIDTH; i++) {
#pragma omp task depend(inout : cells[i])
      cells[i] += size;
    }
#pragma omp task depend(iterator(k = 0 : round), out : cells[k])
    CHECK(omp_get_num_threads() == size);
#pragma omp task depend(iterator(k = WIDTH - 1 : -1 : -1), in : cells[k])
    CHECK_ALL(cells, WIDTH, round + size);
  }
  free(cells);
}

static void depend_objects_can_be_updated(int size) {
  int value = 0, reads = 0, other = 0;
  omp_depend_t on_value, on_other;
#pragma omp depobj(on_value) depend(inout : value)
#pragma omp depobj(on_other) depend(mutexinoutset : other)
#pragma omp parallel
#pragma omp single
  for (int round = 0; round < 50; round++) {
#pragma omp depobj(on_value) update(inout)
#pragma omp task depend(depobj : on_value, on_other)
    {
      CHECK(value++ == round && reads == round * size);
      other++;
    }
#pragma omp depobj(on_value) update(in)
    for (int i = 0; i < size; i++) {
#pragma omp task depend(depobj : on_value) depend(mutexinoutset : other)
      {
        CHECK_EQUAL(value, round + 1);
        reads++, other++;
      }
    }
  }
#pragma omp depobj(on_value) destroy
#pragma omp depobj(on_other) destroy
  CHECK_EQUAL(other, 50 * (size + 1));
}

// A task's table of dependences must outlive its body while its children are pending.
static void parent_ends_before_its_children(int size) {
  int next[LARGEST_TEAM] = {0};
#pragma omp parallel
#pragma omp single
  for (int *own = next; own < next + size; own++) {
#pragma omp task if ((own - next) % 2)
    for (int i = 0; i < 30; i++) {
#pragma omp task depend(inout : own[0])
      CHECK_EQUAL((*own)++, i);
    }
  }
  CHECK_ALL(next, size, 30);
}

#ifndef __clang__
// As in libgomp, so that no chain is left for the end, when the rest of the team is idle.
static void spare_chain_starts_before_others_end(bool in_taskwait) {
  enum { THREADS = 2, CHAINS = THREADS + 1, LENGTH = 60 };
  _Atomic int started = 0;
  __attribute__((unused)) char chains[CHAINS]; // gcc sees no use in a depend clause
#pragma omp parallel num_threads(THREADS)
#pragma omp single
  {
    for (int step = 0; step < LENGTH; step++)
      for (int chain = 0; chain < CHAINS; chain++) {
#pragma omp task depend(inout : chains[chain]) shared(started)
        {
          started += step == 0;
          if (started < CHAINS)
            usleep(20000);
          CHECK(step < LENGTH - 1 || started == CHAINS);
        }
      }
    if (in_taskwait) {
#pragma omp taskwait
    }
  }
}
#endif

int main(void) {
#ifndef __clang__
  spare_chain_starts_before_others_end(false);
  spare_chain_starts_before_others_end(true);
#endif
  random_graph(0, 500);
  AT_TEAM_SIZES(random_graphs_match_serial_order, readers_run_together,
                only_siblings_depend_on_each_other, taskwait_depend_ignores_other_tasks,
                mutexinoutset_excludes, wide_fans_through_iterators, depend_objects_can_be_updated,
                parent_ends_before_its_children);
}

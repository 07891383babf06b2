// Every private C++ object that a task constructs is destroyed once, also if the task is cancelled.
// RUN: %compile
// RUN: env OMP_CANCELLATION=true %run
#include "team_sizes.h"

#include <stdexcept>
#include <vector>

static int constructed, destroyed;

// Knows its own address, so a copy made with memcpy shows.
struct tracked {
  const tracked *self = this;
  int value;

  explicit tracked(int initial = 0) : value(initial) { count_up(&constructed); }
  tracked(const tracked &other) : tracked(other.get()) {}
  tracked &operator=(const tracked &other) {
    if (this != &other)
      value = other.get();
    return *this;
  }
  ~tracked() {
    CHECK(self == this);
    self = nullptr;
    count_up(&destroyed);
  }
  int get() const {
    CHECK(self == this);
    return value;
  }
};

static void copies_in_tasks(int size) {
  int order = 0;
#pragma omp parallel
#pragma omp single
  {
    for (int i = 0; i < 1500; i++) {
      tracked item(i), scratch;
      std::vector<int> values(size, i);
#pragma omp task firstprivate(item, values) private(scratch) if (i % 4) final(i % 3 == 0)
      CHECK(item.get() == i && values.back() == i && scratch.get() == 0);
#pragma omp task firstprivate(item) depend(inout : order) untied
      CHECK_EQUAL(item.get(), order++);
    }
#pragma omp taskwait
  }
  CHECK_EQUAL(destroyed, constructed);
}

static void copies_in_taskloops(int size) {
#pragma omp parallel
#pragma omp single
  for (int trips : {1, 5, 1200}) {
    tracked given(size), last;
#pragma omp taskloop firstprivate(given) lastprivate(last) grainsize(1) if (trips != 5)
    for (int i = 0; i < trips; i++)
      last.value = given.value++ + i;
    CHECK_EQUAL(last.get(), size + trips - 1);
  }
  CHECK_EQUAL(destroyed, constructed);
}

static void copies_in_cancelled_tasks(int size) {
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
  for (int i = 0; i < 300; i++) {
    tracked item(i);
#pragma omp task firstprivate(item)
    if (item.get() == size) {
#pragma omp cancel taskgroup
    }
  }
  CHECK_EQUAL(destroyed, constructed);
}

#pragma omp declare reduction(merge:tracked : omp_out.value += omp_in.get())

static void copies_in_reductions(int size) {
  {
    tracked total(1);
#pragma omp parallel
#pragma omp single
#pragma omp taskloop reduction(merge : total) num_tasks(2 * size)
    for (int i = 0; i < 200; i++)
      total.value++;
    CHECK_EQUAL(total.get(), 201);
  }
  CHECK_EQUAL(destroyed, constructed);
}

static void exceptions_stay_inside_their_task(int size) {
  int caught = 0;
#pragma omp parallel
#pragma omp task
  try {
    throw std::runtime_error("inside a task");
  } catch (const std::runtime_error &) {
    count_up(&caught);
  }
  CHECK_EQUAL(caught, size);
}

int main() {
  AT_TEAM_SIZES(copies_in_tasks, copies_in_taskloops, copies_in_cancelled_tasks,
                copies_in_reductions, exceptions_stay_inside_their_task);
}

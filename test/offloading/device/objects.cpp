// C++ in kernels: new and delete, virtual calls, and objects in reductions and tasks.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run
#include "expect.h"

#include <complex>

struct shape {
  virtual int corners() const = 0;
  virtual ~shape() = default;
};

struct square : shape {
  int corners() const override { return 4; }
};

TEST(new_and_delete) {
  int corners = 0;
#pragma omp target teams distribute parallel for reduction(+ : corners)
  for (int i = 0; i < 1000; i++) {
    shape *volatile made = new square;
    int *volatile counts = new int[i + 1]();
    corners += made->corners() + counts[i];
    delete[] counts;
    delete made;
  }
  EXPECT(corners == 4000);
}

#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)

TEST(complex_reduction) {
  std::complex<double> sum;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 10000; i++)
    sum += std::complex<double>(0, 1) * std::complex<double>(1, 2);
  EXPECT(sum == std::complex<double>(-20000, 10000));
}

struct counted {
  int *live;
  explicit counted(int *count) : live(count) { ++*live; }
  counted(const counted &other) : live(other.live) { ++*live; }
  ~counted() { --*live; }
};

TEST(tasks_destroy_their_copies) {
  int live = 0;
#pragma omp target map(live)
  {
    counted object(&live);
#pragma omp task firstprivate(object)
    EXPECT(*object.live == 2);
#pragma omp taskwait
#pragma omp taskloop firstprivate(object) num_tasks(3)
    for (int i = 0; i < 9; i++)
      EXPECT(*object.live > 1);
  }
  EXPECT(live == 0);
}

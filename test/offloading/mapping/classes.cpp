// C++: members through `this`, lambdas that capture, references, and objects with constructors.
// RUN: %compile -Wno-openmp-mapping
// RUN: %run | FileCheck %s
#include "check.h"

#include <omp.h>

#pragma omp declare target
struct Counter {
  int value;
  explicit Counter(int start) noexcept : value(start) { __asm__ volatile("" : : : "memory"); }
  ~Counter() {
    if (!omp_is_initial_device())
      printf("destroyed at %d\n", value);
  }
};
Counter counter(40);
Counter second(7);
#pragma omp end declare target

struct Scaler {
  int factor, length;
  int *data;
  void apply() {
#pragma omp target map(data[ : length])
    for (int i = 0; i < length; i++)
      data[i] *= factor;
  }
};

// Clang 22 lists the vtable among the program's entries. It is no variable, and is not mapped.
#pragma omp declare target
struct Shape {
  virtual int corners() const { return 4; }
  virtual int is_on_host() const { return omp_is_initial_device(); }
};
#pragma omp end declare target

template <typename Function> static void run_mapped(Function function) {
#pragma omp target
  function();
}

template <typename Function> static void run_private(Function function) {
#pragma omp target firstprivate(function)
  function();
}

int main() {
  int v[3] = {1, 2, 3};
  Scaler scaler{5, 3, v};
  scaler.apply();
  CHECK(v[2] == 15 && scaler.data == v);

  int total = 0, *p = v;
#pragma omp target data map(total, v)
  {
    run_mapped([&total, p] { total += p[1]; });
    run_private([&total, p] { p[0] = total + 1; });
    CHECK(total == 0 && v[0] == 5);
  }
  CHECK(total == 10 && v[0] == 11);

#if __clang_major__ >= 22 // it attaches a mapped pointer, which a capture by reference needs
#pragma omp target data map(p) map(p[ : 3])
  {
    run_mapped([&p] { p[2]++; });
    CHECK_EQUAL(v[2], 15);
  }
  CHECK(v[2] == 16 && p == v);
#endif

  Shape on_host;
  int corners = 0;
#pragma omp target map(corners) map(to : on_host)
  {
    Shape shape, *volatile any = &shape;
    corners = any->corners();
  }
  CHECK(corners == 4 && !omp_target_is_present(*(void **)&on_host, 0));

#if __clang_major__ >= 23 // it translates the vtable of an object that the host made
  Shape *mapped = &on_host;
#pragma omp target map(corners) map(to : on_host)
  corners = mapped->corners() + mapped->is_on_host();
  CHECK_EQUAL(corners, 4);
#endif

  int &reference = total;
#pragma omp target map(reference)
  reference = counter.value += 2;
  CHECK(total == 42 && counter.value == 40);
  // CHECK: destroyed at 42
}

// Under unified_shared_memory a device uses the host's storage, unless a map says `close`. A GPU
// that cannot reach pageable memory is given whatever a region maps or captures.
// UNSUPPORTED: gpu && amdgcn
// RUN: %compile %if cuda-mock %{ -DLACKS_PAGEABLE_ACCESS %}
// RUN: %run
#include "check.h"

#include <omp.h>
#include <string.h>
#include <sys/mman.h>

#pragma omp requires unified_shared_memory

int declared = 1, declared_array[5000];
#pragma omp declare target(declared, declared_array)

static void on_the_stack(void) {
  int x = 1, *p = &x, *seen;
  declared = 5;
#pragma omp target map(to : x) map(from : seen)
  {
    x += declared++;
    declared_array[4999] = x;
    seen = &x;
  }
  CHECK(x == 6 && seen == &x && declared == 6 && declared_array[4999] == 6);

  for (int i = 0; i < 20; i++) {
#pragma omp target nowait map(close, tofrom : x) map(from : seen) depend(inout : x)
    seen = &x, x++;
#pragma omp target nowait is_device_ptr(p) depend(inout : x)
    ++*p;
  }
#pragma omp taskwait
  CHECK(x == 46 && seen != &x);
}

static void add_indices(int *values, int count) {
#pragma omp target teams distribute parallel for nowait
  for (int i = 0; i < count; i++)
    values[i] += i;
#pragma omp taskwait
}

static void captured_pointers(void) {
  enum { COUNT = 3000 };
  static int zeroed[COUNT];
  int local[COUNT] = {0}, *small = calloc(COUNT, sizeof *small);
  int *managed = llvm_omp_target_alloc_shared(sizeof local, 0);
  memset(managed, 0, sizeof local);
  int *const arrays[] = {zeroed, local, small, managed};
  for (int i = 0; i < 4; i++) {
    add_indices(arrays[i], COUNT);
    CHECK(arrays[i][1] == 1 && arrays[i][COUNT - 1] == COUNT - 1);
  }
  free(small);
  llvm_omp_target_free_shared(managed, 0);
}

// The same addresses get new pages in each round, of which a kernel must not see the old ones.
static void freed_and_allocated_again(void) {
  enum { COUNT = 1 << 18 };
  int *values = NULL;
  for (int round = 0; round < 4; round++) {
    values = mmap(values, COUNT * sizeof *values, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | (values ? MAP_FIXED : 0), -1, 0);
    CHECK(values != MAP_FAILED);
    values[COUNT - 1] = round;
    if (round % 2) {
      add_indices(values, COUNT);
    } else {
#pragma omp target data map(values[ : COUNT])
#pragma omp target data map(values[1 : 5])
      add_indices(values, COUNT);
    }
    CHECK_EQUAL(values[COUNT - 1], round + COUNT - 1);
  }
  munmap(values, COUNT * sizeof *values);
}

// The kernel finds the array only through a pointer, and relies on a data construct.
static void behind_a_pointer(void) {
  enum { COUNT = 1 << 18 };
  static const int table[] = {2, 3, 5};
  int *data = calloc(COUNT, sizeof *data);
  struct {
    int *data;
    char too_large_to_search[1000];
  } holder = {data};
#pragma omp target enter data map(to : data[ : COUNT]) nowait depend(out : holder)
#pragma omp target map(holder) map(to : table) nowait depend(inout : holder)
  holder.data[COUNT - 1] = table[holder.data[0] + 2];
#pragma omp target exit data map(from : data[ : COUNT]) nowait depend(in : holder)
#pragma omp taskwait
  CHECK_EQUAL(data[COUNT - 1], 5);
  free(data);
}

static void pointers_in_small_items(void) {
  enum { COUNT = 1 << 18 };
  int *array = calloc(COUNT, sizeof *array), *on_device = omp_target_alloc(sizeof(int), 0);
  struct {
    int count, *data;
  } object = {COUNT, calloc(COUNT, sizeof(int))};
  omp_target_memcpy(on_device, &(int){3}, sizeof(int), 0, 0, 0, omp_get_initial_device());
#pragma omp target map(array, object)
  array[COUNT - 1] = object.data[object.count - 1] = ++*on_device;
  CHECK(array[COUNT - 1] == 4 && object.data[COUNT - 1] == 4);
#ifdef LACKS_PAGEABLE_ACCESS // omp_target_alloc then gives managed memory
  CHECK_EQUAL(*on_device, 4);
#endif
  free(array);
  free(object.data);
  omp_target_free(on_device, 0);
}

int main(void) {
  on_the_stack();
  captured_pointers();
  freed_and_allocated_again();
  behind_a_pointer();
  pointers_in_small_items();
}

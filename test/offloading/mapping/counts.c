// Reference counts, the map-type modifiers, and pointers into mapped data.
// RUN: %compile -fopenmp-version=52
// RUN: %run
#include "check.h"

#include <omp.h>
#include <stdint.h>

#define PRESENT(pointer) omp_target_is_present(pointer, omp_get_default_device())

static int on_device(const int *p) {
  int value;
#pragma omp target map(from : value)
  value = *p;
  return value;
}

static void counting(void) {
  int x = 1;
#pragma omp target enter data map(to : x)
  x = 2;
#pragma omp target enter data map(to : x)
  CHECK_EQUAL(on_device(&x), 1);
#pragma omp target enter data map(always, to : x)
  CHECK_EQUAL(on_device(&x), 2);
  x = 3;
#pragma omp target exit data map(from : x)
  CHECK_EQUAL(x, 3);
#pragma omp target exit data map(always, from : x)
  CHECK(x == 2 && PRESENT(&x));
#pragma omp target enter data map(present, alloc : x)
#pragma omp target exit data map(delete : x)
  CHECK(!PRESENT(&x));
  x = 4;
#pragma omp target exit data map(from : x)
#pragma omp target update from(x)
  CHECK_EQUAL(x, 4);
}

static void holding(void) {
  int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
  {
#pragma omp target exit data map(delete : x)
    CHECK(PRESENT(&x));
#pragma omp target map(x)
    x++;
    CHECK_EQUAL(x, 1);
  }
  CHECK(x == 2 && !PRESENT(&x));
}

// A count moves once for a construct, and overlapping items share their storage in any order.
static void aliases(void) {
  int v[12] = {0}, *low = v, *high = v + 8, *middle = v + 2;
#pragma omp target map(low[ : 4], high[ : 4], middle[ : 8])
  {
    low[3] = 1;
    high[0] = middle[1] + 1;
    high[3] = middle[6] + 1;
  }
  CHECK(v[3] == 1 && v[8] == 2 && v[11] == 3 && !PRESENT(v));
#pragma omp target enter data map(to : low[ : 4], middle[ : 2])
#pragma omp target exit data map(release : low[ : 4])
  CHECK(!PRESENT(v));
}

static void sections(void) {
  int v[100] = {0}, *p = v, *unmapped = &v[99];
  uintptr_t seen;
#pragma omp target data map(p[40 : 10])
  {
    CHECK(!PRESENT(&v[39]) && PRESENT(&v[49]) && !PRESENT(&v[50]));
#pragma omp target map(from : seen)
    {
      p[41] = 1;
      seen = (uintptr_t)unmapped;
    }
#pragma omp target // maps all of v, implicitly, and so gets the part that is there
    v[42] = v[41] + 1;
  }
  CHECK(v[41] == 1 && v[42] == 2 && seen == (uintptr_t)unmapped);
}

static void device_addresses(void) {
  int v[8] = {1, 2, 3}, *p = v, device = omp_get_default_device(), sum;
#pragma omp target data map(to : v)
  {
    int *mapped = omp_get_mapped_ptr(v, device);
    CHECK(mapped && mapped != v);
#pragma omp target data use_device_ptr(p)
    CHECK(p == mapped);
#pragma omp target data use_device_addr(v)
    {
      CHECK(&v[0] == mapped);
#pragma omp target has_device_addr(v) is_device_ptr(mapped) map(from : sum)
      sum = v[1] + mapped[2];
    }
  }
  CHECK(p == v && sum == 5);
}

static void privates_and_alignment(void) {
  char odd[3] = {1, 2, 3};
  _Alignas(128) double wide[4] = {4};
  static int big[100000] = {[99999] = 5};
  uintptr_t address;
  int sum;
#pragma omp target firstprivate(odd, big) map(to : wide[ : 3]) map(from : address, sum)
  {
    sum = odd[2]++ + (int)wide[0] + big[99999]++;
    address = (uintptr_t)wide;
  }
  CHECK(sum == 12 && odd[2] == 3 && big[99999] == 5 && address % 128 == 0);

  // One by one, so that each gets a block that is smaller than its alignment.
  static struct {
    _Alignas(256) int value;
  } small[8];
  for (int index = 0; index < 8; index++) {
    int *value = &small[index].value;
#pragma omp target enter data map(to : value[ : 1])
    CHECK_EQUAL((uintptr_t)omp_get_mapped_ptr(value, omp_get_default_device()) % 256, 0);
  }
  for (int index = 0; index < 8; index++) {
    int *value = &small[index].value;
#pragma omp target exit data map(delete : value[ : 1])
  }
}

static void many_mappings(void) {
  enum { COUNT = 3000 };
  static int v[2 * COUNT];
  for (int i = 0; i < COUNT; i++) {
#pragma omp target enter data map(alloc : v[i * 7 % COUNT * 2 : 1])
  }
  for (int i = 0; i < 2 * COUNT; i++) {
    CHECK_EQUAL(PRESENT(&v[i]), i % 2 == 0);
#pragma omp target exit data map(release : v[i : 1])
    CHECK(!PRESENT(&v[i]));
  }
}

int main(void) {
  counting();
  holding();
  aliases();
  sections();
  device_addresses();
  privates_and_alignment();
  many_mappings();
}

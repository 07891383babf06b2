// Each kind of map clause in C, on a device with memory of its own.
// RUN: %compile
// RUN: %run
#include "check.h"

#include <omp.h>
#include <stdint.h>

static int is_present(const void *address) {
  return omp_target_is_present(address, omp_get_default_device());
}

static void region_runs_on_its_device(void) {
  int host = omp_get_initial_device(), number = -1;
#pragma omp target map(from : number)
  number = omp_get_device_num();
  CHECK(number == 0 && host > 0);
#pragma omp target map(from : number) if (host < 0)
  number = omp_get_device_num();
  CHECK_EQUAL(number, host);
  number = -1;
#pragma omp target map(from : number) device(host)
  number = omp_get_device_num();
  CHECK_EQUAL(number, host);
}

static void directions_are_kept(void) {
  int in = 1, out = 2, both = 3, scratch = 4;
#pragma omp target map(to : in) map(from : out) map(tofrom : both) map(alloc : scratch)
  {
    scratch = 10;
    out = in++ + scratch;
    both *= 2;
  }
  CHECK(in == 1 && out == 11 && both == 6 && scratch == 4);
}

static void counts_decide_the_copies(void) {
  int cells[4] = {1}, *pointer = cells;
#pragma omp target enter data map(to : cells)
#pragma omp target enter data map(to : cells)
  cells[0] = 2;
#pragma omp target map(tofrom : cells)
  cells[1] = cells[0];
  CHECK_EQUAL(cells[1], 0);
#pragma omp target map(always, tofrom : cells[0 : 1])
  cells[0] += cells[1];
  CHECK_EQUAL(cells[0], 3);
#pragma omp target exit data map(from : cells)
  CHECK(cells[1] == 0 && is_present(cells));
#pragma omp target update from(cells[1 : 1])
  CHECK_EQUAL(cells[1], 1);
#pragma omp target enter data map(alloc : cells)
#pragma omp target exit data map(release : cells)
  CHECK(is_present(cells));
#pragma omp target enter data map(alloc : cells)
#pragma omp target exit data map(delete : pointer[ : 0])
  CHECK(!is_present(cells) && is_present(NULL));
}

static void sections_and_pointers_are_translated(void) {
  int cells[100] = {0}, *pointer = cells, *null = NULL, is_null = 0;
#pragma omp target data map(tofrom : pointer[10 : 20])
  {
    int *inner = cells + 15;
#pragma omp target map(from : is_null)
    {
      *inner = 5;
      cells[12] = 2; // only a part of this implicit item is mapped
      is_null = !null;
    }
    CHECK(cells[15] == 0 && is_null);
  }
  CHECK(cells[15] == 5 && cells[12] == 2 && !is_present(cells + 10));
}

static void device_addresses_come_back(void) {
  int cells[4] = {0}, *pointer = cells, result = 0;
#pragma omp target data map(tofrom : cells) use_device_ptr(pointer)
  {
    CHECK(pointer != cells);
#pragma omp target is_device_ptr(pointer)
    pointer[2] = 7;
    omp_target_memcpy(&result, pointer, sizeof result, 0, 2 * sizeof result,
                      omp_get_initial_device(), omp_get_default_device());
  }
  CHECK(result == 7 && cells[2] == 7);
}

static void host_data_regions_keep_the_nesting(void) {
  int outer = 1, inner = 1;
#pragma omp target data map(tofrom : outer)
  {
#pragma omp target data map(tofrom : inner) if (0)
    CHECK(!is_present(&inner));
    CHECK(is_present(&outer));
  }
  CHECK(!is_present(&outer));
}

static void firstprivate_items_are_copies(void) {
  struct {
    _Alignas(128) int cells[50];
  } block = {{7}};
  int scalar = 5, seen = 0;
  uintptr_t address = 1;
#pragma omp target firstprivate(block) map(from : seen, address)
  {
    address = (uintptr_t)&block;
    seen = block.cells[0]++ + scalar++;
  }
  CHECK(seen == 12 && block.cells[0] == 7 && scalar == 5 && address % 128 == 0);
}

struct record {
  char unmapped[1000];
  int first;
  int *values;
  double last;
};

static void members_keep_their_offsets(void) {
  int values[8] = {[3] = 3};
  struct record record = {.first = 1, .values = values, .last = 2};
#pragma omp target map(tofrom : record.last, record.first, record.values[2 : 4])
  record.last += record.first + record.values[3]++;
  CHECK(record.last == 6 && values[3] == 4 && record.values == values);
#pragma omp target enter data map(to : record.first, record.last)
  CHECK(is_present(&record.last) && !is_present(&record));
#pragma omp target exit data map(release : record.first, record.last)
  CHECK(!is_present(&record.last));
}

static int first_value_on_device(const struct record *record) {
  int value = 0;
#pragma omp target map(from : value)
  value = record->values ? record->values[0] : -1;
  return value;
}

static void attached_pointers_follow_the_host(void) {
  int old[1] = {1}, new[1] = {2};
  struct record record = {.values = old};
#pragma omp target enter data map(to : record, new)
#pragma omp target enter data map(to : record.values[ : 1])
#pragma omp target update to(record)
#pragma omp target update from(record)
  CHECK(first_value_on_device(&record) == 1 && record.values == old);
#pragma omp target exit data map(release : record.values[ : 1])
  record.values = NULL;
#pragma omp target update to(record)
  CHECK_EQUAL(first_value_on_device(&record), -1);
  record.values = new; // which is mapped already
#pragma omp target data map(to : record.values[ : 1])
  CHECK_EQUAL(first_value_on_device(&record), 2);
#pragma omp target exit data map(delete : record, new)
}

static void teams_cover_their_loop(void) {
  long sum = 0;
  int teams[3] = {0};
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= 10000; i++)
    sum += i;
#pragma omp target teams num_teams(3) thread_limit(2) map(tofrom : teams)
#pragma omp parallel
  if (omp_get_thread_num() == 0 && omp_get_num_threads() <= 2)
    teams[omp_get_team_num()] += omp_get_num_teams();
  CHECK(sum == 50005000 && teams[0] == 3 && teams[1] == 3 && teams[2] == 3);
}

#define TEN(f, x) f(x##0) f(x##1) f(x##2) f(x##3) f(x##4) f(x##5) f(x##6) f(x##7) f(x##8) f(x##9)
#define EIGHTY(f) TEN(f, a) TEN(f, b) TEN(f, c) TEN(f, d) TEN(f, e) TEN(f, g) TEN(f, h) TEN(f, i)
#define DECLARE(name) volatile int name = 1;
#define ADD(name) sum += (name);

static void regions_take_many_items(void) {
  int sum = 0;
  EIGHTY(DECLARE)
#pragma omp target map(tofrom : sum)
      {EIGHTY(ADD)} CHECK_EQUAL(sum, 80);
}

int main(void) {
  region_runs_on_its_device();
  directions_are_kept();
  counts_decide_the_copies();
  sections_and_pointers_are_translated();
  device_addresses_come_back();
  host_data_regions_keep_the_nesting();
  firstprivate_items_are_copies();
  members_keep_their_offsets();
  attached_pointers_follow_the_host();
  teams_cover_their_loop();
  regions_take_many_items();
}

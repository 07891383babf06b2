// declare target: variables, link, indirect functions, and a copy for each device.
// RUN: %compile -fopenmp-version=52 -DON_GPU=%if gpu %{1%} %else %{0%}
// RUN: env TOMTE_HOST_DEVICES=3 %if !gpu %{ OMP_DEFAULT_DEVICE=2 %} %run
#include "check.h"

#include <omp.h>
#include <string.h>

int counter = 10;
int table[2] = {1, 2};
int *pointer;
int linked[4] = {1, 2, 3, 4};
#pragma omp declare target enter(counter, table, pointer) link(linked)

int read_counter(void) { return counter; }
#pragma omp declare target enter(read_counter) indirect

static void use(int device) {
  int (*function)(void) = read_counter;
  int data = 7, number, called;
  CHECK(omp_target_is_present(&counter, device) && !omp_target_is_present(linked, device));
  pointer = &data;
  table[1] = 100;
#pragma omp target update to(table) device(device)
#pragma omp target device(device) map(linked, pointer[ : 1]) map(from : number, called)
  {
    counter += table[1] + device;
    linked[3] += *pointer;
    number = omp_is_initial_device() ? -1 : omp_get_device_num();
    called = function();
  }
  CHECK_EQUAL(number, device);
  CHECK_EQUAL(called, 110 + device);
  CHECK(counter == 10 && pointer == &data && linked[3] == 11 + 7 * device);
#pragma omp target exit data map(delete : counter) device(device)
#pragma omp target update from(counter) device(device)
  CHECK_EQUAL(counter, 110 + device);
  counter = 10;
}

// On a GPU, clang 23 translates a function pointer wherever it is kept.
static void call_through_mapped_pointer(void) {
  int (*functions[1])(void) = {read_counter};
  int called = 0;
#pragma omp target map(to : functions) map(from : called)
  {
    counter = 77;
    called = functions[0]();
  }
  CHECK_EQUAL(called, 77);
}

int main(void) {
  int devices = omp_get_num_devices(), where;
  CHECK_EQUAL(omp_get_initial_device(), devices);
  for (int device = 0; device < devices; device++) {
    use(device);
    CHECK_EQUAL(omp_get_device_from_uid(omp_get_uid_from_device(device)), device);
  }
  CHECK(strcmp(omp_get_uid_from_device(devices), "HOST") == 0);
  CHECK_EQUAL(omp_get_device_from_uid("HOST"), devices);
#pragma omp target device(devices) map(from : where)
  where = omp_is_initial_device();
  CHECK(where);
#pragma omp target map(from : where)
  where = omp_get_device_num();
  CHECK_EQUAL(where, getenv("OMP_DEFAULT_DEVICE") ? 2 : 0);
  if (__clang_major__ >= 23 && ON_GPU)
    call_through_mapped_pointer();
}

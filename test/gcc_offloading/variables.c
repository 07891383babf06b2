// `declare target` and `link` variables, in the program and in a library that comes and goes.
// RUN: %compile -DLIBRARY -shared -fPIC -Wl,-z,notext -o %t.so
// RUN: %compile
// RUN: %run %t.so
// RUN: env ASKS_FIRST=1 %run %t.so
#include "check.h"

#include <dlfcn.h>
#include <omp.h>

// The image is registered after these constructors, in the program and in the library.
static int early[4] = {7};

__attribute__((constructor)) static void map_early(void) {
  if (getenv("ASKS_FIRST"))
    CHECK(omp_get_num_devices() > 0);
#pragma omp target enter data map(to : early)
  early[0] = 0;
}

__attribute__((destructor)) static void unmap_late(void) {
#pragma omp target exit data map(from : early)
}

static void early_mapping_is_there(void) {
  int seen = 0;
#pragma omp target map(from : seen)
  seen = early[0];
  CHECK_EQUAL(seen, 7);
}

#ifdef LIBRARY

static int offset = 40, table[4] = {1, 2};
#pragma omp declare target(offset)
#pragma omp declare target link(table)

int library_answer(void) {
  int answer = 0;
  early_mapping_is_there();
#pragma omp target map(from : answer) map(to : table)
  answer = omp_get_device_num() + offset + table[1];
  return answer;
}

#else

int counter = 5, linked[100];
#pragma omp declare target(counter)
#pragma omp declare target link(linked)

static __attribute__((noinline)) int read_linked(int index) { return linked[index]; }

// The host device runs the host's code, which can only use the host's variables.
static int has_own_copies(void) { return !getenv("TOMTE_GCC_ON_HOST_DEVICE"); }

static void declared_variable_is_always_present(void) {
  CHECK(omp_target_is_present(&counter, 0));
#pragma omp target map(tofrom : counter)
  counter++;
  CHECK_EQUAL(counter, has_own_copies() ? 5 : 6);
#pragma omp target update from(counter)
  CHECK_EQUAL(counter, 6);
  counter = 20;
  int *pointer = &counter, seen = 0;
#pragma omp target update to(counter)
#pragma omp target exit data map(delete : counter)
#pragma omp target map(from : seen)
  seen = *pointer + counter;
  CHECK_EQUAL(seen, 40);
}

static void linked_variable_follows_its_mapping(void) {
  int seen = 0;
  CHECK_EQUAL(omp_target_is_present(linked, 0), !has_own_copies());
  linked[50] = 1;
#pragma omp target map(tofrom : linked) map(from : seen)
  seen = linked[51] = read_linked(50) + 1;
  CHECK(seen == 2 && linked[51] == 2);
#pragma omp target data map(to : linked[51 : 2])
#pragma omp target map(from : seen)
  seen = 10 * read_linked(51);
  CHECK_EQUAL(seen, 20);
}

#if __GNUC__ >= 14
int twice(int value) { return 2 * value; }
int negated(int value) { return -value; }
#pragma omp declare target enter(twice, negated) indirect

static void indirect_calls_are_translated(void) {
  int (*volatile functions[])(int) = {twice, negated}, value = 4;
#pragma omp target map(tofrom : value) map(to : functions)
  value = functions[0](functions[1](value));
  CHECK_EQUAL(value, -8);
}
#else
static void indirect_calls_are_translated(void) {}
#endif

static void *open_and_use(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
  CHECK_EQUAL(((int (*)(void))dlsym(library, "library_answer"))(), 42);
  return library;
}

int main(int count, char **arguments) {
  CHECK_EQUAL(count, 2);
  early_mapping_is_there();
  declared_variable_is_always_present();
  linked_variable_follows_its_mapping();
  indirect_calls_are_translated();
  dlclose(open_and_use(arguments[1]));
  CHECK_EQUAL(omp_pause_resource(omp_pause_hard, 0), 0);
  linked_variable_follows_its_mapping();
  open_and_use(arguments[1]); // and leave it open at exit
}

#endif

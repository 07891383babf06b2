// gcc calls the runtime for target constructs even without a device, and they run on the host.
// REQUIRES: gcc
// RUN: %compile -foffload=disable
// RUN: %run

// A mandatory device may be the host, if the program names it.
// DEFINE: %{mandatory} = env OMP_TARGET_OFFLOAD=mandatory
// RUN: %{mandatory} %run 0 && %{mandatory} %run -1 && %{mandatory} %run default 0
// RUN: %{mandatory} OMP_DEFAULT_DEVICE=initial %run default
// RUN: not %{mandatory} %run default 2>&1 | FileCheck %s --check-prefix=MANDATORY
// RUN: not %{mandatory} %run 1 2>&1 | FileCheck %s --check-prefix=MANDATORY
// RUN: not %{mandatory} %run -5 2>&1 | FileCheck %s --check-prefix=MANDATORY
// MANDATORY: error: target: OMP_TARGET_OFFLOAD is mandatory
// RUN: %run 1 && %run -5
// RUN: not %run -4 2>&1 | FileCheck %s --check-prefix=INVALID
// RUN: not %run default -4 2>&1 | FileCheck %s --check-prefix=INVALID
// INVALID: error: target: the device number is omp_invalid_device
#include "team_sizes.h"

#include <stdint.h>
#include <string.h>

static void data_constructs_share_memory(void) {
  int values[8] = {0}, *pointer = values;
#pragma omp target enter data map(to : values)
#pragma omp target data map(tofrom : pointer[0 : 8]) use_device_ptr(pointer)
  {
    CHECK(pointer == values);
#pragma omp target is_device_ptr(pointer)
    pointer[3] = omp_is_initial_device();
#pragma omp target update from(values)
  }
#pragma omp target exit data map(from : values)
  CHECK_EQUAL(values[3], 1);
}

static void region_has_initial_icvs(void) {
  int initial = omp_get_max_threads(), seen = 0;
  omp_set_num_threads(initial + 1);
#pragma omp target map(from : seen)
  seen = omp_get_max_threads();
  CHECK(seen == initial && omp_get_max_threads() == initial + 1);
  omp_set_num_threads(initial);
}

static void firstprivate_items_are_copies(void) {
  struct {
    _Alignas(128) int cells[50];
  } block = {{7}};
  int scalar = 5, seen[2] = {0};
  for (int i = 0; i < 2; i++) {
#pragma omp target firstprivate(block) map(from : seen[i]) nowait
    {
      volatile uintptr_t address = (uintptr_t)&block;
      CHECK_EQUAL(address % 128, 0);
      seen[i] = block.cells[0]++ + scalar++;
    }
    block.cells[0] += 10;
  }
#pragma omp taskwait
  CHECK(seen[0] == 12 && seen[1] == 22 && block.cells[0] == 27 && scalar == 5);
}

void GOMP_target_ext(int device, void (*region)(void *), size_t count, void **addresses,
                     size_t *sizes, unsigned short *kinds, unsigned flags, void **depend,
                     void **arguments);

enum { FIRSTPRIVATE = 0x30c, ATTACH = 0x350 };

struct descriptor {
  int *data;
  long length;
};

static void change_array(void *addresses) {
  struct descriptor *array = *(struct descriptor **)addresses;
  CHECK(array->length == 2 && (!array->data || array->data[1] == 2));
  if (array->data)
    array->data[1] = 99;
}

// The calls of gfortran 13, for an allocated array and an unallocated one, at once and deferred.
static void firstprivate_descriptors_lead_to_copies(void) {
  int values[] = {1, 2}, gate = 0;
  for (int form = 0; form < 4; form++) {
    unsigned nowait = form % 2;
    struct descriptor array = {form < 2 ? values : NULL, 2};
    void *addresses[] = {&array, array.data, (void *)addresses};
    void *depend[] = {(void *)1, (void *)1, &gate};
    omp_event_handle_t opened = 0;
#pragma omp task depend(out : gate) detach(opened)
    gate++;
    if (!nowait)
      omp_fulfill_event(opened);
    GOMP_target_ext(-1, change_array, 3, addresses, (size_t[]){sizeof array, sizeof values, 0},
                    (unsigned short[]){FIRSTPRIVATE, FIRSTPRIVATE, ATTACH}, nowait, depend, NULL);
    memset((void *)addresses, 0, sizeof addresses);
    if (nowait)
      omp_fulfill_event(opened);
#pragma omp taskwait
    CHECK(values[1] == 2 && array.data == (form < 2 ? values : NULL));
  }
}

// This attachment follows a firstprivate item too, but belongs to a mapping.
static void other_attachments_change_nothing(void) {
  int value = 0, *pointer = &value;
  struct descriptor array = {NULL, 2};
  GOMP_target_ext(-1, change_array, 2, (void *[]){&array, (void *)&pointer},
                  (size_t[]){sizeof array, 0}, (unsigned short[]){FIRSTPRIVATE, ATTACH}, 0, NULL,
                  NULL);
  CHECK(pointer == &value && value == 0);
}

static void region_is_a_new_initial_thread(int size) {
#pragma omp parallel
  if (omp_get_thread_num() >= size - 2) {
    int own = omp_get_thread_num(), members = 0, trips = 0;
#pragma omp target map(tofrom : members, trips)
    {
      CHECK(omp_get_level() == 0 && omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
#pragma omp for schedule(dynamic)
      for (int i = 0; i < 10; i++)
        trips++;
#pragma omp parallel num_threads(3)
      count_up(&members);
    }
    CHECK(members == 3 && trips == 10 && omp_get_thread_num() == own);
  }
}

static void teams_cover_their_loop(int size) {
  int sum = 0, visits[LARGEST_TEAM] = {0};
#pragma omp target teams distribute parallel for num_teams(size) thread_limit(2) reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += omp_get_num_threads() <= 2 ? i : 0;
#pragma omp target teams num_teams(size) map(tofrom : visits)
  visits[omp_get_team_num()] += omp_get_num_teams();
  CHECK_EQUAL(sum, 5050);
  CHECK_ALL(visits, size, size);
}

static void dependences_order_target_tasks(int size) {
  int next = 0;
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 3 * (20 + size); i += 3) {
#pragma omp target nowait depend(inout : next) map(tofrom : next)
    CHECK_EQUAL(next++, i);
#pragma omp target update to(next) nowait depend(inout : next)
#pragma omp task depend(inout : next)
    CHECK_EQUAL(next++, i + 1);
    if (i % 2) {
#pragma omp target depend(inout : next) map(tofrom : next)
      CHECK_EQUAL(next++, i + 2);
    } else {
#pragma omp target enter data map(to : next) depend(in : next)
      CHECK_EQUAL(next++, i + 2);
    }
  }
  CHECK_EQUAL(next, 3 * (20 + size));
}

// The arguments are a device's number, or "default" and perhaps the number to make the default.
static void run_on_device(char **arguments) {
  int ran = 0;
  if (strcmp(arguments[0], "default") != 0) {
    int device = (int)strtol(arguments[0], NULL, 10);
    // Before gcc 13, device(omp_initial_device) meant the default device.
#pragma omp target device(device) if (device != omp_initial_device) map(ran)
    ran = 1;
  } else {
    if (arguments[1])
      omp_set_default_device((int)strtol(arguments[1], NULL, 10));
#pragma omp target map(ran)
    ran = 1;
  }
  CHECK(ran);
}

int main(int count, char **arguments) {
  if (count > 1) {
    run_on_device(arguments + 1);
    return 0;
  }
  firstprivate_descriptors_lead_to_copies();
  other_attachments_change_nothing();
  region_has_initial_icvs();
  data_constructs_share_memory();
  firstprivate_items_are_copies();
  AT_TEAM_SIZES(region_is_a_new_initial_thread, teams_cover_their_loop,
                dependences_order_target_tasks);
}

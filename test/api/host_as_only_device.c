// Without libomptarget, the device routines work on the host.
// RUN: %compile
// RUN: %run
// RUN: not env OMP_TARGET_OFFLOAD=mandatory %run 2>&1 | FileCheck %s
// CHECK: error: omp_target_alloc: there is no device 5
#include "check.h"
#include <omp.h>
#include <string.h>

enum { HOST = 0 };

static void identity(void) {
  CHECK(omp_get_num_devices() == 0 && omp_get_device_num() == HOST && omp_is_initial_device());
  CHECK_EQUAL(omp_get_device_from_uid(omp_get_uid_from_device(omp_initial_device)), HOST);
  CHECK(omp_get_device_from_uid("none") < omp_initial_device);
  CHECK(!omp_get_uid_from_device(1));
  CHECK_EQUAL(omp_get_max_progress_width(HOST), 1);
  CHECK(!omp_get_interop_ptr(omp_interop_none, omp_ipr_device, NULL));
  CHECK(strcmp(omp_get_interop_name(omp_interop_none, omp_ipr_vendor), "vendor") == 0);
  CHECK(strcmp(omp_get_interop_rc_desc(omp_interop_none, omp_irc_success), "success") == 0);
}

static void copies(void) {
  CHECK(!omp_target_alloc(8, 5));
  char *memory = omp_target_alloc(8, omp_initial_device);
  CHECK(omp_target_is_present(memory, HOST) && omp_target_is_accessible(memory, 8, HOST));
  CHECK(omp_get_mapped_ptr(memory, HOST) == memory);
  CHECK(omp_target_memset(memory, '.', 8, HOST) == memory);
  CHECK_EQUAL(omp_target_memcpy(memory, "abcdef", 3, 2, 1, HOST, HOST), 0);
  CHECK(memcmp(memory, "..bcd...", 8) == 0);
  CHECK(omp_target_memcpy(memory, "a", 1, 0, 0, 1, HOST) != 0);
  omp_target_free(memory, HOST);
}

static void rectangles(void) {
  int from[3][4][5];
  int to[4][3][4] = {0};
  for (int i = 0; i < 60; i++)
    from[i / 20][i / 5 % 4][i % 5] = i;
  size_t volume[] = {2, 2, 3}, to_offsets[] = {2, 0, 1}, from_offsets[] = {1, 2, 1};
  size_t to_shape[] = {4, 3, 4}, from_shape[] = {3, 4, 5};
  CHECK_EQUAL(omp_target_memcpy_rect_async(to, from, sizeof(int), 3, volume, to_offsets,
                                           from_offsets, to_shape, from_shape, HOST, HOST, 0, NULL),
              0);
#pragma omp taskwait
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 4; k++)
        CHECK_EQUAL(to[i][j][k], i >= 2 && j < 2 && k >= 1 ? from[i - 1][j + 2][k] : 0);
  volume[0] = 3;
  CHECK(omp_target_memcpy_rect(to, from, sizeof(int), 3, volume, to_offsets, from_offsets, to_shape,
                               from_shape, HOST, HOST) != 0);
  CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, HOST, HOST) >= 3);
}

// The copy waits for an event that its own creator fulfils later.
static void dependences(void) {
  int source = 0;
  int copy = 0;
  omp_depend_t object;
  omp_event_handle_t event = 0;
#pragma omp depobj(object) depend(inout : source)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : source) detach(event)
    CHECK(omp_in_explicit_task());
    CHECK_EQUAL(omp_target_memcpy_async(&copy, &source, sizeof copy, 0, 0, HOST, HOST, 1, &object),
                0);
#pragma omp task depend(in : source) shared(copy)
    CHECK_EQUAL(copy, 42);
    source = 42;
    omp_fulfill_event(event);
  }
#pragma omp depobj(object) destroy
  CHECK_EQUAL(copy, 42);
}

int main(void) {
  copies();
  identity();
  rectangles();
  dependences();
}

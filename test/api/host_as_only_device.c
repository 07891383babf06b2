// Without libomptarget, the device routines work on the host.
// RUN: %compile
// RUN: %run
// RUN: not env OMP_TARGET_OFFLOAD=mandatory %run 2>&1 | FileCheck %s
// CHECK: error: omp_target_alloc: there is no device 5
// RUN: not %run invalid 2>&1 | FileCheck %s --check-prefix=INVALID
// INVALID: error: omp_target_is_present: the device number is omp_invalid_device
#include "check.h"
#include <dlfcn.h>
#include <omp.h>
#include <string.h>

enum { HOST = 0 };

static void identity(void) {
  CHECK(omp_get_num_devices() == 0 && omp_get_device_num() == HOST && omp_is_initial_device());
  CHECK_EQUAL(omp_get_device_from_uid(omp_get_uid_from_device(omp_initial_device)), HOST);
  CHECK_EQUAL(omp_get_device_from_uid("none"), omp_invalid_device);
  // The version that a program linked against libgomp asks for.
  int (*of_libgomp)(const char *) = dlvsym(RTLD_DEFAULT, "omp_get_device_from_uid", "GOMP_6.0");
  CHECK_EQUAL(of_libgomp("none"), -4);
  const char *(*uid_of_libgomp)(int) = dlvsym(RTLD_DEFAULT, "omp_get_uid_from_device", "GOMP_6.0");
  CHECK(strcmp(uid_of_libgomp(HOST), "OMP_INITIAL_DEVICE") == 0 && !uid_of_libgomp(1));
  CHECK_EQUAL(of_libgomp("OMP_INITIAL_DEVICE"), HOST);
#ifdef __clang__
  CHECK(strcmp(omp_get_uid_from_device(HOST), "HOST") == 0);
#else
  CHECK(omp_get_uid_from_device(HOST) == uid_of_libgomp(HOST));
#endif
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

// gcc 16's omp_default_device stands for the default device at the time of the call.
static void default_device(void) {
  enum { DEFAULT = -5 };
  for (int device = 1; device >= HOST; device--) {
    omp_set_default_device(device);
    omp_set_default_device(DEFAULT);
    CHECK_EQUAL(omp_get_default_device(), device);
    int exists = device == HOST, one = 1, copy = 0;
    void *memory = omp_target_alloc(8, DEFAULT);
    CHECK_EQUAL(memory != NULL, exists);
    omp_target_free(memory, DEFAULT);
    CHECK_EQUAL(omp_target_is_present(&one, DEFAULT), exists);
    CHECK_EQUAL(omp_target_is_accessible(&one, 1, DEFAULT), exists);
    CHECK_EQUAL(omp_get_mapped_ptr(&one, DEFAULT) == &one, exists);
    CHECK_EQUAL(omp_get_uid_from_device(DEFAULT) != NULL, exists);
    CHECK_EQUAL(omp_get_device_allocator(DEFAULT, omp_const_mem_space) != omp_null_allocator,
                exists);
    CHECK_EQUAL(omp_pause_resource(omp_pause_soft, DEFAULT) == 0, exists);
    omp_target_memcpy(&copy, &one, sizeof one, 0, 0, DEFAULT, DEFAULT);
    CHECK_EQUAL(copy, exists);
    omp_target_memcpy_async(&copy, &device, sizeof one, 0, 0, DEFAULT, DEFAULT, 0, NULL);
    omp_target_memset_async(&one, 0, sizeof one, DEFAULT, 0, NULL);
#pragma omp taskwait
    CHECK(copy == 0 && one == !exists);
  }
}

static void managed_memory(void) {
  omp_allocator_handle_t allocators[] = {ompx_gnu_managed_mem_alloc,
                                         omp_init_allocator(ompx_gnu_managed_mem_space, 0, NULL)};
  for (int index = 0; index < 2; index++) {
    int *memory = omp_calloc(1, sizeof *memory, allocators[index]);
    CHECK(allocators[index] != omp_null_allocator && memory && *memory == 0);
    omp_free(memory, allocators[index]);
  }
  CHECK(omp_get_device_allocator(HOST, ompx_gnu_managed_mem_space) == allocators[0]);
  omp_destroy_allocator(allocators[1]);
}

int main(int count, char **arguments) {
  if (count > 1)
    return omp_target_is_present(arguments, omp_invalid_device);
  copies();
  identity();
  rectangles();
  dependences();
  default_device();
  managed_memory();
}

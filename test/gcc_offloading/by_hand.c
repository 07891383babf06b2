// Images and map kinds that gcc 12 does not make, written as the other releases write them.
// DEFINE: %{host} = env TOMTE_GCC_ON_HOST_DEVICE=true
// DEFINE: %{optional} = env -u OMP_TARGET_OFFLOAD TOMTE_GCC_ON_HOST_DEVICE=true
// RUN: %compile -foffload=disable

// As on libgomp, unified memory needs a GPU that can reach all of it, unless the user insists.
// DEFINE: %{mock} = env -u OMP_TARGET_OFFLOAD LD_LIBRARY_PATH=%build/test/cuda TOMTE_HOST_DEVICES=0
// RUN: %if has-cuda-mock %{ %{mock} %t unified 2>&1 | FileCheck %s --check-prefix=UNIFIED %}
// UNIFIED: warning: {{.*}} host instead of device 0: the program requires unified_shared_memory
// UNIFIED-NEXT: ran on the host
// RUN: %if has-cuda-mock %{ for setting in OMP_TARGET_OFFLOAD=mandatory \
// RUN:   CUDA_MOCK_GPUS=sm_90:pageable; do %{mock} $setting %t unified_data 2> said; \
// RUN:   count 0 < said; done %}

// RUN: %{host} %run kinds
// RUN: not %{host} %run absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: {{.*}}(4 bytes at {{.*}}) has the present modifier but is not mapped on device 0
// RUN: not %{host} %run openacc_kind 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: error: a map clause has the kind 0x8, which no OpenMP construct

// What cannot be offloaded runs on the host with a warning, unless offloading is mandatory.
// RUN: for name in amd reverse future unregistered; do %{optional} %run $name; \
// RUN:   not %{host} %run $name; done 2>&1 | grep -v '^+' | FileCheck %s --check-prefix=REFUSED
// REFUSED: warning: running on the host, since gcc's code for AMD GPUs does not run on Tomte
// REFUSED-NEXT: ran on the host
// REFUSED-NEXT: error: OMP_TARGET_OFFLOAD is mandatory, but gcc's code for AMD GPUs
// REFUSED-NEXT: warning: running on the host, since its GPU code uses reverse offload
// REFUSED-NEXT: ran on the host
// REFUSED-NEXT: error: {{.*}} uses reverse offload
// REFUSED-NEXT: warning: {{.*}} in a form that Tomte does not know; build it with gcc 12 to 16
// REFUSED-NEXT: ran on the host
// REFUSED-NEXT: error: {{.*}} in a form that Tomte does not know
// REFUSED-NEXT: warning: {{.*}} on the host instead of device 0: the region's program or library
// REFUSED-NEXT: ran on the host
// REFUSED-NEXT: error: {{.*}} cannot use device 0: the region's program or library
// RUN: %{host} %run both 2>&1 | FileCheck %s --check-prefix=BOTH --implicit-check-not=tomte:
// BOTH: ran on a device

// libomptarget is loaded for an image, and only then.
// RUN: env -u LD_PRELOAD -u OMP_TARGET_OFFLOAD %run loading
#include "check.h"

#include <omp.h>
#include <stdint.h>
#include <string.h>

void GOMP_offload_register_ver(unsigned version, const void *table, int type, const void *image);
void GOMP_target_ext(int device, void (*region)(void *), size_t count, void **addresses,
                     size_t *sizes, unsigned short *kinds, unsigned flags, void **depend,
                     void **arguments);
void GOMP_target_enter_exit_data(int device, size_t count, void **addresses, size_t *sizes,
                                 unsigned short *kinds, unsigned flags, void **depend);
void GOMP_interop(int device, int init_count, void ***init, const int *types,
                  const char **preferences, int use_count, void **use, int destroy_count,
                  void ***destroy, unsigned flags, void **depend);

enum { GCC_16 = 0x30001, NVIDIA = 5, AMD = 8, NOWAIT = 1, EXIT = 2 };
enum { SHARED_MEMORY = 0x20, REVERSE_OFFLOAD = 0x80 };
enum {
  ALLOC = 0x00,
  TO = 0x01,
  TOFROM = 0x03,
  PRESENT = 0x06,
  OPENACC_DEVICEPTR = 0x08,
  FIRSTPRIVATE = 0x30c,
  VALUE = 0x0d,
  ATTACH = 0x50,
  UNORDERED_STRUCT = 0x5c,
  ALWAYS_PRESENT_TOFROM = 0x97,
};

// The one registered region. Its first word is the function to call with the others.
static void dispatch(void *block) { (*(void (**)(void **))block)((void **)block + 1); }

static void register_image(unsigned version, int type, uint64_t needs, const char *ptx) {
  static void (*const regions[])(void *) = {dispatch};
  static const void *const table[6] = {regions, regions + 1};
  static const uintptr_t kernels[] = {(uintptr_t)"dispatch", 0};
  static uintptr_t modules[2][2], images[2][8], count;
  memcpy(modules[count], (uintptr_t[]){(uintptr_t)ptx, strlen(ptx) + 1}, sizeof modules[0]);
  memcpy(images[count],
         (uintptr_t[]){needs, (uintptr_t)modules[count], 1, 0, 0, (uintptr_t)kernels, 1, 0},
         sizeof images[0]);
  GOMP_offload_register_ver(version, table, type, images[count++]);
}

#define LIST(...) __VA_ARGS__
#define TARGET(body, addresses, sizes, kinds)                                                      \
  GOMP_target_ext(-1, dispatch, sizeof(size_t[]){0, LIST sizes} / sizeof(size_t),                  \
                  (void *[]){(void *)(body), LIST addresses}, (size_t[]){0, LIST sizes},           \
                  (unsigned short[]){VALUE, LIST kinds}, 0, NULL, NULL)

static void increment(void **words) { ++*(int *)words[0]; }

static void present_items_are_found(void) {
  int value = 1;
#pragma omp target enter data map(to : value)
  TARGET(increment, (&value), (sizeof value), (PRESENT));
  value = 10;
  TARGET(increment, (&value), (sizeof value), (ALWAYS_PRESENT_TOFROM));
  TARGET(increment, (&value), (sizeof value), (PRESENT));
  CHECK_EQUAL(value, 11);
  GOMP_target_enter_exit_data(-1, 1, (void *[]){&value}, (size_t[]){sizeof value},
                              (unsigned short[]){PRESENT}, EXIT, NULL);
  CHECK(value == 12 && !omp_target_is_present(&value, 0));
}

static void add_members(void **words) { ((int *)words[0])[1] += ((int *)words[0])[3]; }

static void members_may_come_in_any_order(void) {
  int members[4] = {0, 1, 0, 3};
  TARGET(add_members, (members, &members[3], &members[1]), (2, sizeof(int), sizeof(int)),
         (UNORDERED_STRUCT, TO, TOFROM));
  CHECK_EQUAL(members[1], 4);
}

static void see_member(void **words) { *(int *)words[2] = ((int *)words[0])[1]; }

static void empty_members_only_look_up(void) {
  int members[2] = {0, 1}, seen = 0;
#pragma omp target data map(to : members[1 : 1])
  {
    members[1] = 2;
    TARGET(see_member, (members, &members[1], &seen), (1, 0, sizeof seen),
           (UNORDERED_STRUCT, ALLOC, TOFROM));
  }
  CHECK_EQUAL(seen, 1);
  int *pointers[2] = {NULL};
  GOMP_target_enter_exit_data(
      -1, 3, (void *[]){(void *)pointers, (void *)&pointers[0], (void *)&pointers[1]},
      (size_t[]){2, 0, 0}, (unsigned short[]){UNORDERED_STRUCT, ALLOC, ALLOC}, 0, NULL);
  CHECK(!omp_target_is_present((void *)pointers, 0));
}

static void interop_objects_are_for_devices(void) {
  enum { DEFAULT_DEVICE = -5, INITIAL_DEVICE = -1, TARGETSYNC = 2 };
  for (int on_host = 0; on_host < 2; on_host++) {
    void *object = &on_host, **objects[] = {&object};
    GOMP_interop(on_host ? INITIAL_DEVICE : DEFAULT_DEVICE, 1, objects, (int[]){TARGETSYNC}, NULL,
                 0, NULL, 0, NULL, 0, NULL);
    CHECK_EQUAL(!object, on_host);
    GOMP_interop(DEFAULT_DEVICE, 0, NULL, NULL, NULL, 1, &object, 1, objects, 0, NULL);
    CHECK(!object);
  }
}

static void add_rows(void **words) {
  int **rows = (int **)words[1];
  rows[0][0] += rows[1][0] + (int)(uintptr_t)words[3];
}

static void iterators_take_one_word_each(void) {
  int first = 1, second = 2, *rows[] = {&first, &second};
  uintptr_t data[] = {2, (uintptr_t)&first, sizeof first, (uintptr_t)&second, sizeof second};
  uintptr_t pointers[] = {2, (uintptr_t)&rows[0], 0, (uintptr_t)&rows[1], 0};
  TARGET(add_rows, (data, (void *)rows, pointers, (void *)10), (SIZE_MAX, sizeof rows, SIZE_MAX, 0),
         (TOFROM, TO, ATTACH, VALUE));
  CHECK(first == 13 && rows[0] == &first);
}

struct descriptor {
  int *data;
  long length;
};

static void change_array(void **words) {
  const struct descriptor *array = words[0];
  CHECK(array->length == 2 && (!array->data || array->data[1] == 2));
  if (array->data)
    array->data[1] = 99;
}

// For an allocated array and an unallocated one, at once and deferred.
static void firstprivate_descriptors_lead_to_copies(void) {
  int values[] = {1, 2};
  for (int form = 0; form < 4; form++) {
    struct descriptor array = {form < 2 ? values : NULL, 2};
    void *addresses[] = {(void *)change_array, &array, array.data, (void *)&addresses[1]};
    GOMP_target_ext(-1, dispatch, 4, addresses, (size_t[]){0, sizeof array, sizeof values, 0},
                    (unsigned short[]){VALUE, FIRSTPRIVATE, FIRSTPRIVATE, ATTACH},
                    form % 2 ? NOWAIT : 0, NULL, NULL);
    array.length = 0;
#pragma omp taskwait
    CHECK_EQUAL(values[1], 2);
  }
}

static void say_where(void **words) {
  (void)words;
  puts(omp_get_device_num() == omp_get_initial_device() ? "ran on the host" : "ran on a device");
}

static void unregistered_region(void *block) { say_where((void **)block); }

static int is_offload_library_loaded(void) {
  char line[1024];
  int found = 0;
  FILE *maps = fopen("/proc/self/maps", "re");
  CHECK(maps);
  while (fgets(line, sizeof line, maps))
    found |= strstr(line, "libomptarget") != NULL;
  (void)fclose(maps);
  return found;
}

int main(int count, char **arguments) {
  CHECK_EQUAL(count, 2);
  const char *name = arguments[1];
  int value = 0;
#define IS(case_name) (strcmp(name, case_name) == 0)
  if (IS("loading")) {
    TARGET(increment, (&value), (sizeof value), (TOFROM));
    CHECK(value == 1 && !is_offload_library_loaded());
  }
  if (IS("amd") || IS("both"))
    register_image(0x30003, AMD, 0, "");
  // Requiring reverse offload is harmless to a program that does not use it.
  if (IS("unified") || IS("unified_data"))
    register_image(GCC_16, NVIDIA, SHARED_MEMORY,
                   ".version 6.0\n.target sm_30\n.visible .entry dispatch() { ret; }\n");
  else if (!IS("amd"))
    register_image(IS("future") ? 0x40001 : GCC_16, NVIDIA, REVERSE_OFFLOAD,
                   IS("reverse") ? "call GOMP_target_ext" : "");
  if (IS("kinds")) {
    present_items_are_found();
    members_may_come_in_any_order();
    empty_members_only_look_up();
    interop_objects_are_for_devices();
    iterators_take_one_word_each();
    firstprivate_descriptors_lead_to_copies();
  } else if (IS("loading")) {
    CHECK(is_offload_library_loaded());
  } else if (IS("absent") || IS("openacc_kind")) {
    TARGET(increment, (&value), (sizeof value), (IS("absent") ? PRESENT : OPENACC_DEVICEPTR));
  } else if (IS("unified_data")) {
#pragma omp target enter data map(to : value)
#pragma omp target exit data map(from : value)
  } else if (IS("unregistered")) {
    GOMP_target_ext(-1, unregistered_region, 0, NULL, NULL, NULL, 0, NULL, NULL);
  } else {
    TARGET(say_where, (NULL), (0), (VALUE));
  }
}

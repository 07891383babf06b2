// A blocking construct returns before its work is done, but never where the program could tell.
// The mock is held meanwhile, so a construct that should run ahead and does not hangs its case.
// RUN: %compile -fopenmp-version=60 -DCALLS_DRIVER
// RUN: %compile -DUNIFIED -o %t.unified
// RUN: %compile -DLIBRARY -shared -fPIC -o %t.plain.so
// RUN: %compile -DLIBRARY -DPRINTS -shared -fPIC -o %t.prints.so
// RUN: %compile -DLIBRARY -DSTOPS -I%root/offload/device/include -shared -fPIC -o %t.stops.so
// RUN: %clang -I%S/mock %s %build/test/cuda/libcuda.so -lomptarget -o %t.interpreter
// RUN: echo 'const char name[] = "libcuda.so.1";' | gcc -xc -shared - -o %t.user.so
//
// RUN: for case in results other_threads durations sleeping signal_handler exit_from_handler \
// RUN:   device_memory pinned_memory managed_memory locked_memory mapped_pointer device_pointer \
// RUN:   leaked_address interop foreign_argument foreign_pointer lead_within_construct; do \
// RUN:   %run $case || exit; done
// RUN: %run forking 2>&1 | FileCheck %s --check-prefix=FORKED
// RUN: for case in two_devices leaked_to_peer; do env CUDA_MOCK_GPUS=sm_90,sm_90 %run $case || exit; done
// RUN: %run %t.user.so other_user && %run %t.plain.so library
// RUN: env CUDA_MOCK_GPUS=sm_90:no-memory-operations:no-concurrent-managed %run results
//
// RUN: for reason in TOMTE_RUN_AHEAD=0 LIBOMP_USE_HIDDEN_HELPER_TASK=0 WITH_TOOL=1 \
// RUN:   CUDA_MOCK_GPUS=sm_90:pageable; do env $reason %run never || exit; done
// RUN: %t.unified never
// RUN: %run %t.prints.so never_in_library > out && %run %t.stops.so never_in_library
// RUN: %t.interpreter %t.plain.so never_in_library
//
// RUN: for end in exiting fetching sleeping_for_ever; do \
// RUN:   env CUDA_MOCK_FAULT=memory:258 not %run fault_and_$end 2>&1 | FileCheck %s || exit; done
// RUN: env CUDA_MOCK_FAULT=memory:129 not %run fault_at_first 2>&1 | FileCheck %s
#include <stdio.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

#ifdef STOPS
#include <device_abi.h>

// As in any image that has Fortran's STOP.
char stop_text[] = DEVICE_STOP_PREFIX;
#pragma omp declare target(stop_text)
#endif

#ifdef LIBRARY
void run_region(void) {
#pragma omp target
  {
#ifdef PRINTS
    printf("from the device\n");
#endif
  }
}
#else
#include "cases.h"
#include "child.h"
#include "holding.h"

#include <omp-tools.h>
#include <signal.h>

static int counter[1], expected, size = 1;
static const char *library_path;

static void add(int amount, int device) {
#pragma omp target device(device) map(alloc : counter)
  counter[0] += amount;
}

static void bump(void) {
  add(size, 0);
  expected += size;
}

static void fetch(void) {
#pragma omp target update from(counter)
  CHECK_EQUAL(counter[0], expected);
}

static void start(void) {
  stop_clock();
#pragma omp target enter data map(to : counter)
  warm_up(bump);
}

// Leaves the mock held, with a lead.
static void get_ahead(void) {
  cuda_mock_hold(true);
  for (int run = 0; run < 5; run++)
    bump();
}

static void map_a_result(void) {
  int seen = 0;
#pragma omp target map(alloc : counter) map(from : seen)
  seen = counter[0];
  CHECK_EQUAL(seen, expected);
}

static void bump_often(void) {
  for (int run = 0; run < 70; run++)
    bump();
}

static void release_much(void) {
  static char bytes[4 << 20];
#pragma omp target enter data map(alloc : bytes)
#pragma omp target exit data map(delete : bytes)
}

static void defer_a_result(void) {
#pragma omp target update from(counter) nowait
#pragma omp taskwait
  CHECK_EQUAL(counter[0], expected);
}

static void pause_device(void) { CHECK(!omp_pause_resource(omp_pause_soft, 0)); }

static void results(void) {
  start();
  warm_up(map_a_result);
  void (*const waiters[])(void) = {fetch,        map_a_result,   catch_up,    bump_often,
                                   release_much, defer_a_result, pause_device};
  for (size_t index = 0; index < sizeof waiters / sizeof *waiters; index++) {
    get_ahead();
    counter[0] = expected = 1000 * (int)index;
#pragma omp target data map(alloc : counter)
    {
#pragma omp target update to(counter)
      counter[0] = -1;
      bump();
    }
    CHECK(waits(waiters[index]));
    fetch();
  }
}

static void *check_new_thread(void *action) {
  CHECK(waits(action));
  return NULL;
}

static void other_threads(void) {
  start();
  void (*const waiters[])(void) = {fetch, bump, catch_up};
  for (size_t index = 0; index < sizeof waiters / sizeof *waiters; index++) {
    get_ahead();
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, check_new_thread, waiters[index]));
    pthread_join(thread, NULL);
    CHECK(waiters[index] == catch_up || waits(bump));
    warm_up(fetch);
  }
}

static void add_on_second(void) { add(1, 1); }
static void allocate_on_first(void) { CHECK(omp_target_alloc(1, 0)); }

static void two_devices(void) {
  start();
#pragma omp target enter data map(to : counter) device(1)
  warm_up(add_on_second);
  get_ahead();
  add_on_second();
  CHECK(waits(catch_up));
  cuda_mock_hold(true);
  add_on_second();
  CHECK(waits(allocate_on_first));
  CHECK(waits(add_on_second));
}

static void durations(void) {
  start();
  // With a larger argument the kernel is timed anew, and found to be long.
  size = 1000;
  clock_own_step_ns = 200000;
  for (int run = 0; run < 4; run++)
    CHECK(waits(bump));
  size = 1;
  clock_own_step_ns = 0;
  // The brief one turns out to have taken long.
  get_ahead();
  clock_own_step_ns = 1000000;
  CHECK(waits(catch_up));
  clock_own_step_ns = 0;
  CHECK(waits(bump));
  get_ahead();
  CHECK(waits(fetch));
}

static void sleeping(void) {
  start();
  int kernels = cuda_mock_counts().kernels;
  get_ahead();
  CHECK(cuda_mock_counts().kernels < kernels + 5);
  clock_step_ns = CLOCK_HURRIES;
  while (cuda_mock_counts().kernels < kernels + 5)
    usleep(100);
  // Next time the pause is expected.
  clock_step_ns = 0;
  CHECK(waits(catch_up));
  get_ahead();
  CHECK_EQUAL(cuda_mock_counts().kernels, kernels + 10);
  CHECK(waits(fetch));
}

static void forking(void) {
  start();
  get_ahead();
  CHECK_EQUAL(status_of_child(catch_up), 0);
  // FORKED: was started before fork, and does not work in the child
  CHECK_EQUAL(status_of_child(bump), 1);
  CHECK(waits(fetch));
}

static atomic_bool has_handled;
static int expected_copies;

static void read_clock(int number) {
  (void)number;
  catch_up();
  has_handled = true;
}

static void *interrupt_fetch(void *thread) {
  while (cuda_mock_counts().host_copies < expected_copies)
    usleep(100);
  pthread_kill(*(pthread_t *)thread, SIGUSR1);
  while (!has_handled)
    usleep(100);
  cuda_mock_hold(false);
  return NULL;
}

static void interrupt_with(void (*handler)(int)) {
  start();
  get_ahead();
  signal(SIGUSR1, handler);
  expected_copies = cuda_mock_counts().host_copies + 1;
  pthread_t self = pthread_self(), other;
  CHECK(!pthread_create(&other, NULL, interrupt_fetch, &self));
  fetch();
  pthread_join(other, NULL);
}

static void signal_handler(void) { interrupt_with(read_clock); }

static void leave(int number) { exit(number != SIGUSR1); }

static void exit_from_handler(void) {
  interrupt_with(leave);
  abort();
}

// ---- What ends running ahead -------------------------------------------------------------------

static void check_that_it_ends(void (*action)(void)) {
  start();
  get_ahead();
  CHECK(waits(action));
  CHECK(waits(bump));
  fetch();
}

#define ENDING(name, ...)                                                                          \
  static void name##_action(void) { __VA_ARGS__; }                                                 \
  static void name(void) { check_that_it_ends(name##_action); }

static void use_device_pointer(int *pointer) {
#pragma omp target data use_device_ptr(pointer)
  CHECK(pointer != counter);
}

static void *address_from_kernel(int device) {
  uintptr_t address = 0;
#pragma omp target device(device) map(alloc : counter) map(from : address)
  address = (uintptr_t)counter;
  return (void *)address;
}

ENDING(device_memory, allocate_on_first())
ENDING(pinned_memory, CHECK(llvm_omp_target_alloc_host(1, 0)))
ENDING(managed_memory, CHECK(llvm_omp_target_alloc_shared(1, 0)))
ENDING(locked_memory, CHECK(llvm_omp_target_lock_mem(&size, sizeof size, 0)))
ENDING(mapped_pointer, CHECK(omp_get_mapped_ptr(counter, 0)))
ENDING(device_pointer, use_device_pointer(counter))
ENDING(leaked_address, CHECK(!omp_target_memcpy(counter, address_from_kernel(0), sizeof counter, 0,
                                                0, omp_initial_device, 0)))
ENDING(other_user, CHECK(dlopen(library_path, RTLD_NOW)); bump())

// The copy goes in a queue of the second GPU, which does not by itself follow the first one's lead.
static void leaked_to_peer(void) {
  start();
#pragma omp target enter data map(to : counter) device(1)
  void *first = address_from_kernel(0), *second = address_from_kernel(1);
  get_ahead();
  pthread_t releaser;
  CHECK(!pthread_create(&releaser, NULL, release_soon, NULL));
  CHECK(!omp_target_memcpy_async(second, first, sizeof counter, 0, 0, 1, 0, 0, NULL));
  clock_step_ns = CLOCK_HURRIES;
#pragma omp taskwait
#pragma omp target update from(counter) device(1)
  CHECK_EQUAL(counter[0], expected);
  pthread_join(releaser, NULL);
}

static void *take_over(void *unused) {
  warm_up(bump);
  warm_up(bump);
  get_ahead();
  return unused;
}

static pthread_t late_releaser;

static int length_once_overtaken(void) {
  if (!late_releaser) {
    pthread_t other;
    CHECK(!pthread_create(&other, NULL, take_over, NULL) && !pthread_join(other, NULL));
    CHECK(!pthread_create(&late_releaser, NULL, release_soon, NULL));
  }
  return 1;
}

struct holder {
  int values[2];
};
#pragma omp declare mapper(struct holder h) map(alloc : h.values[ : length_once_overtaken()])

// Another thread gets ahead after the construct has begun, and before it gives out an address.
static void lead_within_construct(void) {
  stop_clock();
#pragma omp target enter data map(to : counter)
  struct holder holder = {{0}};
  int *pointer = counter;
#pragma omp target data map(alloc : holder) use_device_ptr(pointer)
  CHECK(is_released && pointer != counter);
  pthread_join(late_releaser, NULL);
}

#ifdef CALLS_DRIVER
#include <cuda.h>

static void make_interop(void) {
  omp_interop_t object = NULL;
#pragma omp interop init(target : object)
}

// This program calls the driver without naming it, so only the kernel's argument can show that.
static void pass_foreign_memory(bool is_pinned) {
  int *memory;
  CHECK(!cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED}));
  if (is_pinned) {
    CHECK(!cuMemHostAlloc((void **)&memory, sizeof *memory, 0));
#pragma omp target
    *memory = 1;
  } else {
    CHECK(!cuMemAlloc((CUdeviceptr *)&memory, sizeof *memory));
#pragma omp target is_device_ptr(memory)
    *memory = 1;
  }
}

ENDING(interop, make_interop())
ENDING(foreign_argument, pass_foreign_memory(false))
ENDING(foreign_pointer, pass_foreign_memory(true))
#define DRIVER_CASES CASE(interop), CASE(foreign_argument), CASE(foreign_pointer),
#else
#define DRIVER_CASES
#endif

// ---- Where it never starts ---------------------------------------------------------------------

static int start_tool(ompt_function_lookup_t lookup, int device, ompt_data_t *data) { return 1; }
static void end_tool(ompt_data_t *data) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned omp_version, const char *runtime_version) {
  static ompt_start_tool_result_t tool = {start_tool, end_tool};
  return getenv("WITH_TOOL") ? &tool : NULL;
}

static void never(void) {
  start();
  CHECK(waits(bump));
}

static void (*run_region)(void);

static void *warm_up_library(void) {
  void *handle = dlopen(library_path, RTLD_NOW);
  CHECK(handle && (run_region = dlsym(handle, "run_region")));
  stop_clock();
  warm_up(run_region);
  return handle;
}

static void never_in_library(void) {
  warm_up_library();
  CHECK(waits(run_region));
}

static void *open_library;
static void close_library(void) { CHECK(!dlclose(open_library)); }

static void library(void) {
  open_library = warm_up_library();
  cuda_mock_hold(true);
  for (int run = 0; run < 5; run++)
    run_region();
  CHECK(waits(close_library));
  CHECK_EQUAL(cuda_mock_counts().graphs, 0);
}

// ---- Faults ------------------------------------------------------------------------------------

static void meet_fault(void) {
  // CHECK: has failed: {{.*}}ILLEGAL_ADDRESS{{.*}} it was running {{[^ ]*}}_meet_fault_l[[#@LINE+1]] ({{[^ ]*}}){{$}}
#pragma omp target map(alloc : counter)
  counter[0]--;
}

static void fault_at_first(void) {
  start();
  meet_fault();
  _exit(0);
}

static void fault_and_exiting(void) {
  start();
  warm_up(meet_fault);
  cuda_mock_hold(true);
  bump();
  meet_fault();
  bump();
  cuda_mock_hold(false);
}

static void fault_and_fetching(void) {
  fault_and_exiting();
  fetch();
  _exit(0);
}

static void fault_and_sleeping_for_ever(void) {
  fault_and_exiting();
  clock_step_ns = CLOCK_HURRIES;
  pause();
}

int main(int count, char **arguments) {
  library_path = arguments[1];
  return run_named_case(arguments[count - 1],
                        (struct named_case[]){CASE(results),
                                              CASE(other_threads),
                                              CASE(two_devices),
                                              CASE(durations),
                                              CASE(sleeping),
                                              CASE(forking),
                                              CASE(signal_handler),
                                              CASE(exit_from_handler),
                                              CASE(device_memory),
                                              CASE(pinned_memory),
                                              CASE(managed_memory),
                                              CASE(locked_memory),
                                              CASE(mapped_pointer),
                                              CASE(device_pointer),
                                              CASE(leaked_address),
                                              CASE(leaked_to_peer),
                                              CASE(lead_within_construct),
                                              CASE(other_user),
                                              CASE(never),
                                              CASE(never_in_library),
                                              CASE(library),
                                              CASE(fault_at_first),
                                              CASE(fault_and_exiting),
                                              CASE(fault_and_fetching),
                                              CASE(fault_and_sleeping_for_ever),
                                              DRIVER_CASES{NULL, NULL}});
}
#endif

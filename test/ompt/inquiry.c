// A tool inside the program: how it is found and ended, and what the entry points tell it.
// RUN: %compile -O0 -fno-omit-frame-pointer
// RUN: env OMP_PLACES=threads OMP_PROC_BIND=close %run | FileCheck %s --check-prefix=OWN
// OWN: finalized
// OWN-NEXT: end of main
// OWN-NOT: finalized

// With the program's own tool out of the way, the first library that accepts is the tool.
// DEFINE: %{list} = absent.so:libm.so.6: %lib/tools/libtomte-dump.so
// RUN: %if !emulated %{ env OMP_TOOL_LIBRARIES='%{list}' OMP_TOOL_VERBOSE_INIT=stdout DECLINE=1 \
// RUN:   %run ask | FileCheck %s --check-prefix=LISTED %}
// LISTED: ompt_start_tool in the process has declined
// LISTED-NEXT: cannot open absent.so
// LISTED-NEXT: libm.so.6 has no ompt_start_tool
// LISTED-NEXT: libtomte-dump.so has accepted
// LISTED: control_tool command=3 modifier=0
// LISTED: answer 0
// RUN: env OMP_TOOL=Disabled %run ask | grep -x 'answer -2'
// RUN: env OMP_TOOL_LIBRARIES=absent.so DECLINE=1 %run ask 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: warning: OMP_TOOL_LIBRARIES: no tool has started: absent.so: cannot open
// NONE-NEXT: answer -2

#include "check.h"

#include <omp-tools.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

static ompt_function_lookup_t lookup;
#define OMPT(name) ((ompt_##name##_t)lookup("ompt_" #name))
#define SET(event, function) OMPT(set_callback)(ompt_callback_##event, (ompt_callback_t)(function))

static struct {
  const void *return_address;
  ompt_frame_t frame;
} creation;

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code) {
  creation.return_address = code;
  creation.frame = *frame;
  task->value = 77;
}

static int on_control_tool(uint64_t command, uint64_t modifier, void *argument, const void *code) {
  *(const void **)argument = code;
  return (int)(command + modifier);
}

// A frame's record lies just below its canonical address on x86-64, and further down on AArch64.
static void check_exit_frame(const ompt_frame_t *frame, const char *body_frame) {
  CHECK_EQUAL(frame->exit_frame_flags, ompt_frame_application | ompt_frame_cfa);
  CHECK((char *)frame->exit_frame.ptr > body_frame);
  CHECK((char *)frame->exit_frame.ptr < body_frame + 4096);
}

static void ancestry(void) {
  SET(task_create, on_task_create);
  char *outer_frame = __builtin_frame_address(0);
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
    int flags, number, size;
    ompt_data_t *implicit, *region, *found, *found_region;
    ompt_frame_t *frame;
    char *body_frame = __builtin_frame_address(0);
    CHECK_EQUAL(OMPT(get_task_info)(0, &flags, &implicit, &frame, &region, &number), 2);
    CHECK((flags & ompt_task_implicit) && number == 0 && !frame->enter_frame.ptr);
    check_exit_frame(frame, body_frame);
    CHECK(OMPT(get_parallel_info)(0, &found, &size) == 2 && found == region && size == 2);
    CHECK(OMPT(get_parallel_info)(1, &found, &size) == 2 && found != region && size == 1);
    CHECK_EQUAL(OMPT(get_parallel_info)(2, &found, &size), 0);

    // The runtime's frames lie between the enclosing task's and this one's.
    char *exit = frame->exit_frame.ptr;
    CHECK(OMPT(get_task_info)(1, &flags, NULL, &frame, NULL, NULL) && flags & ompt_task_initial);
    CHECK_EQUAL(frame->enter_frame_flags, ompt_frame_runtime | ompt_frame_cfa);
    CHECK(exit < (char *)frame->enter_frame.ptr && (char *)frame->enter_frame.ptr <= outer_frame);

    char secret[8] = "secret";
#pragma omp task final(1) firstprivate(secret) default(shared)
    {
      CHECK_EQUAL(OMPT(get_task_info)(0, &flags, &found, &frame, &found_region, NULL), 2);
      CHECK(flags & ompt_task_explicit && flags & ompt_task_final);
      CHECK(found->value == 77 && found_region == region);
      check_exit_frame(frame, __builtin_frame_address(0));
      CHECK(OMPT(get_task_info)(1, &flags, NULL, NULL, NULL, NULL) && flags & ompt_task_implicit);
      CHECK_EQUAL(OMPT(get_task_info)(3, NULL, NULL, NULL, NULL, NULL), 0);
      void *memory;
      size_t bytes;
      OMPT(get_task_memory)(&memory, &bytes, 0);
      CHECK(memmem(memory, bytes, secret, sizeof "secret"));
    }
#pragma omp taskwait
    CHECK(creation.frame.exit_frame.ptr == exit && creation.frame.enter_frame.ptr);
    CHECK((char *)creation.frame.enter_frame.ptr <= body_frame);
  }
  ompt_callback_t callback;
  CHECK(OMPT(get_callback)(ompt_callback_task_create, &callback));
  CHECK(callback == (ompt_callback_t)on_task_create);
  SET(task_create, NULL);
  CHECK(!OMPT(get_callback)(ompt_callback_task_create, &callback));
  CHECK_EQUAL(OMPT(set_callback)((ompt_callbacks_t)999, callback), ompt_set_error);
}

__attribute__((noinline)) static const char *here(void) { return __builtin_return_address(0); }

static void return_addresses(void) {
  CHECK_EQUAL(omp_control_tool(omp_control_tool_flush, 0, NULL), omp_control_tool_nocallback);
  SET(control_tool, on_control_tool);
  SET(task_create, on_task_create);
  const char *code = NULL, *before = here();
  int answer = omp_control_tool(64, 3, &code);
  const char *between = here();
#pragma omp task
  sched_yield();
  const char *after = here(), *task = creation.return_address;
  CHECK(answer == 67 && before < code && code < between && between < task && task < after);
  SET(task_create, NULL);
}

static ompt_get_state_t get_state;
static atomic_int sampled_state;
static _Atomic ompt_wait_id_t sampled_id;

static void sample(int number) {
  ompt_wait_id_t id;
  int state = get_state(&id);
  sampled_id = id;
  sampled_state = state;
}

static void await_state(pthread_t thread, int state) {
  for (sampled_state = -1; sampled_state != state; sched_yield())
    pthread_kill(thread, SIGUSR1);
}

// As a sampling profiler sees them, from a signal handler.
static void states(void) {
  get_state = OMPT(get_state);
  signal(SIGUSR1, sample);
  CHECK_EQUAL(get_state(NULL), ompt_state_work_serial);
  omp_lock_t lock;
  omp_init_lock(&lock);
  omp_set_lock(&lock);
  pthread_t worker;
#pragma omp parallel num_threads(2)
  {
    CHECK_EQUAL(get_state(NULL), ompt_state_work_parallel);
    if (omp_get_thread_num() == 1)
      worker = pthread_self();
#pragma omp barrier
    if (omp_get_thread_num() == 1) {
      omp_set_lock(&lock);
      omp_unset_lock(&lock);
    } else {
      await_state(worker, ompt_state_wait_lock);
      CHECK_EQUAL(sampled_id, (ompt_wait_id_t)&lock);
      omp_unset_lock(&lock);
      await_state(worker, ompt_state_wait_barrier_implicit_parallel);
    }
  }
  await_state(worker, ompt_state_idle);

  const char *name = "";
  int state = ompt_state_undefined;
  while (state != ompt_state_wait_lock)
    CHECK(OMPT(enumerate_states)(state, &state, &name));
  CHECK(strcmp(name, "ompt_state_wait_lock") == 0);
  CHECK(OMPT(enumerate_mutex_impls)(ompt_mutex_impl_none, &state, &name) && *name);
  CHECK(!OMPT(enumerate_mutex_impls)(state, &state, &name));
}

static void places(void) {
  CHECK_EQUAL(OMPT(get_num_procs)(), omp_get_num_procs());
  CHECK_EQUAL(OMPT(get_num_places)(), omp_get_num_places());
  CHECK_EQUAL(OMPT(get_num_devices)(), 0);
  uint64_t ids[2];
#pragma omp parallel num_threads(2)
  {
    int cpu, first;
    CHECK_EQUAL(OMPT(get_place_num)(), omp_get_place_num());
    CHECK_EQUAL(OMPT(get_place_proc_ids)(omp_get_place_num(), 1, &cpu), 1);
    CHECK_EQUAL(OMPT(get_proc_id)(), cpu);
    CHECK_EQUAL(OMPT(get_partition_place_nums)(1, &first), omp_get_partition_num_places());
    ids[omp_get_thread_num()] = OMPT(get_unique_id)();
  }
  CHECK(ids[0] && ids[1] && ids[0] != ids[1] && ids[0] != OMPT(get_unique_id)());
}

static void *stranger(void *argument) {
  CHECK(!OMPT(get_thread_data)() && OMPT(get_state)(NULL) == ompt_state_undefined);
  CHECK(!OMPT(get_task_info)(0, NULL, NULL, NULL, NULL, NULL));
  CHECK(!OMPT(get_parallel_info)(0, NULL, NULL));
  return argument;
}

int main(int count, char **arguments) {
  if (count > 1)
    return printf("answer %d\n", omp_control_tool(omp_control_tool_flush, 0, NULL)) < 0;
  // Programs that contain a tool rely on this to start it.
  CHECK(omp_get_num_threads() == 1 && lookup && OMPT(get_thread_data)());
  CHECK(!lookup("ompt_no_such_thing"));
  ancestry();
  return_addresses();
  states();
  places();
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, stranger, NULL) && !pthread_join(thread, NULL));
  CHECK(omp_pause_resource(omp_pause_stop_tool, omp_get_initial_device()) != 0);
  CHECK_EQUAL(omp_pause_resource_all(omp_pause_stop_tool), 0);
  CHECK_EQUAL(omp_control_tool(omp_control_tool_flush, 0, NULL), omp_control_tool_notool);
  OMPT(finalize_tool)();
  puts("end of main");
}

static int initialize(ompt_function_lookup_t given, int initial_device, ompt_data_t *data) {
  lookup = given;
  return 1;
}

static void finalize(ompt_data_t *data) { puts("finalized"); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize, ompt_data_none};
  CHECK(version >= 202111 && strncmp(runtime, "Tomte ", strlen("Tomte ")) == 0);
  return getenv("DECLINE") ? NULL : &tool;
}

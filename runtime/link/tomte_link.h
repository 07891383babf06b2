// The contract between libomp and libomptarget. The two are released together, so it is
// private and has no versions. test/offloading/program/contract.c checks that nothing else passes.
//
// libomptarget calls what is declared here, and the public omp_* routines. For tools and for gcc's
// programs it also uses the headers included below. libomp calls the hooks at the end, and passes
// the public device routines on to any libomptarget that is loaded, ours or LLVM's.
#pragma once

#include "tomte_checker.h"
#include "tomte_inspector.h"
#include "tomte_link_gcc.h"
#include "tomte_link_tool.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

// Messages. Both libraries write a `location` as ";file;function;line;column;;", and a variable's
// name as ";name;" and anything more. Either may be NULL.

// Printed once for each pair of location and format.
__attribute__((format(printf, 2, 3))) void tomte_link_warn(const char *location, const char *format,
                                                           ...);
// For a construct that can be abandoned. Returns only if the program has an error handler.
__attribute__((format(printf, 2, 3))) void tomte_link_error(const char *location,
                                                            const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void tomte_link_fatal(const char *location,
                                                                      const char *format, ...);
bool tomte_link_has_error_handler(void);

// Settings.

enum offload_policy { OFFLOAD_DEFAULT, OFFLOAD_MANDATORY, OFFLOAD_DISABLED };

struct offload_settings {
  enum offload_policy policy;  // OMP_TARGET_OFFLOAD
  uint32_t info;               // LIBOMPTARGET_INFO
  size_t dynamic_shared_bytes; // LIBOMPTARGET_SHARED_MEMORY_SIZE
  size_t device_stack_bytes;   // LIBOMPTARGET_STACK_SIZE, or 0
  size_t device_heap_bytes;    // LIBOMPTARGET_HEAP_SIZE, or 0
  int host_devices;            // TOMTE_HOST_DEVICES
  bool runs_ahead;             // TOMTE_RUN_AHEAD
  bool gcc_on_host_device;     // TOMTE_GCC_ON_HOST_DEVICE
  bool gcc_keeps_kernels;      // TOMTE_GCC_KEEP_KERNELS
};

const struct offload_settings *tomte_link_settings(void);
// The CPUs that the affinity mask and the cgroup quota leave to the process.
int tomte_link_cpu_count(void);
// The device's nteams-var and teams-thread-limit-var, or 0.
void tomte_link_league_defaults(int device, int *teams, int *team_threads);
// The default-device-var with which a region starts there.
int tomte_link_default_device(int device);

// What omp_get_uid_from_device calls the host, as LLVM's libraries do.
#define HOST_UID "HOST"

// Use this in place of dl_iterate_phdr. A child that was forked during that call would inherit the
// loader's lock and hang, so this one makes fork wait. `visit` must take no lock.
struct dl_phdr_info;
int tomte_link_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument);

// Waiting.

// Polls `done` for as long as the wait policy allows. False means that it is time to block.
bool tomte_link_spin(bool (*done)(void *), void *argument);
// Runs `block`, which sleeps in the kernel or a driver, with this thread's CPU counted as free.
void tomte_link_block(void (*block)(void *), void *argument);

// The host as a device.

// Runs `region` on this thread as the initial thread of `device`, and finishes its tasks.
// Inside, omp_get_device_num gives `device` and default teams shrink to the free CPUs.
// `thread_limit` is that of the target construct, or 0.
void tomte_link_run_region(void (*region)(void *), void *argument, int device, int thread_limit);
// The `argument` of the innermost such region that the calling thread is part of, or NULL.
void *tomte_link_region_argument(void);

// Calls function(first, second, rest[0], ..., rest[count - 1]), for any count.
void tomte_link_call(void (*function)(void), void *first, void *second, size_t count,
                     void *const *rest);

// Jobs for the hidden helpers.

// The poster owns the memory, and may post it again as soon as `run` has been entered. There may
// be only one helper, so a job that waits must be ready to post itself again instead.
struct helper_job {
  struct helper_job *next;
  void (*run)(struct helper_job *);
};

// False if helpers are switched off or none could be started.
bool tomte_link_post_job(struct helper_job *job);
// Whether work is queued that no other helper can come for. A job that waits should then return.
bool tomte_link_helper_is_wanted(void);

// Deferred target tasks.
//
// On an asynchronous device a target task has two moments, submitted and complete. Its body is
// compiled code that calls libomptarget once. That call may `hold` the task and return at once;
// it then owes one `submitted` (optional) and one `completed`, from any thread, in that order,
// with none of its own locks held. The task's argument arrays live until `completed`.
//
// A body "only submits" if its front end has stated that it makes that call and nothing else, and
// its device is asynchronous. libomp runs such a body on the creating thread if it is ready at
// once, and makes it ready as soon as its predecessors on any such device are submitted. Its work
// must come after the tickets of `after`, and may be reported complete only when they are.

struct target_task;

// Names submitted work. Its meaning is libomptarget's; 0 is work that is complete.
typedef uint64_t device_ticket;

// The deferred target task whose body is the caller, if its device may be asynchronous. NULL if
// there is none or if helpers are off: the construct must then finish before it returns.
struct target_task *tomte_link_target_task(void);
// The same, but only for the task of an asynchronous routine below.
struct target_task *tomte_link_copy_task(void);
const void *tomte_link_target_task_body(const struct target_task *task);
size_t tomte_link_target_task_after_count(const struct target_task *task);
device_ticket tomte_link_target_task_after(const struct target_task *task, size_t index);
// A hash of the task's parent, taskgroup and dependences, or 0. If two incomplete tasks have the
// same hash, whatever starts to wait for one of them from now on also waits for the other.
uint64_t tomte_link_target_task_kinship(const struct target_task *task);
void tomte_link_target_task_hold(struct target_task *task);
void tomte_link_target_task_submitted(struct target_task *task, device_ticket work);
void tomte_link_target_task_completed(struct target_task *task);

// The asynchronous device memory routines. Each makes a target task, whose body only submits: it
// calls the plain routine. The depend objects are clang's; with NULL, any count but 0 makes the
// task depend on all memory.
int tomte_link_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                            size_t src_offset, int dst_device, int src_device, int depobj_count,
                            const void *depobj_list);
int tomte_link_memcpy_rect_async(void *dst, const void *src, size_t element_size, int num_dims,
                                 const size_t *volume, const size_t *dst_offsets,
                                 const size_t *src_offsets, const size_t *dst_dimensions,
                                 const size_t *src_dimensions, int dst_device, int src_device,
                                 int depobj_count, const void *depobj_list);
void *tomte_link_memset_async(void *ptr, int value, size_t count, int device, int depobj_count,
                              const void *depobj_list);

// As `taskwait depend` does, for the dependences that clang passes to the interop construct.
void tomte_link_wait_for_dependences(int count, const void *list);

// Before an image goes away: if the caller is an initial thread outside any construct, waits for
// those of its tasks that can still finish.
void tomte_link_drain_tasks(void);

// What libomp asks of libomptarget.

struct offload_hooks {
  int (*device_count)(void);
  // Asked as a target task is created. It seldom starts a driver, so true may be a guess.
  bool (*may_be_asynchronous)(int device);
  // About a body that is compiled code. Once true, it stays so while any task has that body.
  bool (*only_submits)(const void *body, int device);
  // True for one caller, if nothing is known of the body.
  bool (*claim_first_run)(const void *body);
  // Completes whatever the devices have finished, without blocking. Threads that wait for tasks
  // call it while any task is held.
  void (*poll)(void);
  // omp_pause_resource for one device. Returns 0 on success.
  int (*pause)(int device, bool hard);
  // Before the program reads the clock. Waits for blocking constructs that have returned early.
  void (*catch_up)(void);
  // Called by each thread that is about to fork a team, while teams are watched.
  void (*before_team)(void);
};

void tomte_link_set_hooks(const struct offload_hooks *hooks);
// Teams are watched while there have been more calls with true than with false. Needs the hooks.
void tomte_link_watch_teams(bool begins);

#pragma GCC visibility pop

#include "program/lifecycle.h"

#include "base/info.h"
#include "base/loaded_file.h"
#include "device/fault.h"
#include "device/lead.h"
#include "device/memory.h"
#include "device/privacy.h"
#include "device/progress.h"
#include "device/wait.h"
#include "device/warnings.h"
#include "mapping/query.h"
#include "mapping/transaction.h"
#include "program/loader.h"
#include "program/task_bodies.h"
#include "program/under_dlopen.h"

// A hard pause forgets everything on the device but the program's own allocations. If there are
// none, it also lets go of the device.
static int pause_device(int number, bool hard) {
  if (number < 0 || number >= device_count())
    return -1;
  struct device *device = device_at(number);
  if (!atomic_load_explicit(&device->open, memory_order_acquire))
    return 0;
  wait_for_device(device);
  if (hard) {
    loader_unload_device(device);
    query_unmap_all(device);
    queues_close(device);
    block_drop(device->heap);
    block_drop(device->fault);
    device->heap = device->fault = NULL;
    warnings_release(device);
    block_drop(atomic_exchange_explicit(&device->latest_kernel, NULL, memory_order_relaxed));
  }
  memory_trim(device);
  if (hard && !memory_held_by_program(device))
    discovery_close(device);
  return 0;
}

// The child gets the host device's records in a consistent state.
static int locked_devices;

static void before_fork(void) {
  lock(&registry.lock);
  locked_devices = device_count();
  for (int number = 0; number < locked_devices; number++) {
    struct device *device = device_at(number);
    lock(&device->table->lock);
    lock(&device->allocations_lock);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
      pool_lock(device->pools[kind]);
  }
}

static void unlock_after_fork(void) {
  for (int number = 0; number < locked_devices; number++) {
    struct device *device = device_at(number);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
      pool_unlock(device->pools[kind]);
    unlock(&device->allocations_lock);
    unlock(&device->table->lock);
  }
  unlock(&registry.lock);
}

static void after_fork_in_child(void) {
  unlock_after_fork();
  discovery_reset_in_child();
  progress_reset_in_child();
  registry.load_ended = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  for (struct library *library = registry.libraries; library; library = library->next)
    library->loading = 0;
  for (int number = 0; number < device_count(); number++) {
    struct device *device = device_at(number);
    device->table->owner_settled = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    device->table->waiters = 0;
    if (device->lost_in_fork)
      atomic_store_explicit(&device->loaded_version, 0, memory_order_relaxed);
    else
      transactions_abandon_in_child(device->table);
  }
}

static void start(void) {
  static const struct offload_hooks hooks = {discovery_count_devices,
                                             under_dlopen_may_be_asynchronous,
                                             task_bodies_only_submits,
                                             task_bodies_claim_first_run,
                                             progress_poll,
                                             pause_device,
                                             lead_wait_for_all,
                                             under_dlopen_before_team};
  atomic_fetch_or_explicit(&info_mask, tomte_link_settings()->info, memory_order_relaxed);
  pthread_atfork(before_fork, unlock_after_fork, after_fork_in_child);
  tomte_link_set_hooks(&hooks);
}

void lifecycle_register(struct library *library) {
  static pthread_once_t started = PTHREAD_ONCE_INIT;
  pthread_once(&started, start);
  library->is_program = loaded_file_of(library->key).is_program;
  if (library->is_program)
    privacy_begin();
  discovery_expect_library(library);
  registry_add(library);
  if (!library->is_program)
    under_dlopen_note_library();
}

static void run_destructors(struct library *library) {
  for (int number = 0; number < device_count(); number++) {
    struct image *image = atomic_load_explicit(&library->images[number], memory_order_acquire);
    if (image && !device_at(number)->lost_in_fork)
      image_run_destructors(image);
  }
}

void lifecycle_end_late_libraries(void) {
  fault_end_if_stopped();
  lock(&registry.lock);
  for (struct library *library = registry.libraries, *next; library; library = next) {
    library->owners++;
    if (library->is_unregistered_late) {
      unlock(&registry.lock);
      tomte_link_drain_tasks();
      run_destructors(library);
      lock(&registry.lock);
    }
    next = library->unregistered ? registry.libraries : library->next;
    registry_drop(library);
  }
  unlock(&registry.lock);
}

// The program's destructor functions have yet to run, and may offload, so its images stay.
static void end_program(const void *key) {
  privacy_end(); // nothing would wait for a later lead
  if (lead_queue_users)
    progress_abandon();
  lock(&registry.lock);
  struct library *library = registry_find(key);
  unlock(&registry.lock);
  if (library)
    run_destructors(library);
}

void lifecycle_unregister(const void *key) {
  fault_end_if_stopped();
  tomte_link_drain_tasks();
  struct loaded_file file = loaded_file_of(key);
  if (file.is_program) {
    end_program(key);
    return;
  }
  task_bodies_forget();
  struct library *library = registry_remove(key);
  if (library) {
    discovery_forget_library(library);
    loader_unload_library(library);
  }
  for (int number = 0; number < device_count(); number++)
    query_forget_names(device_at(number), file.begin, file.end);
}

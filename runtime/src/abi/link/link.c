// libomptarget's way into this library; tomte_link.h has the contracts.
#include "base/message.h"
#include "os/loaded_objects.h"
#include "settings/device_settings.h"
#include "state/devices.h"
#include "task/helpers.h"
#include "task/target.h"
#include "team/league.h"
#include "team/lifecycle.h"
#include "tomte_link.h"
#include "tool/hook.h"
#include "wait/census.h"
#include "wait/spinner.h"

void tomte_link_warn(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(message_warn_list, location, format);
}

void tomte_link_error(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(message_error_list, location, format);
}

bool tomte_link_has_error_handler(void) { return message_has_handler(); }

void tomte_link_fatal(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(message_fatal_list, location, format);
}

const struct offload_settings *tomte_link_settings(void) {
  settings_load();
  return &settings.offload;
}

int tomte_link_cpu_count(void) {
  settings_load();
  return settings.cpu_count;
}

void tomte_link_league_defaults(int device, int *teams, int *team_threads) {
  settings_load();
  *teams = device_league_size(device);
  *team_threads = device_teams_thread_limit(device);
}

int tomte_link_default_device(int device) {
  settings_load();
  return device_settings(device)->initial_icvs.default_device;
}

int tomte_link_iterate_phdr(int (*visit)(loaded_object *, size_t, void *), void *argument) {
  return loaded_objects_iterate(visit, argument);
}

void tomte_link_watch_teams(bool begins) {
  atomic_fetch_add_explicit(&devices_team_watchers, begins ? 1 : -1, memory_order_release);
}

bool tomte_link_spin(bool (*done)(void *), void *argument) {
  for (struct spinner spinner = {0}; !done(argument);)
    if (!spinner_again(&spinner))
      return false;
  return true;
}

void tomte_link_block(void (*block)(void *), void *argument) {
  thread_current();
  helpers_block(block, argument);
}

void tomte_link_run_region(void (*region)(void *), void *argument, int device, int thread_limit) {
  struct thread *thread = thread_current();
  bool entered = census_enter_sight();
  league_run_target(thread, device, thread_limit, region, argument);
  census_leave_sight(entered);
}

void *tomte_link_region_argument(void) {
  return thread_current()->member->team->contention_group->region_argument;
}

void tomte_link_call(void (*function)(void), void *first, void *second, size_t count,
                     void *const *rest) {
  call_body_with_words(function, first, second, count, rest);
}

bool tomte_link_post_job(struct helper_job *job) {
  thread_current();
  return helpers_post(job);
}

bool tomte_link_helper_is_wanted(void) { return helpers_are_short(); }

// A target task is a task; libomptarget only has another name for it.
struct target_task *tomte_link_target_task(void) {
  struct task *task = thread_current()->task;
  return task->flags & TASK_ASYNCHRONOUS ? (struct target_task *)task : NULL;
}

struct target_task *tomte_link_copy_task(void) {
  return thread_current()->task->flags & TASK_ONLY_SUBMITS ? tomte_link_target_task() : NULL;
}

const void *tomte_link_target_task_body(const struct target_task *task) {
  return ((const struct task *)task)->entry.address;
}

size_t tomte_link_target_task_after_count(const struct target_task *task) {
  const struct task *record = (const struct task *)task;
  return record->flags & TASK_ASYNCHRONOUS
             ? atomic_load_explicit(&record->device_work->after_count, memory_order_relaxed)
             : 0;
}

device_ticket tomte_link_target_task_after(const struct target_task *task, size_t index) {
  return ((const struct task *)task)->device_work->after[index];
}

uint64_t tomte_link_target_task_kinship(const struct target_task *task) {
  const struct task *record = (const struct task *)task;
  return record->flags & TASK_ASYNCHRONOUS ? record->device_work->kinship : 0;
}

void tomte_link_target_task_hold(struct target_task *task) { target_hold((struct task *)task); }

void tomte_link_target_task_submitted(struct target_task *task, device_ticket work) {
  target_submitted((struct task *)task, work);
}

void tomte_link_target_task_completed(struct target_task *task) {
  target_completed((struct task *)task);
}

void tomte_link_drain_tasks(void) {
  if (thread_self)
    target_drain(thread_self);
}

void tomte_link_set_hooks(const struct offload_hooks *hooks) { devices_set_hooks(hooks); }

#include "program/discovery.h"

#include "device/pool.h"
#include "device/queue.h"
#include "mapping/table.h"
#include "program/registry.h"
#include "tomte_checker.h"
#include "tool/devices.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PLUGINS = 8 };

struct survey {
  bool counted;
  int count;
  uint64_t listed; // a bit for each of the plugin's devices
  char reason[512];
};

static pthread_mutex_t discovery_lock = LOCK_INITIALIZER;
static struct survey surveys[MAX_PLUGINS];
static _Atomic uint64_t discovered_version;

static void add_device(const struct plugin *plugin, int index,
                       const struct device_properties *properties) {
  assert(plugin->is_asynchronous || !plugin->has_separate_memory);
  struct device *device = host_allocate_aligned(CACHE_LINE, sizeof *device);
  *device = (struct device){.plugin = plugin,
                            .number = device_count(),
                            .index = index,
                            .properties = *properties,
                            .table = table_create(),
                            .open_lock = LOCK_INITIALIZER,
                            .allocations_lock = LOCK_INITIALIZER};
  if (!properties->uid[0])
    (void)snprintf(device->properties.uid, sizeof properties->uid, "%s-%d", plugin->name, index);
  TELL_CHECKER(adopt, &device->plugin, registry_requires(REQUIRES_SHARED_MEMORY));
  for (int kind = 0; kind < MEMORY_KINDS; kind++)
    device->pools[kind] = pool_create(device, kind);
  if (plugin->is_asynchronous)
    queues_create(device);
  device_publish(device);
}

static bool is_wanted(const struct plugin *plugin) {
  lock(&registry.lock);
  const struct library *library = registry.libraries;
  while (library && !library_has_image_for(library, plugin))
    library = library->next;
  unlock(&registry.lock);
  return library != NULL;
}

static failure check_some_image_fits(const struct plugin *plugin, int index) {
  failure refusal = "its images have been unloaded";
  const struct device_code *code;
  lock(&registry.lock);
  for (struct library *library = registry.libraries; library && refusal; library = library->next)
    if (library_has_image_for(library, plugin))
      refusal = library_choose_image(library, plugin, index, &code);
  unlock(&registry.lock);
  return refusal;
}

static void consider_device(const struct plugin *plugin, struct survey *survey, int index) {
  struct device_properties properties = {0};
  failure failed = plugin->describe(index, &properties);
  if (!failed && (failed = check_some_image_fits(plugin, index)))
    failed = fail("the %s (%s) cannot run this program: %s", properties.name,
                  properties.architecture, failed);
  if (failed) {
    (void)snprintf(survey->reason, sizeof survey->reason, "%s", failed);
  } else if (device_count() < MAX_DEVICES) {
    survey->listed |= (uint64_t)1 << index;
    add_device(plugin, index, &properties);
  }
}

static void survey_plugin(const struct plugin *plugin, struct survey *survey) {
  if (!is_wanted(plugin))
    return;
  if (!survey->counted) {
    failure failed = plugin->count_devices(&survey->count);
    survey->counted = true;
    survey->count = failed ? 0 : (int)smaller(survey->count, MAX_DEVICES);
    if (!survey->count)
      (void)snprintf(survey->reason, sizeof survey->reason, "there is no %s device%s%s",
                     plugin->name, failed ? ": " : "", failed ? failed : "");
  }
  for (int index = 0; index < survey->count; index++)
    if (!(survey->listed >> index & 1))
      consider_device(plugin, survey, index);
}

static bool is_up_to_date(void) {
  return atomic_load_explicit(&discovered_version, memory_order_acquire) == registry_version();
}

int discovery_count_devices(void) {
  if (!is_up_to_date()) {
    bool disabled = tomte_link_settings()->policy == OFFLOAD_DISABLED;
    lock(&discovery_lock);
    uint64_t version = registry_version();
    for (size_t index = 0; plugins[index] && !disabled; index++)
      survey_plugin(plugins[index], &surveys[index]);
    atomic_store_explicit(&discovered_version, version, memory_order_release);
    unlock(&discovery_lock);
  }
  return device_count();
}

bool discovery_may_be_asynchronous(int number) {
  bool is_known = is_up_to_date();
  if (number < device_count())
    return device_at(number)->plugin->is_asynchronous;
  for (const struct plugin *const *plugin = plugins; *plugin && !is_known; plugin++)
    if ((*plugin)->is_asynchronous && is_wanted(*plugin))
      return true;
  return false;
}

failure discovery_explain(bool *mismatch) {
  failure reasons = NULL;
  *mismatch = false;
  lock(&discovery_lock);
  for (const struct survey *survey = surveys; survey < surveys + MAX_PLUGINS; survey++)
    if (*survey->reason && !survey->listed) {
      reasons = fail("%s%s%s", reasons ? reasons : "", reasons ? "; " : "", survey->reason);
      *mismatch |= survey->count > 0;
    }
  unlock(&discovery_lock);
  lock(&registry.lock);
  const struct library *library = registry.libraries;
  while (library && !library->unusable_code)
    library = library->next;
  const char *unusable = library ? library->unusable_code : NULL;
  unlock(&registry.lock);
  *mismatch |= unusable != NULL;
  return unusable ? fail("%s%s%s", reasons ? reasons : "", reasons ? "; " : "", unusable) : reasons;
}

static struct device_options choose_options(void) {
  const struct offload_settings *settings = tomte_link_settings();
  return (struct device_options){settings->device_stack_bytes, settings->device_heap_bytes,
                                 OBSERVED || tomte_link_checker};
}

void discovery_expect_library(const struct library *library) {
  if (tomte_link_settings()->policy == OFFLOAD_DISABLED)
    return;
  for (const struct plugin *const *plugin = plugins; *plugin; plugin++) {
    if (!library_has_image_for(library, *plugin))
      continue;
    if ((*plugin)->expect_use)
      (*plugin)->expect_use();
    const struct device_code *code;
    if ((*plugin)->preload_image && !library->is_program &&
        !library_choose_image(library, *plugin, 0, &code)) {
      struct device_options options = choose_options();
      (*plugin)->preload_image(code->bytes, code->size, &options);
    }
  }
}

void discovery_forget_library(const struct library *library) {
  for (const struct plugin *const *plugin = plugins; *plugin; plugin++)
    for (size_t index = 0; (*plugin)->forget_image && index < library->codes.count; index++)
      (*plugin)->forget_image(library->codes.items[index].bytes);
}

failure discovery_open_slowly(struct device *device) {
  if (device->lost_in_fork)
    return fail(
        "the driver of device %d (%s) was started before fork, and does not work in the child",
        device->number, device->properties.name);
  struct device_options options = choose_options();
  int default_teams = 0, default_team_threads = 0;
  tomte_link_league_defaults(device->number, &default_teams, &default_team_threads);
  bool observed = OBSERVED;
  failure failed = NULL;
  lock(&device->open_lock);
  if (!atomic_load_explicit(&device->open, memory_order_relaxed)) {
    failed = device->plugin->open(device->index, &options, &device->handle);
    device->default_teams = default_teams;
    device->default_team_threads = default_team_threads;
    if (observed && !failed)
      tool_device_initialize(device);
    atomic_store_explicit(&device->open, !failed, memory_order_release);
  }
  unlock(&device->open_lock);
  return failed ? fail("cannot open device %d (%s): %s", device->number, device->properties.name,
                       failed)
                : NULL;
}

void discovery_close(struct device *device) {
  if (atomic_load_explicit(&device->registered_count, memory_order_relaxed))
    return;
  OBSERVE(tool_device_finalize(device));
  lock(&device->open_lock);
  atomic_store_explicit(&device->open, false, memory_order_relaxed);
  device->plugin->close(device->handle);
  device->handle = NULL;
  unlock(&device->open_lock);
}

void discovery_reset_in_child(void) {
  lock_init(&discovery_lock);
  for (int number = 0; number < device_count(); number++) {
    struct device *device = device_at(number);
    lock_init(&device->open_lock);
    device->lost_in_fork = device->plugin->is_lost_at_fork;
    if (device->lost_in_fork)
      atomic_store_explicit(&device->open, false, memory_order_relaxed);
  }
}

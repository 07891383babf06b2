// A device's settings are read at its first use, and pushed onto a list that never shrinks.
#include "settings/device_settings.h"

#include "base/heap.h"
#include "settings/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
  struct entry *next;
  int device;
  struct settings settings;
};

static struct entry *_Atomic entries;

static void read_variable(const struct variable *variable, int device, struct settings *into) {
  char names[3][64];
  snprintf(names[0], sizeof names[0], "%s_DEV_%d", variable->name, device);
  snprintf(names[1], sizeof names[1], "%s_DEV", variable->name);
  snprintf(names[2], sizeof names[2], "%s_ALL", variable->name);
  for (int i = 0; i < 3; i++) {
    const char *value = getenv(names[i]);
    if (value && variable_read(variable, names[i], value, strlen(value), into))
      return;
  }
}

static struct entry *create_entry(int device) {
  struct entry *entry = HEAP_NEW(struct entry);
  entry->device = device;
  entry->settings.initial_icvs = settings.initial_icvs;
  for (int index = 0; index < VARIABLE_COUNT; index++)
    if (variables[index].per_device)
      read_variable(&variables[index], device, &entry->settings);
  // Nested teams would otherwise follow the host's list of sizes.
  if (entry->settings.team_size_count)
    entry->settings.initial_icvs.list_position = MAX_ACTIVE_LEVELS;
  return entry;
}

struct settings *device_settings(int device) {
  if (device < 0)
    return &settings;
  struct entry *first = atomic_load_explicit(&entries, memory_order_acquire), *created = NULL;
  do {
    for (struct entry *entry = first; entry; entry = entry->next)
      if (entry->device == device) {
        free(created);
        return &entry->settings;
      }
    created = created ? created : create_entry(device);
    created->next = first;
  } while (!atomic_compare_exchange_strong_explicit(&entries, &first, created, memory_order_acq_rel,
                                                    memory_order_acquire));
  return &created->settings;
}

static int own_or_hosts(const _Atomic int *own, const _Atomic int *hosts) {
  int value = atomic_load_explicit(own, memory_order_relaxed);
  return value ? value : atomic_load_explicit(hosts, memory_order_relaxed);
}

int device_league_size(int device) {
  return own_or_hosts(&device_settings(device)->league_size, &settings.league_size);
}

int device_teams_thread_limit(int device) {
  return own_or_hosts(&device_settings(device)->teams_thread_limit, &settings.teams_thread_limit);
}

#include "mapping/query.h"

#include "base/info.h"
#include "device/memory.h"
#include "device/wait.h"
#include "mapping/table.h"

#include <stdio.h>
#include <string.h>

// Returns with the lock held.
static struct mapping *lock_and_find(struct device *device, const void *host, size_t size) {
  struct table *table = device->table;
  lock(&table->lock);
  for (;;) {
    struct mapping *mapping = table_overlap(table, host, size);
    if (!mapping || !mapping->owner)
      return mapping;
    table_wait_for_owners(table);
  }
}

void *query_device_address(struct device *device, const void *host) {
  struct mapping *mapping = lock_and_find(device, host, 1);
  void *address = mapping && mapping_present(mapping) ? mapping_translate(mapping, host) : NULL;
  unlock(&device->table->lock);
  return address;
}

static bool add_uncounted(struct device *device, const void *host, void *address, size_t size,
                          const char *name, enum mapping_kind kind) {
  struct mapping *mapping;
  while ((mapping = lock_and_find(device, host, size)) && !mapping_present(mapping)) {
    device_ticket arrival = mapping->arrival;
    unlock(&device->table->lock);
    wait_for_ticket(arrival);
  }
  if (!mapping) {
    mapping = table_add(device->table, (uintptr_t)host, (uintptr_t)host + size, name);
    mapping->device = address;
    mapping->kind = kind;
    mapping->state = MAPPING_PRESENT;
  }
  bool added = mapping->kind == kind && mapping->range.begin == (uintptr_t)host &&
               mapping->device == address;
  unlock(&device->table->lock);
  return added;
}

bool query_declare(struct device *device, const void *host, void *address, size_t size,
                   const char *name) {
  return !size || add_uncounted(device, host, address, size, name, MAPPING_DECLARED);
}

bool query_associate(struct device *device, const void *host, void *address, size_t size) {
  return add_uncounted(device, host, address, larger(size, 1), ";an association;",
                       MAPPING_ASSOCIATED);
}

bool query_disassociate(struct device *device, const void *host) {
  struct mapping *mapping = lock_and_find(device, host, 1);
  bool found =
      mapping && mapping->kind == MAPPING_ASSOCIATED && mapping->range.begin == (uintptr_t)host;
  if (found)
    table_remove(device->table, mapping);
  unlock(&device->table->lock);
  return found;
}

void query_undeclare(struct device *device, const void *host, const void *address) {
  struct mapping *mapping = lock_and_find(device, host, 1);
  if (mapping && mapping->kind == MAPPING_DECLARED && mapping->device == address)
    table_remove(device->table, mapping);
  unlock(&device->table->lock);
}

void query_forget_names(struct device *device, uintptr_t begin, uintptr_t end) {
  lock(&device->table->lock);
  FOR_EACH_MAPPING(mapping, device->table) {
    if ((uintptr_t)mapping->name >= begin && (uintptr_t)mapping->name < end)
      mapping->name = NULL;
  }
  unlock(&device->table->lock);
}

void query_unmap_all(struct device *device) {
  struct table *table = device->table;
  lock(&table->lock);
  for (struct mapping *mapping; (mapping = table_overlap(table, NULL, SIZE_MAX));)
    table_remove(table, mapping);
  unlock(&table->lock);
}

// Its device address is written outside the lock while it has an owner.
static bool is_settled(const struct mapping *mapping) {
  return mapping_present(mapping) && !mapping->owner;
}

void query_print_table(struct device *device) {
  lock(&device->table->lock);
  info_print(device->number, "mapping table:");
  FOR_EACH_MAPPING(mapping, device->table) {
    if (!is_settled(mapping))
      continue;
    char count[24] = "infinite";
    if (mapping_is_counted(mapping))
      (void)snprintf(count, sizeof count, "%lu", mapping->count + mapping->hold_count);
    info_print(device->number, "  %s: host %p, device %p, %zu bytes, count %s",
               label_variable(mapping->name).text, (void *)mapping->range.begin,
               (void *)mapping->device, mapping_size(mapping), count);
  }
  unlock(&device->table->lock);
}

enum { LARGEST_SHOWN = 3 };

struct usage {
  size_t mappings, bytes;
  const struct mapping *largest[LARGEST_SHOWN];
};

static void add_usage(struct usage *usage, const struct mapping *mapping) {
  usage->mappings++;
  usage->bytes += mapping_size(mapping);
  for (int rank = 0; rank < LARGEST_SHOWN && mapping; rank++) {
    const struct mapping *other = usage->largest[rank];
    if (!other || mapping_size(other) < mapping_size(mapping)) {
      usage->largest[rank] = mapping;
      mapping = other;
    }
  }
}

failure query_out_of_memory(struct device *device, size_t size, const char *purpose) {
  struct usage usage = {0};
  char largest[LARGEST_SHOWN * (sizeof(struct label) + 64)] = "";
  lock(&device->table->lock);
  FOR_EACH_MAPPING(mapping, device->table) {
    if (is_settled(mapping) && mapping->kind != MAPPING_ALIAS)
      add_usage(&usage, mapping);
  }
  for (int rank = 0; rank < LARGEST_SHOWN && usage.largest[rank]; rank++) {
    size_t used = strlen(largest);
    (void)snprintf(largest + used, sizeof largest - used, "%s%s (%zu bytes)",
                   rank ? ", " : "; the largest: ", label_variable(usage.largest[rank]->name).text,
                   mapping_size(usage.largest[rank]));
  }
  unlock(&device->table->lock);
  return fail("device %d is out of memory: %zu bytes are needed for %s. Of its %zu bytes, "
              "omp_target_alloc holds %zu and %zu mappings hold %zu%s",
              device->number, size, purpose, device->properties.memory_bytes,
              memory_held_by_program(device), usage.mappings, usage.bytes, largest);
}

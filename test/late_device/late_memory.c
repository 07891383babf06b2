#include "late.h"

#include "base/basics.h"
#include "base/range_tree.h"
#include "host/host.h"

#include <stdlib.h>
#include <string.h>

enum { POISON = 0xa5, MOST_POISONED = 4 * MIB };

static pthread_mutex_t memory_lock = LOCK_INITIALIZER;
static struct range_tree allocations[MEMORY_SHARED + 1];
static size_t device_bytes;

size_t late_memory_size(void) { return late_setting("LATE_MEMORY", 4L << 30); }

plugin_error late_allocate(struct plugin_device *device, enum memory_kind kind, size_t size,
                           void **address) {
  size_t counted = kind == MEMORY_DEVICE ? size : 0;
  *address = NULL;
  plugin_error error = late_sabotage();
  if (error)
    return error;
  lock(&memory_lock);
  if (counted <= late_memory_size() - device_bytes)
    host_plugin.allocate(device, kind, size, address);
  if (*address) {
    struct range range = {.begin = (uintptr_t)*address, .end = (uintptr_t)*address + size};
    range_tree_insert(&allocations[kind], host_duplicate(&range, sizeof range));
    device_bytes += counted;
    memset(*address, POISON, smaller(size, MOST_POISONED));
  }
  unlock(&memory_lock);
  return NULL;
}

void late_release(struct plugin_device *device, enum memory_kind kind, void *address) {
  lock(&memory_lock);
  struct range *range = range_tree_neighbours(&allocations[kind], (uintptr_t)address).below;
  late_require(range && range->begin == (uintptr_t)address, "release what was allocated");
  range_tree_remove(&allocations[kind], range);
  device_bytes -= kind == MEMORY_DEVICE ? range->end - range->begin : 0;
  unlock(&memory_lock);
  free(range);
  host_plugin.release(device, kind, address);
}

static bool is_of_kind(enum memory_kind kind, const void *address, size_t size) {
  struct range *range = range_tree_neighbours(&allocations[kind], (uintptr_t)address).below;
  return range && (uintptr_t)address + size <= range->end;
}

bool late_is_pinned(struct plugin_device *device, const void *address, size_t size) {
  (void)device;
  lock(&memory_lock);
  bool pinned =
      is_of_kind(MEMORY_PINNED, address, size) || is_of_kind(MEMORY_SHARED, address, size);
  unlock(&memory_lock);
  return pinned;
}

bool late_is_device_memory(struct plugin_device *device, const void *address) {
  (void)device;
  lock(&memory_lock);
  bool found = is_of_kind(MEMORY_DEVICE, address, 1);
  unlock(&memory_lock);
  return found;
}

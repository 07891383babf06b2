#include "device/registration.h"

#include <stdlib.h>

// The bytes that one call to the driver has registered, for all the devices of its plugin.
struct stretch {
  struct range range;
  struct device *device;
  size_t users;
};

struct registration {
  LIST_FIELDS(struct stretch *);
};

static pthread_mutex_t registered_lock = LOCK_INITIALIZER;
static struct range_tree registered;

static failure register_stretch(struct device *device, uintptr_t begin, uintptr_t end,
                                struct stretch **stretch) {
  TRY(device->plugin->pin(device->handle, (void *)begin, end - begin));
  *stretch = host_allocate(sizeof **stretch);
  **stretch = (struct stretch){{.begin = begin, .end = end}, device, 0};
  atomic_fetch_add_explicit(&device->registered_count, 1, memory_order_relaxed);
  range_tree_insert(&registered, &(*stretch)->range);
  return NULL;
}

// Shares the stretches that are registered already, and registers the gaps between them.
static failure cover(struct device *device, uintptr_t begin, uintptr_t end,
                     struct registration *registration) {
  while (begin < end) {
    struct range *next = range_tree_overlap(&registered, begin, end);
    struct stretch *stretch;
    if (next && next->begin <= begin)
      stretch = CONTAINER_OF(next, struct stretch, range);
    else
      TRY(register_stretch(device, begin, next ? next->begin : end, &stretch));
    stretch->users++;
    *APPEND(registration) = stretch;
    begin = stretch->range.end;
  }
  return NULL;
}

// Bytes that another request holds do not count, since it may release them at any time.
static bool is_pinned_by_program(struct device *device, const void *address, size_t size) {
  return !range_tree_overlap(&registered, (uintptr_t)address, (uintptr_t)address + size) &&
         device->plugin->is_pinned(device->handle, address, size);
}

failure registration_take(struct device *device, const void *address, size_t size,
                          struct registration **registration) {
  *registration = NULL;
  if (device->properties.reads_host_memory || !size)
    return NULL;
  struct registration taken = {0};
  failure failed = NULL;
  lock(&registered_lock);
  if (!is_pinned_by_program(device, address, size))
    failed = device->properties.reads_registered_memory
                 ? cover(device, (uintptr_t)address, (uintptr_t)address + size, &taken)
                 : fail("device %d (%s) cannot use registered host memory in place", device->number,
                        device->properties.name);
  unlock(&registered_lock);
  struct registration *result = taken.count ? host_duplicate(&taken, sizeof taken) : NULL;
  if (failed)
    registration_release(result);
  else
    *registration = result;
  return failed;
}

void registration_release(struct registration *registration) {
  if (!registration)
    return;
  lock(&registered_lock);
  for (size_t index = 0; index < registration->count; index++) {
    struct stretch *stretch = registration->items[index];
    if (--stretch->users)
      continue;
    range_tree_remove(&registered, &stretch->range);
    stretch->device->plugin->unpin(stretch->device->handle, (void *)stretch->range.begin);
    atomic_fetch_sub_explicit(&stretch->device->registered_count, 1, memory_order_relaxed);
    free(stretch);
  }
  unlock(&registered_lock);
  free((void *)registration->items);
  free(registration);
}

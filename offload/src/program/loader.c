#include "program/loader.h"

#include "device/memory.h"
#include "device/privacy.h"

// Constructors on the host device run on the loading thread, and may call back in.
static _Thread_local bool is_loading;

static void sleep_until_load_ends(void *unused) {
  (void)unused;
  pthread_cond_wait(&registry.load_ended, &registry.lock);
}

// The caller owns the library and holds the registry's lock, which is let go meanwhile.
static failure load_chosen(struct device *device, struct library *library,
                           const struct device_code *chosen) {
  uint64_t bit = (uint64_t)1 << device->number;
  size_t size = chosen->size;
  char *bytes = host_duplicate(chosen->bytes, size);
  library->loading |= bit;
  unlock(&registry.lock);

  struct image *image;
  is_loading = true;
  failure failed = image_load(device, library, bytes, size, &image);
  is_loading = false;

  lock(&registry.lock);
  if (image && library->unregistered) {
    unlock(&registry.lock);
    image_unload(image);
    image = NULL;
    lock(&registry.lock);
  }
  atomic_store_explicit(&library->images[device->number], image, memory_order_release);
  library->loading &= ~bit;
  pthread_cond_broadcast(&registry.load_ended);
  return failed;
}

static struct image *image_of(struct library *library, const struct device *device) {
  return atomic_load_explicit(&library->images[device->number], memory_order_acquire);
}

// Likewise. A library with no image for the device is left alone.
static failure load(struct device *device, struct library *library) {
  while (library->loading >> device->number & 1)
    tomte_link_block(sleep_until_load_ends, NULL);
  const struct device_code *chosen;
  if (library->unregistered || image_of(library, device) ||
      library_choose_image(library, device->plugin, device->index, &chosen))
    return NULL;
  return load_chosen(device, library, chosen);
}

// Launches need these, and each takes about a millisecond the first time.
static void warm_up(struct device *device) {
  struct block *block = NULL;
  if (!memory_take(device, MEMORY_PINNED, 1, 1, &block))
    block_drop(block);
  (void)privacy_holds(device);
}

static failure prepare(struct device *device, bool loads_all) {
  failure failed = discovery_open(device);
  if (failed || is_loading)
    return failed;
  lock(&registry.lock);
  uint64_t version = registry_version();
  if (registry_requires(REQUIRES_SHARED_MEMORY) && !device->properties.reads_host_memory)
    atomic_store_explicit(&device->lacks_shared_memory, true, memory_order_relaxed);
  bool has_program = false;
  for (struct library *library = registry.libraries, *next; library && !failed; library = next) {
    library->owners++;
    if (library->variables.count || loads_all)
      failed = load(device, library);
    else if (library->is_program && library->regions.count)
      (void)load(device, library); // a launch will meet any failure again
    has_program |= library->is_program;
    next = library->unregistered ? registry.libraries : library->next;
    registry_drop(library);
  }
  if (!failed)
    atomic_store_explicit(&device->loaded_version, version, memory_order_release);
  unlock(&registry.lock);
  if (!failed && has_program && device->plugin->is_asynchronous)
    warm_up(device);
  return failed;
}

failure loader_prepare_slowly(struct device *device) { return prepare(device, false); }
failure loader_load_all(struct device *device) { return prepare(device, true); }

static failure load_for_launch(struct device *device, struct library *library) {
  lock(&registry.lock);
  failure failed = load(device, library);
  const struct device_code *chosen;
  if (!failed && !image_of(library, device))
    failed = fail("device %d (%s, %s) cannot run this target region: %s", device->number,
                  device->properties.name, device->properties.architecture,
                  library_choose_image(library, device->plugin, device->index, &chosen));
  unlock(&registry.lock);
  return failed;
}

failure loader_find_kernel(struct device *device, const struct region *region,
                           struct kernel **kernel) {
  if (!region)
    return fail("this target region is in no registered image; its library was linked without "
                "offloading, or is being unloaded");
  failure failed =
      image_of(region->library, device) ? NULL : load_for_launch(device, region->library);
  return failed ? failed : image_find_kernel(image_of(region->library, device), region, kernel);
}

static struct image *take_image(struct library *library, const struct device *device) {
  return atomic_exchange_explicit(&library->images[device->number], NULL, memory_order_acquire);
}

void loader_unload_device(struct device *device) {
  lock(&registry.lock);
  for (struct library *library = registry.libraries, *next; library; library = next) {
    struct image *image = take_image(library, device);
    next = library->next;
    if (!image)
      continue;
    library->owners++;
    unlock(&registry.lock);
    image_unload(image);
    lock(&registry.lock);
    registry_drop(library);
    next = registry.libraries;
  }
  atomic_store_explicit(&device->loaded_version, 0, memory_order_relaxed);
  unlock(&registry.lock);
}

void loader_unload_library(struct library *library) {
  for (int number = 0; number < device_count(); number++) {
    struct image *image = take_image(library, device_at(number));
    if (image && !device_at(number)->lost_in_fork)
      image_unload(image);
  }
  lock(&registry.lock);
  registry_drop(library);
  unlock(&registry.lock);
}

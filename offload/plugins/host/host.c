#include "host/host.h"

#include "base/basics.h"
#include "host/image.h"
#include "host/region.h"
#include "tomte_link.h"

#include <elf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#define HOST_ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#define HOST_ARCHITECTURE "aarch64"
#endif

enum { ALIGNMENT = 256, SHARED_BYTES_PER_TEAM = 16 << 20 };

static plugin_error count_devices(int *count) {
  *count = tomte_link_settings()->host_devices;
  return *count ? NULL : "TOMTE_HOST_DEVICES is 0";
}

static plugin_error describe(int index, struct device_properties *properties) {
  (void)index;
  *properties = (struct device_properties){.name = "host processor",
                                           .architecture = HOST_ARCHITECTURE,
                                           .memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) *
                                                           (size_t)sysconf(_SC_PAGESIZE),
                                           .shared_bytes_per_team = SHARED_BYTES_PER_TEAM,
                                           .multiprocessors = tomte_link_cpu_count(),
                                           .warp_size = 1,
                                           .max_threads = INT_MAX,
                                           .max_teams = INT_MAX,
                                           .reads_host_memory = true};
  return NULL;
}

static plugin_error accepts(int index, const void *image, size_t size) {
  (void)index, (void)image, (void)size;
  return NULL;
}

// A device's record is its options.
static plugin_error open_device(int index, const struct device_options *options,
                                struct plugin_device **device) {
  (void)index;
  *device = host_duplicate(options, sizeof *options);
  return NULL;
}

static void close_device(struct plugin_device *device) { free(device); }

static plugin_error load_image(struct plugin_device *device, const void *image, size_t size,
                               struct plugin_image **loaded) {
  return host_load_image((struct device_options *)device, image, size, loaded);
}

static plugin_error find_kernel(struct plugin_device *device, struct plugin_image *image,
                                const char *name, struct plugin_kernel **kernel,
                                struct kernel_properties *properties) {
  *kernel = host_find_symbol(device, image, name);
  *properties = (struct kernel_properties){.max_threads = INT_MAX};
  return NULL;
}

static plugin_error allocate(struct plugin_device *device, enum memory_kind kind, size_t size,
                             void **address) {
  (void)device, (void)kind;
  if (posix_memalign(address, ALIGNMENT, size) != 0)
    *address = NULL;
  return NULL;
}

static void release(struct plugin_device *device, enum memory_kind kind, void *address) {
  (void)device, (void)kind;
  free(address);
}

static plugin_error fill(struct plugin_queue *queue, void *address, uint8_t value, size_t size) {
  (void)queue;
  memset(address, value, size);
  return NULL;
}

static plugin_error launch(struct plugin_queue *queue, const struct plugin_launch *request) {
  (void)queue;
  host_region_run(request);
  return NULL;
}

const struct plugin host_plugin = {
    .name = "host",
    .elf_machine = HOST_MACHINE,
    .runs_host_code = true,
    .vendor_name = "unknown",
    .preload_image = host_preload_image,
    .forget_image = host_forget_image,
    .count_devices = count_devices,
    .describe = describe,
    .accepts = accepts,
    .open = open_device,
    .close = close_device,
    .load_image = load_image,
    .unload_image = host_unload_image,
    .find_global = host_find_symbol,
    .find_kernel = find_kernel,
    .allocate = allocate,
    .release = release,
    .fill = fill,
    .launch = launch,
};

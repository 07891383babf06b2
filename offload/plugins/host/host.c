#include "host/host.h"

#include "host/region.h"
#include "tomte_link.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#define HOST_ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#define HOST_ARCHITECTURE "aarch64"
#endif

enum { ALIGNMENT = 256, SHARED_BYTES_PER_TEAM = 16 << 20 };

struct host_image {
  void *library;
  struct link_map *map;
  // The loader knows the image by this descriptor's path, so it must not be reused meanwhile.
  int file;
  char path[40];
};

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

static plugin_error open_device(int index, const struct device_options *options,
                                struct plugin_device **device) {
  (void)index, (void)options;
  *device = NULL;
  return NULL;
}

static void close_device(struct plugin_device *device) { (void)device; }

static plugin_error write_file(int file, const char *bytes, size_t size) {
  for (ssize_t written; size; bytes += written, size -= written)
    if ((written = write(file, bytes, size)) < 0)
      return plugin_fail("writing the image: %s", strerror(errno));
  return NULL;
}

// A debugger opens the file by this name too. Under /proc/self it would get a pipe of its own, and
// hang. In a container, the number that /proc knows need not be getpid's.
static plugin_error open_library(struct host_image *loaded) {
  char process[12] = "";
  if (readlink("/proc/self", process, sizeof process - 1) < 0)
    return plugin_fail("reading /proc/self: %s", strerror(errno));
  (void)snprintf(loaded->path, sizeof loaded->path, "/proc/%s/fd/%d", process, loaded->file);
  loaded->library = dlopen(loaded->path, RTLD_NOW | RTLD_LOCAL);
  if (!loaded->library || dlinfo(loaded->library, RTLD_DI_LINKMAP, &loaded->map) != 0)
    return plugin_fail("dlopen: %s", dlerror());
  return NULL;
}

// Each load is a file of its own, which gives each device its own variables.
static plugin_error load_image(struct plugin_device *device, const void *image, size_t size,
                               struct plugin_image **result) {
  (void)device;
  struct host_image *loaded = calloc(1, sizeof *loaded);
  if (!loaded || (loaded->file = memfd_create("tomte-image", MFD_CLOEXEC)) < 0) {
    free(loaded);
    return plugin_fail("memfd_create: %s", strerror(errno));
  }
  plugin_error error = write_file(loaded->file, image, size);
  if (error || (error = open_library(loaded))) {
    close(loaded->file);
    free(loaded);
    return error;
  }
  *result = (struct plugin_image *)loaded;
  return NULL;
}

static void unload_image(struct plugin_device *device, struct plugin_image *image) {
  (void)device;
  struct host_image *loaded = (struct host_image *)image;
  dlclose(loaded->library);
  // Inside another dlclose the loader puts this one off, and some libraries it never unloads.
  void *survivor = dlopen(loaded->path, RTLD_NOW | RTLD_NOLOAD);
  if (survivor)
    dlclose(survivor);
  else
    close(loaded->file);
  free(loaded);
}

// dlsym also searches the libraries that the image needs.
static void *find_global(struct plugin_device *device, struct plugin_image *image,
                         const char *name) {
  (void)device;
  struct host_image *loaded = (struct host_image *)image;
  void *address = dlsym(loaded->library, name);
  Dl_info details;
  struct link_map *owner = NULL;
  if (address)
    dladdr1(address, &details, (void **)&owner, RTLD_DL_LINKMAP);
  return owner == loaded->map ? address : NULL;
}

static plugin_error find_kernel(struct plugin_device *device, struct plugin_image *image,
                                const char *name, struct plugin_kernel **kernel,
                                struct kernel_properties *properties) {
  (void)device;
  *kernel = dlsym(((struct host_image *)image)->library, name);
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
    .count_devices = count_devices,
    .describe = describe,
    .accepts = accepts,
    .open = open_device,
    .close = close_device,
    .load_image = load_image,
    .unload_image = unload_image,
    .find_global = find_global,
    .find_kernel = find_kernel,
    .allocate = allocate,
    .release = release,
    .fill = fill,
    .launch = launch,
};

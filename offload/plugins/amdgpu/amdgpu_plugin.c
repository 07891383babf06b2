// The plugin for AMD GPUs: its table, and the casts between the table's handles and its records.
#include "device.h"
#include "dispatch.h"
#include "image.h"
#include "memory.h"
#include "queue.h"

#include <elf.h>
#include <omp.h>

enum { VENDOR_AMD = 1 };

static struct amdgpu_device *device_of(struct plugin_device *device) { return (void *)device; }
static struct amdgpu_image *image_of(struct plugin_image *image) { return (void *)image; }
static struct amdgpu_queue *queue_of(struct plugin_queue *queue) { return (void *)queue; }

static plugin_error describe(int index, struct device_properties *properties) {
  *properties = amdgpu_agents[index].properties;
  return NULL;
}

static plugin_error accepts(int index, const void *image, size_t size) {
  return amdgpu_image_accepted(&amdgpu_agents[index], image, size);
}

static plugin_error open_device(int index, const struct device_options *options,
                                struct plugin_device **device) {
  struct amdgpu_device *opened;
  TRY(amdgpu_device_open(index, options, &opened));
  *device = (void *)opened;
  return NULL;
}

static void close_device(struct plugin_device *device) { amdgpu_device_close(device_of(device)); }
static void *output_ring(struct plugin_device *device) {
  return &device_of(device)->buffers->output;
}

static plugin_error load_image(struct plugin_device *device, const void *bytes, size_t size,
                               struct plugin_image **loaded) {
  // hsa_executable_freeze would wait for ever behind the copies that a fault holds up.
  TRY(amdgpu_device_fault(device_of(device)));
  struct amdgpu_image *image;
  TRY(amdgpu_image_load(device_of(device)->agent, bytes, size, &image));
  *loaded = (void *)image;
  return NULL;
}

// After a fault, work may be stuck half done. What it uses is left for the process's end to free.
static bool may_free(struct plugin_device *device) {
  return !amdgpu_device_fault(device_of(device));
}

static void unload_image(struct plugin_device *device, struct plugin_image *image) {
  amdgpu_image_unload(image_of(image), may_free(device));
}

static void *find_global(struct plugin_device *device, struct plugin_image *image,
                         const char *name) {
  (void)device;
  return amdgpu_image_find_global(image_of(image), name);
}

static plugin_error find_kernel(struct plugin_device *device, struct plugin_image *image,
                                const char *name, struct plugin_kernel **kernel,
                                struct kernel_properties *properties) {
  (void)device;
  struct amdgpu_kernel *found;
  plugin_error error = amdgpu_image_find_kernel(image_of(image), name, &found, properties);
  *kernel = (void *)found;
  return error;
}

static uint32_t resident_teams(struct plugin_device *device, struct plugin_kernel *kernel,
                               uint32_t threads, uint32_t dynamic_shared_bytes) {
  return amdgpu_dispatch_resident_teams(device_of(device)->agent, (void *)kernel, threads,
                                        dynamic_shared_bytes);
}

static plugin_error allocate(struct plugin_device *device, enum memory_kind kind, size_t size,
                             void **address) {
  return amdgpu_memory_allocate(device_of(device)->agent, kind, size, address);
}

static void release(struct plugin_device *device, enum memory_kind kind, void *address) {
  (void)kind;
  if (may_free(device))
    amdgpu_memory_release(address);
}

static bool is_pinned(struct plugin_device *device, const void *address, size_t size) {
  return amdgpu_memory_is_pinned(device_of(device)->agent, address, size);
}

static bool is_device_memory(struct plugin_device *device, const void *address) {
  (void)device;
  return amdgpu_memory_owner(address) != NULL;
}

static bool connect_to_peer(struct plugin_device *device, struct plugin_device *peer,
                            const void *from) {
  return amdgpu_memory_open_to_peer(device_of(peer)->agent, device_of(device)->agent, from);
}

static plugin_error create_queue(struct plugin_device *device, struct plugin_queue **queue) {
  struct amdgpu_queue *created;
  TRY(amdgpu_queue_create(device_of(device), &created));
  *queue = (void *)created;
  return NULL;
}

static void destroy_queue(struct plugin_queue *queue) { amdgpu_queue_destroy(queue_of(queue)); }

static plugin_error copy(struct plugin_queue *queue, const struct plugin_copy *request) {
  return amdgpu_queue_copy(queue_of(queue), request->to, request->from, request->size);
}

static plugin_error fill(struct plugin_queue *queue, void *address, uint8_t value, size_t size) {
  return amdgpu_queue_fill(queue_of(queue), address, value, size);
}

static plugin_error launch(struct plugin_queue *queue, const struct plugin_launch *request) {
  return amdgpu_queue_launch(queue_of(queue), request);
}

static plugin_error mark(struct plugin_queue *queue, uint64_t sequence) {
  return amdgpu_queue_mark(queue_of(queue), sequence);
}

static plugin_error follow(struct plugin_queue *queue, struct plugin_queue *other,
                           uint64_t sequence) {
  return amdgpu_queue_follow(queue_of(queue), queue_of(other), sequence);
}

static uint64_t reached(struct plugin_queue *queue) {
  return amdgpu_queue_reached(queue_of(queue));
}
static plugin_error check(struct plugin_queue *queue) {
  return amdgpu_queue_check(queue_of(queue));
}

// A pointer to the hsa_agent_t. HSA has no contexts.
static void native_handles(struct plugin_device *device, void **native_device, void **context) {
  *native_device = (void *)&device_of(device)->agent->handle;
  *context = NULL;
}

static void *native_queue(struct plugin_queue *queue) { return amdgpu_queue_lend(queue_of(queue)); }

const struct plugin amdgpu_plugin = {
    .name = "AMDGPU",
    .elf_machine = EM_AMDGPU,
    .is_asynchronous = true,
    .has_separate_memory = true,
    .needs_staging = true,
    .is_lost_at_fork = true,
    .constructor_kernel = "amdgcn.device.init",
    .destructor_kernel = "amdgcn.device.fini",
    .foreign_runtime = omp_ifr_hsa,
    .foreign_runtime_name = "hsa",
    .vendor = VENDOR_AMD,
    .vendor_name = "amd",
    .expect_use = amdgpu_library_expect_use,
    .count_devices = amdgpu_devices_find,
    .describe = describe,
    .accepts = accepts,
    .open = open_device,
    .close = close_device,
    .output_ring = output_ring,
    .load_image = load_image,
    .unload_image = unload_image,
    .find_global = find_global,
    .find_kernel = find_kernel,
    .resident_teams = resident_teams,
    .allocate = allocate,
    .release = release,
    .is_pinned = is_pinned,
    .is_device_memory = is_device_memory,
    .connect = connect_to_peer,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .mark = mark,
    .reached = reached,
    .follow = follow,
    .check = check,
    .native_handles = native_handles,
    .native_queue = native_queue,
};

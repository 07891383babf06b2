#include "late.h"

#include "host/host.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static struct plugin late_plugin;
const struct plugin *const plugins[] = {&late_plugin, NULL};

long late_setting(const char *name, long otherwise) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : otherwise;
}

void late_require(bool condition, const char *rule) {
  if (!condition) {
    (void)fprintf(stderr, "late device: broken rule: %s\n", rule);
    abort();
  }
}

plugin_error late_sabotage(void) {
  static atomic_long calls;
  if (++calls != late_setting("LATE_FAILED_CALL", 0))
    return NULL;
  (void)fprintf(stderr, "late: failing a call\n");
  return "the late device was told to fail this call";
}

// Only a plugin with these functions has its launches collected and its regions run ahead. The CUDA
// plugin's suites do not run under the sanitizers, so this is how those see that code.
static plugin_error launch_several(struct plugin_queue *queue, const struct plugin_launch *launches,
                                   size_t count) {
  late_require(count > 0, "a row of launches is not empty");
  for (size_t index = 0; index < count; index++)
    TRY(late_launch(queue, &launches[index]));
  return NULL;
}

static void forget_launches(struct plugin_queue *queue) { (void)queue; }

// Its kernels are host code, which can print and use any address, so a test must ask for this.
static bool may_have_other_users(void) { return !late_setting("LATE_IS_PRIVATE", 0); }

static plugin_error count_devices(int *count) {
  return late_sabotage() ?: host_plugin.count_devices(count);
}

static plugin_error open_device(int index, const struct device_options *options,
                                struct plugin_device **device) {
  return late_sabotage() ?: host_plugin.open(index, options, device);
}

static plugin_error load_image(struct plugin_device *device, const void *image, size_t size,
                               struct plugin_image **loaded) {
  return late_sabotage() ?: host_plugin.load_image(device, image, size, loaded);
}

static plugin_error find_kernel(struct plugin_device *device, struct plugin_image *image,
                                const char *name, struct plugin_kernel **kernel,
                                struct kernel_properties *properties) {
  return late_sabotage() ?: host_plugin.find_kernel(device, image, name, kernel, properties);
}

static plugin_error describe(int index, struct device_properties *properties) {
  plugin_error error = late_sabotage() ?: host_plugin.describe(index, properties);
  (void)snprintf(properties->name, sizeof properties->name, "late device");
  properties->memory_bytes = late_memory_size();
  properties->max_queues = 6;
  return error;
}

static bool connect_to_peer(struct plugin_device *device, struct plugin_device *peer,
                            const void *from) {
  (void)device, (void)peer, (void)from;
  return true;
}

__attribute__((constructor)) static void derive_from_host(void) {
  late_plugin = host_plugin;
  late_plugin.name = "late";
  late_plugin.is_asynchronous = late_plugin.has_separate_memory = late_plugin.needs_staging = true;
  late_plugin.is_lost_at_fork = late_plugin.copies_rows = true;
  late_plugin.count_devices = count_devices;
  late_plugin.open = open_device;
  late_plugin.load_image = load_image;
  late_plugin.find_kernel = find_kernel;
  late_plugin.describe = describe;
  late_plugin.allocate = late_allocate;
  late_plugin.release = late_release;
  late_plugin.is_pinned = late_is_pinned;
  late_plugin.is_device_memory = late_is_device_memory;
  late_plugin.connect = connect_to_peer;
  late_plugin.create_queue = late_create_queue;
  late_plugin.destroy_queue = late_destroy_queue;
  late_plugin.copy = late_copy;
  late_plugin.fill = NULL;
  late_plugin.launch = late_launch;
  late_plugin.launch_several = launch_several;
  late_plugin.forget_launches = forget_launches;
  late_plugin.may_have_other_users = may_have_other_users;
  late_plugin.mark = late_mark;
  late_plugin.reached = late_reached;
  late_plugin.follow = late_follow;
  late_plugin.check = late_check;
  late_plugin.stamp = late_stamp;
  late_plugin.read_stamps = late_read_stamps;
}

// What the tests that drive the plugin directly share.
#pragma once

#include "check.h"
#include "hsa_mock.h"
#include "plugin.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const struct plugin amdgpu_plugin;
static const struct plugin *const plugin = &amdgpu_plugin;

// Checks that a call succeeds, or that it fails with the given words in its error.
#define OK(call) check_error(call, NULL, __FILE__, __LINE__)
#define FAILS(call, words) check_error(call, words, __FILE__, __LINE__)

static inline void check_error(plugin_error error, const char *words, const char *file, int line) {
  if (words ? !error || !strstr(error, words) : error != NULL)
    check_fail(file, line, error ? error : "the call succeeded");
}

struct file {
  char *bytes;
  size_t size;
};

static inline struct file read_file(const char *path) {
  struct stat status;
  FILE *stream = fopen(path, "rb");
  CHECK(stream && fstat(fileno(stream), &status) == 0);
  struct file file = {malloc(status.st_size), status.st_size};
  CHECK_EQUAL(fread(file.bytes, 1, file.size, stream), file.size);
  fclose(stream);
  return file;
}

// The first GPU, with a code object and a queue.
struct fixture {
  struct file file;
  struct plugin_device *device;
  struct plugin_image *image;
  struct plugin_queue *queue;
  uint64_t sequence;
};

static inline struct fixture set_up(const char *code_object, struct device_options options) {
  struct fixture fixture = {.file = read_file(code_object)};
  static int count;
  if (count == 0)
    OK(plugin->count_devices(&count));
  OK(plugin->accepts(0, fixture.file.bytes, fixture.file.size));
  OK(plugin->open(0, &options, &fixture.device));
  OK(plugin->load_image(fixture.device, fixture.file.bytes, fixture.file.size, &fixture.image));
  OK(plugin->create_queue(fixture.device, &fixture.queue));
  return fixture;
}

static inline void tear_down(struct fixture *fixture) {
  plugin->destroy_queue(fixture->queue);
  plugin->unload_image(fixture->device, fixture->image);
  plugin->close(fixture->device);
  free(fixture->file.bytes);
}

static inline void check_nothing_is_left(void) {
  struct hsa_mock_counts left = hsa_mock_counts();
  CHECK_EQUAL(left.allocations, 0);
  CHECK_EQUAL(left.signals, 0);
  CHECK_EQUAL(left.queues, 0);
  CHECK_EQUAL(left.readers + left.executables, 0);
}

static inline plugin_error wait_for(struct plugin_queue *queue, uint64_t sequence) {
  plugin_error error = NULL;
  while (plugin->reached(queue) < sequence && !(error = plugin->check(queue)))
    usleep(20);
  return error;
}

static inline plugin_error finish(struct fixture *fixture) {
  OK(plugin->mark(fixture->queue, ++fixture->sequence));
  return wait_for(fixture->queue, fixture->sequence);
}

static inline void *allocate(const struct fixture *fixture, enum memory_kind kind, size_t size) {
  void *address;
  OK(plugin->allocate(fixture->device, kind, size, &address));
  CHECK(address);
  return address;
}

static inline void *allocate_filled(const struct fixture *fixture, uint8_t value, size_t size) {
  uint8_t *bytes = allocate(fixture, MEMORY_PINNED, size);
  memset(bytes, value, size);
  return bytes;
}

static inline plugin_error copy(struct plugin_queue *queue, enum copy_direction direction, void *to,
                                const void *from, size_t size) {
  return plugin->copy(queue, &(struct plugin_copy){direction, to, from, size, .rows = 1});
}

static inline struct plugin_kernel *kernel_named(const struct fixture *fixture, const char *name) {
  struct plugin_kernel *kernel;
  struct kernel_properties properties;
  OK(plugin->find_kernel(fixture->device, fixture->image, name, &kernel, &properties));
  CHECK(kernel);
  return kernel;
}

// One thread, with the three arguments that most of Inputs/kernels.c takes.
static inline struct plugin_launch launch_of(struct plugin_kernel *kernel, void **arguments) {
  return (struct plugin_launch){kernel, arguments, 3, {1, 1, 1}, {1, 1, 1}, 0, 0};
}

static inline plugin_error launch_plain(struct plugin_queue *queue, struct plugin_kernel *kernel,
                                        void *data, uint64_t value) {
  void *arguments[] = {NULL, data, (void *)value};
  struct plugin_launch launch = launch_of(kernel, arguments);
  return plugin->launch(queue, &launch);
}

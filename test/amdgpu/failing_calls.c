// Each call to the runtime fails in turn. The outcome is the right value or an error, and in
// either case everything is given back.
// RUN: %code-object-22 -mcpu=gfx90a -o kernels.so
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s
// CHECK-DAG: HSA mock fails hsa_init
// CHECK-DAG: HSA mock fails hsa_executable_freeze
// CHECK-DAG: HSA mock fails hsa_queue_create
// CHECK-DAG: HSA mock fails hsa_amd_signal_create
// CHECK-DAG: HSA mock fails hsa_amd_memory_async_copy
#include "fixture.h"

#include <sys/wait.h>
#include <unistd.h>

enum { NO_CALL_FAILED = 7 };

static struct fixture fixture;
static void *pinned;
static void *on_device;

static hsa_status_t add(const char *name, const hsa_kernel_dispatch_packet_t *packet) {
  const uint64_t *arguments = packet->kernarg_address;
  *(uint64_t *)arguments[1] += arguments[2];
  return HSA_STATUS_SUCCESS;
}

static plugin_error compute(void) {
  int count;
  struct plugin_kernel *kernel;
  struct kernel_properties properties;
  const struct file *file = &fixture.file;
  plugin_error error;
  if ((error = plugin->count_devices(&count)) ||
      (error = plugin->open(0, &(struct device_options){0}, &fixture.device)) ||
      (error = plugin->load_image(fixture.device, file->bytes, file->size, &fixture.image)) ||
      (error = plugin->find_kernel(fixture.device, fixture.image, "plain", &kernel, &properties)) ||
      (error = plugin->create_queue(fixture.device, &fixture.queue)) ||
      (error = plugin->allocate(fixture.device, MEMORY_PINNED, 8, &pinned)) ||
      (error = plugin->allocate(fixture.device, MEMORY_DEVICE, 8, &on_device)))
    return error;
  if (!pinned || !on_device)
    return "out of memory";
  *(uint64_t *)pinned = 40;
  hsa_mock_hold(true); // so that every run makes the same calls
  if ((error = copy(fixture.queue, COPY_TO_DEVICE, on_device, pinned, 8)) ||
      (error = launch_plain(fixture.queue, kernel, on_device, 2)) ||
      (error = copy(fixture.queue, COPY_TO_HOST, pinned, on_device, 8)))
    return error;
  hsa_mock_hold(false);
  OK(finish(&fixture));
  CHECK_EQUAL(*(uint64_t *)pinned, 42);
  return NULL;
}

static int run_once(void) {
  hsa_mock_set_kernel(add);
  plugin_error error = compute();
  hsa_mock_hold(false);
  if (fixture.queue) {
    OK(finish(&fixture));
    plugin->destroy_queue(fixture.queue);
    plugin->release(fixture.device, MEMORY_PINNED, pinned);
    plugin->release(fixture.device, MEMORY_DEVICE, on_device);
  }
  if (fixture.image)
    plugin->unload_image(fixture.device, fixture.image);
  if (fixture.device)
    plugin->close(fixture.device);
  check_nothing_is_left();
  if (hsa_mock_counts().failures > 0)
    return 0;
  OK(error);
  return NO_CALL_FAILED;
}

int main(void) {
  fixture.file = read_file("kernels.so");
  for (int call = 1, status = 0; WEXITSTATUS(status) != NO_CALL_FAILED; call++) {
    char number[16];
    snprintf(number, sizeof number, "%d", call);
    setenv("HSA_MOCK_FAIL", number, true);
    if (fork() == 0)
      exit(run_once());
    CHECK(wait(&status) > 0 && WIFEXITED(status));
    CHECK(WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == NO_CALL_FAILED);
  }
}

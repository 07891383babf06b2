// A fault reaches every queue of its device, and no mark behind it is ever passed.
// RUN: %code-object-22 -mcpu=gfx90a -o kernels.so
// RUN: %compile
// RUN: env HSA_MOCK_FAULT=trap:2 %run 'a kernel trapped: HSA_STATUS_ERROR_EXCEPTION'
// RUN: env HSA_MOCK_FAULT=scratch:2 %run "no memory for a kernel's stacks"
// RUN: env HSA_MOCK_FAULT=memory:2 %run 'memory fault at address 0xbad000: the address is not'
// RUN: env HSA_MOCK_FAULT=copy:1 %run 'a copy by hsa_amd_memory_async_copy failed'
// RUN: %run
#include "fixture.h"

// With no work of ours unfinished, a fault is that of other code in the process. If that code's own
// handler averts the abort, later work of ours must not wait for the stopped GPU.
static void check_foreign_fault(struct fixture *fixture) {
  struct plugin_kernel *kernel = kernel_named(fixture, "plain");
  OK(launch_plain(fixture->queue, kernel, NULL, 0));
  while (hsa_mock_counts().pending)
    usleep(20);
  CHECK(!hsa_mock_raise_memory_fault(0x1000));
  FAILS(launch_plain(fixture->queue, kernel, NULL, 0), "memory fault at address 0x1000");
}

static void check_own_fault(struct fixture *fixture, const char *words) {
  struct plugin_kernel *kernel = kernel_named(fixture, "plain");
  struct plugin_queue *queue = fixture->queue;
  struct plugin_queue *follower;
  OK(plugin->create_queue(fixture->device, &follower));
  char *memory = allocate(fixture, MEMORY_DEVICE, 16);

  hsa_mock_hold(true);
  OK(launch_plain(queue, kernel, memory, 1));
  OK(plugin->mark(queue, 1));
  OK(launch_plain(queue, kernel, memory, 2));
  OK(copy(queue, COPY_ON_DEVICE, memory, memory + 8, 8));
  OK(launch_plain(queue, kernel, memory, 3));
  OK(plugin->mark(queue, 2));
  OK(plugin->follow(follower, queue, 2));
  OK(plugin->mark(follower, 1));
  hsa_mock_hold(false);

  FAILS(wait_for(queue, 2), words);
  FAILS(wait_for(follower, 1), words);
  CHECK_EQUAL(plugin->reached(queue), 1);
  CHECK_EQUAL(plugin->reached(follower), 0);
  FAILS(launch_plain(follower, kernel, memory, 4), words);
  FAILS(copy(follower, COPY_ON_DEVICE, memory, memory + 8, 8), words);
  struct plugin_image *image;
  FAILS(plugin->load_image(fixture->device, fixture->file.bytes, fixture->file.size, &image),
        words);
  plugin->destroy_queue(follower);
  plugin->release(fixture->device, MEMORY_DEVICE, memory);
}

int main(int argc, char **argv) {
  struct fixture fixture = set_up("kernels.so", (struct device_options){0});
  if (argc > 1)
    check_own_fault(&fixture, argv[1]);
  else
    check_foreign_fault(&fixture);
  tear_down(&fixture);
  if (argc > 1)
    FAILS(plugin->open(0, &(struct device_options){0}, &fixture.device), argv[1]);
}

// The GPUs' properties, and which memory each kind of allocation gets.
// RUN: %compile
// RUN: env HSA_MOCK_GPUS=gfx90a:sramecc+:xnack-,gfx1100/gfx11-generic %run two
// RUN: env HSA_MOCK_LINKED=1 HSA_MOCK_GPUS=gfx90a:sramecc+:xnack-,gfx1100/gfx11-generic %run two
// RUN: env HSA_MOCK_GPUS=gfx942:sramecc+:xnack+ HSA_MOCK_OLD_ROCM=1 %run unified
// RUN: env HSA_MOCK_GPUS= %run none
#include "fixture.h"

static hsa_status_t remember_last_cpu(hsa_agent_t agent, void *last) {
  hsa_device_type_t type;
  hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
  if (type == HSA_DEVICE_TYPE_CPU)
    *(hsa_agent_t *)last = agent;
  return HSA_STATUS_SUCCESS;
}

static hsa_amd_pointer_info_t info_of(const void *address) {
  hsa_amd_pointer_info_t info = {.size = sizeof info};
  hsa_amd_pointer_info(address, &info, NULL, NULL, NULL);
  return info;
}

static void check_properties(void) {
  struct device_properties first;
  struct device_properties second;
  OK(plugin->describe(0, &first));
  OK(plugin->describe(1, &second));
  CHECK(strcmp(first.name, "Mock Instinct") == 0);
  CHECK(strcmp(first.architecture, "gfx90a:sramecc+:xnack-") == 0);
  CHECK_EQUAL(first.memory_bytes, (size_t)2 << 30);
  CHECK_EQUAL(first.shared_bytes_per_team, 65536);
  CHECK_EQUAL(first.clock_hertz, 25000000);
  CHECK_EQUAL(first.multiprocessors, 104);
  CHECK_EQUAL(first.warp_size, 64);
  CHECK_EQUAL(first.max_threads, 1024);
  CHECK_EQUAL(first.max_teams, 4194303);
  CHECK(!first.reads_host_memory);
  CHECK(strcmp(first.uid, "GPU-00000000000000a0") == 0 && !second.uid[0]);
  CHECK(strcmp(second.name, "gfx") == 0);
  CHECK(strcmp(second.architecture, "gfx1100") == 0);
  CHECK_EQUAL(second.warp_size, 32);
}

static void check_memory(int index, struct plugin_device *device, struct plugin_device *other) {
  char *on_device;
  char *pinned;
  void *refused;
  OK(plugin->allocate(device, MEMORY_DEVICE, 0, (void **)&on_device));
  OK(plugin->allocate(device, MEMORY_PINNED, 8192, (void **)&pinned));
  CHECK_EQUAL(info_of(on_device).global_flags, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  CHECK_EQUAL(info_of(pinned).global_flags, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
  hsa_agent_t last_cpu;
  hsa_iterate_agents(remember_last_cpu, &last_cpu);
  CHECK_EQUAL(info_of(pinned).agentOwner.handle == last_cpu.handle, index == 0);

  CHECK(plugin->is_pinned(device, pinned + 100, 8092));
  CHECK(plugin->is_pinned(other, pinned, 8192));
  CHECK(!plugin->is_pinned(device, pinned + 100, 8093));
  CHECK(!plugin->is_pinned(other, on_device, 1));
  CHECK(!plugin->is_pinned(device, &index, 1));
  CHECK(!plugin->is_pinned(other, plugin->output_ring(device), 1));

  CHECK(plugin->is_device_memory(other, on_device) && !plugin->is_device_memory(device, pinned));
  bool is_linked = getenv("HSA_MOCK_LINKED");
  CHECK_EQUAL(plugin->connect(other, device, on_device), is_linked);
  CHECK(!plugin->connect(other, device, &index));

  // More than is left, and more than there is.
  OK(plugin->allocate(device, MEMORY_DEVICE, (size_t)2 << 30, &refused));
  CHECK(!refused);
  OK(plugin->allocate(device, MEMORY_SHARED, SIZE_MAX, &refused));
  CHECK(!refused);
  plugin->release(device, MEMORY_DEVICE, on_device);
  plugin->release(device, MEMORY_PINNED, pinned);
}

int main(int argc, char **argv) {
  int count = -1;
  // The program uses the runtime too, as it would through HIP, and is done with it early.
  CHECK_EQUAL(hsa_init(), HSA_STATUS_SUCCESS);
  plugin_error error = plugin->count_devices(&count);
  CHECK_EQUAL(hsa_shut_down(), HSA_STATUS_SUCCESS);
  if (strcmp(argv[1], "none") == 0) {
    FAILS(error, "the HSA runtime lists no GPU");
    CHECK_EQUAL(count, 0);
    return 0;
  }
  OK(error);
  if (strcmp(argv[1], "unified") == 0) {
    struct device_properties properties;
    OK(plugin->describe(0, &properties));
    CHECK(properties.reads_host_memory);
    CHECK_EQUAL(properties.clock_hertz, 100000000);
    return 0;
  }
  CHECK_EQUAL(count, 2);
  check_properties();
  struct plugin_device *devices[2];
  for (int index = 0; index < 2; index++)
    OK(plugin->open(index, &(struct device_options){0}, &devices[index]));
  for (int index = 0; index < 2; index++)
    check_memory(index, devices[index], devices[1 - index]);
  for (int index = 0; index < 2; index++)
    plugin->close(devices[index]);
  check_nothing_is_left();
}

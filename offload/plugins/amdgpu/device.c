#include "device.h"

#include "memory.h"
#include "output.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct amdgpu_device *devices;

void amdgpu_device_set_fault(struct amdgpu_device *device, const char *text) {
  if (atomic_flag_test_and_set_explicit(&device->fault_claimed, memory_order_relaxed))
    return;
  (void)snprintf(device->fault, sizeof device->fault, "%s", text);
  atomic_store_explicit(&device->has_fault, true, memory_order_release);
}

plugin_error amdgpu_device_fault(const struct amdgpu_device *device) {
  return atomic_load_explicit(&device->has_fault, memory_order_acquire) ? device->fault : NULL;
}

static const char *memory_fault_reason(uint32_t reasons) {
  if (reasons & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC))
    return "an ECC error";
  if (reasons & (uint32_t)HSA_AMD_MEMORY_FAULT_HANG)
    return "the GPU hung and was reset";
  if (reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY)
    return "a write to read-only memory";
  if (reasons & HSA_AMD_MEMORY_FAULT_NX)
    return "a jump to memory that holds no code";
  return "the address is not mapped on the GPU";
}

// A memory fault is not reported to the queue, and stops the GPU whoever caused it. Success tells
// the runtime not to abort, so it is the answer only if some work of ours is unfinished, whose
// waiter will report the fault. Otherwise the program's own handler may still avert the abort.
static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *unused) {
  (void)unused;
  if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    return HSA_STATUS_ERROR;
  const hsa_amd_gpu_memory_fault_info_t *fault = &event->memory_fault;
  for (struct amdgpu_device *device = devices; device < devices + amdgpu_agent_count; device++)
    if (device->agent->handle.handle == fault->agent.handle) {
      bool is_exact = !(fault->fault_reason_mask & HSA_AMD_MEMORY_FAULT_IMPRECISE);
      amdgpu_device_set_fault(device, plugin_fail("memory fault %s address 0x%" PRIx64 ": %s",
                                                  is_exact ? "at" : "near", fault->virtual_address,
                                                  memory_fault_reason(fault->fault_reason_mask)));
      return amdgpu_completions_are_pending(&device->completions) ? HSA_STATUS_SUCCESS
                                                                  : HSA_STATUS_ERROR;
    }
  return HSA_STATUS_ERROR;
}

plugin_error amdgpu_devices_find(int *count) {
  *count = 0;
  TRY(amdgpu_library_open());
  TRY(amdgpu_agents_find());
  if (!(devices = calloc(amdgpu_agent_count, sizeof *devices)))
    return plugin_fail("out of host memory");
  for (int index = 0; index < amdgpu_agent_count; index++) {
    devices[index].agent = &amdgpu_agents[index];
    pthread_mutex_init(&devices[index].completions.lock, NULL);
  }
  // The header allows a refusal if the program has a handler of its own. ROCm calls them all.
  (void)hsa.amd_register_system_event_handler(on_system_event, NULL);
  *count = amdgpu_agent_count;
  return NULL;
}

plugin_error amdgpu_device_open(int index, const struct device_options *options,
                                struct amdgpu_device **device) {
  struct amdgpu_device *opened = &devices[index];
  if (atomic_load_explicit(&opened->has_fault, memory_order_acquire))
    return opened->fault;
  void *memory;
  TRY(amdgpu_memory_allocate_own(opened->agent, opened->agent->host_pool, sizeof *opened->buffers,
                                 &memory));
  opened->buffers = memset(memory, 0, sizeof *opened->buffers);
  for (int value = 0; value <= UINT8_MAX; value++)
    memset(opened->buffers->patterns[value], value, AMDGPU_PATTERN_BYTES);
  opened->stack_bytes = options->stack_bytes;
  *device = opened;
  return NULL;
}

void amdgpu_device_close(struct amdgpu_device *device) {
  amdgpu_output_print_last(&device->buffers->output);
  bool is_idle = !amdgpu_device_fault(device);
  amdgpu_completions_free(&device->completions, is_idle);
  if (is_idle)
    amdgpu_memory_release(device->buffers);
  device->buffers = NULL;
}

// A GPU in use, and its faults.
//
// A fault stops the whole device for good. Work behind it waits for signals that never come, also
// in other queues and in the copy engines that all queues share.
#pragma once

#include "agents.h"
#include "completion.h"
#include "device_abi.h"

enum { AMDGPU_PATTERN_BYTES = 256 };

// Host memory that the GPU uses for as long as the device is open.
struct amdgpu_buffers {
  struct device_output output;
  unsigned char patterns[UINT8_MAX + 1][AMDGPU_PATTERN_BYTES]; // a run of each value, for fills
};

// There is one for each agent. It is never freed, since the runtime's event thread may look at it.
struct amdgpu_device {
  const struct amdgpu_agent *agent;
  size_t stack_bytes;
  struct amdgpu_buffers *buffers;
  struct completion_pool completions;
  atomic_flag fault_claimed;
  atomic_bool has_fault; // publishes `fault`
  char fault[256];
};

// Opens the runtime and finds the agents.
plugin_error amdgpu_devices_find(int *count);
plugin_error amdgpu_device_open(int index, const struct device_options *options,
                                struct amdgpu_device **device);
void amdgpu_device_close(struct amdgpu_device *device);

// Only the first fault is kept.
void amdgpu_device_set_fault(struct amdgpu_device *device, const char *text);
plugin_error amdgpu_device_fault(const struct amdgpu_device *device);

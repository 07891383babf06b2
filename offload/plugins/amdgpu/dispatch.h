// Turns a launch into a dispatch packet and its kernel arguments.
#pragma once

#include "image.h"

// Fills all but the header, the kernarg address and the signal, or refuses the launch. A packet
// that the hardware refused would stop its queue for good. `stack_bytes` may be 0, for the default.
plugin_error amdgpu_dispatch_prepare(const struct amdgpu_agent *agent, size_t stack_bytes,
                                     const struct plugin_launch *launch,
                                     hsa_kernel_dispatch_packet_t *packet);
// A multiple of 64, which serves any alignment that a kernel can ask for.
size_t amdgpu_dispatch_kernarg_size(const struct plugin_launch *launch);
void amdgpu_dispatch_write_kernargs(const struct plugin_launch *launch, const hsa_queue_t *queue,
                                    void *kernargs);

// An estimate from the waves, registers and shared memory of a compute unit.
uint32_t amdgpu_dispatch_resident_teams(const struct amdgpu_agent *agent,
                                        const struct amdgpu_kernel *kernel, uint32_t threads,
                                        uint32_t dynamic_shared_bytes);

// Device memory, and host memory that the GPUs can reach.
#pragma once

#include "agents.h"

// Exhaustion gives success and NULL. Host memory is fine-grained and open to every GPU.
plugin_error amdgpu_memory_allocate(const struct amdgpu_agent *agent, enum memory_kind kind,
                                    size_t size, void **address);
// For the plugin's own buffers, from one of the agent's host pools. Exhaustion is an error.
plugin_error amdgpu_memory_allocate_own(const struct amdgpu_agent *agent,
                                        hsa_amd_memory_pool_t pool, size_t size, void **address);
void amdgpu_memory_release(void *address);
bool amdgpu_memory_is_pinned(const struct amdgpu_agent *agent, const void *address, size_t size);
// The GPU in whose own memory the address lies, or NULL.
const struct amdgpu_agent *amdgpu_memory_owner(const void *address);
// Whether the peer can now reach the allocation that holds the address.
bool amdgpu_memory_open_to_peer(const struct amdgpu_agent *owner, const struct amdgpu_agent *peer,
                                const void *address);

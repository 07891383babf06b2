// ROCm's HSA runtime, opened on demand and called through the types of its own headers.
#pragma once

#include "plugin.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define HSA_FUNCTIONS(X)                                                                           \
  X(init)                                                                                          \
  X(status_string)                                                                                 \
  X(system_get_info)                                                                               \
  X(iterate_agents)                                                                                \
  X(agent_get_info)                                                                                \
  X(agent_iterate_isas)                                                                            \
  X(isa_get_info_alt)                                                                              \
  X(amd_register_system_event_handler)                                                             \
  X(amd_agent_iterate_memory_pools)                                                                \
  X(amd_agent_memory_pool_get_info)                                                                \
  X(amd_memory_pool_get_info)                                                                      \
  X(amd_memory_pool_allocate)                                                                      \
  X(amd_memory_pool_free)                                                                          \
  X(amd_agents_allow_access)                                                                       \
  X(amd_pointer_info)                                                                              \
  X(amd_memory_async_copy)                                                                         \
  X(amd_signal_create)                                                                             \
  X(signal_destroy)                                                                                \
  X(signal_load_scacquire)                                                                         \
  X(signal_store_screlease)                                                                        \
  X(queue_create)                                                                                  \
  X(queue_destroy)                                                                                 \
  X(queue_load_read_index_scacquire)                                                               \
  X(queue_add_write_index_relaxed)                                                                 \
  X(code_object_reader_create_from_memory)                                                         \
  X(code_object_reader_destroy)                                                                    \
  X(executable_create_alt)                                                                         \
  X(executable_load_agent_code_object)                                                             \
  X(executable_freeze)                                                                             \
  X(executable_destroy)                                                                            \
  X(executable_get_symbol_by_name)                                                                 \
  X(executable_symbol_get_info)

// hsa.queue_create is hsa_queue_create, and so on.
extern struct hsa_functions {
#define DECLARE(name) __typeof__(hsa_##name) *name;
  HSA_FUNCTIONS(DECLARE)
#undef DECLARE
} hsa;

// Loads the library and no more.
void amdgpu_library_expect_use(void);
// Opens and initialises the runtime. Its reference is never given back: exit handlers may still use
// a device, and the program's own hsa_shut_down must not be the last.
plugin_error amdgpu_library_open(void);

// NULL for success, else "<what>: <the runtime's words for the status>".
plugin_error amdgpu_status_error(const char *what, hsa_status_t status);

#define CALL_HSA(name, ...) amdgpu_status_error("hsa_" #name, hsa.name(__VA_ARGS__))

#include "agents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  // HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, which came with ROCm 5.3.
  AGENT_INFO_TIMESTAMP_FREQUENCY = 0xA016,
  USUAL_CLOCK_HERTZ = 100000000,
  MAX_LINK_HOPS = 16,
};

struct amdgpu_agent *amdgpu_agents;
int amdgpu_agent_count;

// The attribute may be of either of the two enumerations that hsa_agent_get_info takes.
static plugin_error ask(hsa_agent_t agent, int attribute, void *value) {
  return CALL_HSA(agent_get_info, agent, (hsa_agent_info_t)attribute, value);
}

// Ends an iteration of the runtime's at the first error, and keeps the error for its caller.
static hsa_status_t stop_on(plugin_error error, plugin_error *kept) {
  *kept = error;
  return error ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

// ---- Target ids --------------------------------------------------------------------------------

// A feature that the code leaves out may be on or off.
static bool target_matches(const char *code, const char *agent) {
  size_t length = strcspn(code, ":");
  if (length != strcspn(agent, ":") || strncmp(code, agent, length) != 0)
    return false;
  for (const char *feature = code + length; *feature; feature += length) {
    length = 1 + strcspn(feature + 1, ":");
    if (!memmem(agent, strlen(agent), feature, length))
      return false;
  }
  return true;
}

bool amdgpu_agent_runs(const struct amdgpu_agent *agent, const char *target) {
  for (uint32_t index = 0; index < agent->target_count; index++)
    if (target_matches(target, agent->targets[index]))
      return true;
  return false;
}

struct search {
  struct amdgpu_agent *agent;
  plugin_error error;
  bool on_host; // whose pools are being visited
  uint64_t host_cost, kernarg_cost;
};

static plugin_error add_target(struct amdgpu_agent *agent, hsa_isa_t isa) {
  uint32_t length;
  char name[AMDGPU_TARGET_SIZE] = "";
  TRY(CALL_HSA(isa_get_info_alt, isa, HSA_ISA_INFO_NAME_LENGTH, &length));
  if (length >= sizeof name || agent->target_count == AMDGPU_MAX_TARGETS)
    return NULL;
  TRY(CALL_HSA(isa_get_info_alt, isa, HSA_ISA_INFO_NAME, name));
  (void)snprintf(agent->targets[agent->target_count++], sizeof name, "%s", amdgpu_target_of(name));
  return NULL;
}

static hsa_status_t visit_isa(hsa_isa_t isa, void *data) {
  struct search *search = data;
  return stop_on(add_target(search->agent, isa), &search->error);
}

// ---- Pools -------------------------------------------------------------------------------------

bool amdgpu_agent_can_reach(hsa_agent_t agent, hsa_amd_memory_pool_t pool) {
  hsa_amd_memory_pool_access_t access;
  return hsa.amd_agent_memory_pool_get_info(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
                                            &access) == HSA_STATUS_SUCCESS &&
         access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

static plugin_error numa_distance(hsa_agent_t agent, hsa_amd_memory_pool_t pool, uint64_t *sum) {
  uint32_t hops;
  hsa_amd_memory_pool_link_info_t links[MAX_LINK_HOPS];
  TRY(CALL_HSA(amd_agent_memory_pool_get_info, agent, pool,
               HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops));
  *sum = hops > MAX_LINK_HOPS ? UINT32_MAX : 0;
  if (hops == 0 || hops > MAX_LINK_HOPS)
    return NULL;
  TRY(CALL_HSA(amd_agent_memory_pool_get_info, agent, pool,
               HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links));
  for (uint32_t hop = 0; hop < hops; hop++)
    *sum += links[hop].numa_distance;
  return NULL;
}

static plugin_error consider_host_pool(struct search *search, hsa_amd_memory_pool_t pool,
                                       uint32_t flags) {
  struct amdgpu_agent *agent = search->agent;
  if (!(flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) ||
      !amdgpu_agent_can_reach(agent->handle, pool))
    return NULL;
  uint64_t distance;
  TRY(numa_distance(agent->handle, pool, &distance));
  bool for_kernargs = flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  // The GPU does not cache a kernarg pool, so for other data it is the second choice on its node.
  uint64_t cost = 2 * distance + for_kernargs;
  if (cost < search->host_cost) {
    search->host_cost = cost;
    agent->host_pool = pool;
  }
  if (for_kernargs && cost < search->kernarg_cost) {
    search->kernarg_cost = cost;
    agent->kernarg_pool = pool;
  }
  return NULL;
}

static plugin_error consider_pool(struct search *search, hsa_amd_memory_pool_t pool) {
  struct amdgpu_agent *agent = search->agent;
  hsa_amd_segment_t segment;
  size_t size;
  bool allocates;
  TRY(CALL_HSA(amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
  TRY(CALL_HSA(amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
  TRY(CALL_HSA(amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED,
               &allocates));
  if (segment == HSA_AMD_SEGMENT_GROUP && !search->on_host)
    agent->properties.shared_bytes_per_team = size;
  if (segment != HSA_AMD_SEGMENT_GLOBAL || !allocates || size == 0)
    return NULL;
  uint32_t flags;
  TRY(CALL_HSA(amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
  if (search->on_host)
    return consider_host_pool(search, pool, flags);
  if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED &&
      size > agent->properties.memory_bytes) {
    agent->properties.memory_bytes = size;
    agent->device_pool = pool;
  }
  return NULL;
}

static hsa_status_t visit_pool(hsa_amd_memory_pool_t pool, void *data) {
  struct search *search = data;
  return stop_on(consider_pool(search, pool), &search->error);
}

static plugin_error consider_pools_of(struct search *search, hsa_agent_t owner) {
  hsa_device_type_t type;
  TRY(ask(owner, HSA_AGENT_INFO_DEVICE, &type));
  search->on_host = type == HSA_DEVICE_TYPE_CPU;
  if (!search->on_host && owner.handle != search->agent->handle.handle)
    return NULL;
  hsa_status_t status = hsa.amd_agent_iterate_memory_pools(owner, visit_pool, search);
  TRY(search->error);
  return amdgpu_status_error("hsa_amd_agent_iterate_memory_pools", status);
}

static hsa_status_t visit_pool_owner(hsa_agent_t owner, void *data) {
  struct search *search = data;
  return stop_on(consider_pools_of(search, owner), &search->error);
}

// ---- Agents ------------------------------------------------------------------------------------

static plugin_error find_targets_and_pools(struct amdgpu_agent *agent) {
  struct search search = {.agent = agent, .host_cost = UINT64_MAX, .kernarg_cost = UINT64_MAX};
  hsa_status_t status = hsa.agent_iterate_isas(agent->handle, visit_isa, &search);
  TRY(search.error);
  TRY(amdgpu_status_error("hsa_agent_iterate_isas", status));
  status = hsa.iterate_agents(visit_pool_owner, &search);
  TRY(search.error);
  return amdgpu_status_error("hsa_iterate_agents", status);
}

static plugin_error describe(struct amdgpu_agent *agent) {
  struct device_properties *properties = &agent->properties;
  hsa_agent_t handle = agent->handle;
  TRY(ask(handle, HSA_AMD_AGENT_INFO_PRODUCT_NAME, properties->name));
  if (!properties->name[0])
    TRY(ask(handle, HSA_AGENT_INFO_NAME, properties->name));
  TRY(ask(handle, HSA_AMD_AGENT_INFO_UUID, properties->uid));
  // The answer of a GPU that has none.
  if (strcmp(properties->uid, "GPU-XX") == 0)
    properties->uid[0] = '\0';
  TRY(ask(handle, HSA_AGENT_INFO_WAVEFRONT_SIZE, &properties->warp_size));
  TRY(ask(handle, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &properties->max_threads));
  TRY(ask(handle, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &agent->max_queue_packets));
  TRY(ask(handle, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &properties->multiprocessors));
  TRY(ask(handle, HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, &agent->waves_per_unit));
  TRY(ask(handle, HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, &agent->simds_per_unit));
  properties->threads_per_multiprocessor = agent->waves_per_unit * properties->warp_size;
  TRY(find_targets_and_pools(agent));
  (void)snprintf(properties->architecture, sizeof properties->architecture, "%.63s",
                 agent->targets[0]);
  // A grid is counted in work-items, in 32 bits.
  properties->max_teams = UINT32_MAX / properties->max_threads;
  properties->max_queues = AMDGPU_QUEUES_PER_DEVICE;

  // Older runtimes know neither attribute.
  if (ask(handle, AGENT_INFO_TIMESTAMP_FREQUENCY, &properties->clock_hertz))
    properties->clock_hertz = USUAL_CLOCK_HERTZ;
  if (hsa.system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT,
                          &properties->reads_host_memory) != HSA_STATUS_SUCCESS)
    properties->reads_host_memory = false;
  return NULL;
}

static plugin_error add_if_gpu(hsa_agent_t handle) {
  hsa_device_type_t type;
  hsa_agent_feature_t features = 0;
  TRY(ask(handle, HSA_AGENT_INFO_DEVICE, &type));
  if (type == HSA_DEVICE_TYPE_GPU)
    TRY(ask(handle, HSA_AGENT_INFO_FEATURE, &features));
  if (!(features & HSA_AGENT_FEATURE_KERNEL_DISPATCH))
    return NULL;
  struct amdgpu_agent *grown = reallocarray(amdgpu_agents, amdgpu_agent_count + 1, sizeof *grown);
  if (!grown)
    return plugin_fail("out of host memory");
  amdgpu_agents = grown;
  amdgpu_agents[amdgpu_agent_count++] = (struct amdgpu_agent){.handle = handle};
  return NULL;
}

static hsa_status_t visit_agent(hsa_agent_t agent, void *error) {
  return stop_on(add_if_gpu(agent), error);
}

plugin_error amdgpu_agents_find(void) {
  plugin_error error = NULL;
  hsa_status_t status = hsa.iterate_agents(visit_agent, (void *)&error);
  TRY(error);
  TRY(amdgpu_status_error("hsa_iterate_agents", status));
  for (int index = 0; index < amdgpu_agent_count; index++)
    TRY(describe(&amdgpu_agents[index]));
  return amdgpu_agent_count ? NULL : plugin_fail("the HSA runtime lists no GPU");
}

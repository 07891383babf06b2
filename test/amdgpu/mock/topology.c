#include "topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  CPUS = 3,
  MAX_AGENTS = 16,
  POOLS_PER_AGENT = 3,
  FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
  COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
  KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
  AGENT_INFO_TIMESTAMP_FREQUENCY = 0xA016,
};
static const size_t pool_bytes = (size_t)2 << 30;

static struct agent agents[MAX_AGENTS];
static int agent_count;
static struct pool pools[MAX_AGENTS * POOLS_PER_AGENT];
static int pool_count;

static void add_pool(const struct agent *owner, hsa_amd_segment_t segment, uint32_t flags) {
  size_t size = segment == HSA_AMD_SEGMENT_GROUP ? GROUP_SEGMENT_BYTES : pool_bytes;
  pools[pool_count++] = (struct pool){owner, segment, flags, size, 0};
}

static struct agent *add_agent(bool is_gpu) {
  REQUIRE(agent_count < MAX_AGENTS, "HSA_MOCK_GPUS names too many GPUs");
  int index = agent_count++;
  agents[index] =
      (struct agent){.is_gpu = is_gpu, .number = is_gpu ? index - CPUS : index, .bit = 1U << index};
  return &agents[index];
}

// In each list of pools the one that a careless client would take first is the wrong one.
static void build_machine(char *gpus) {
  agent_count = pool_count = 0;
  for (int node = 0; node < CPUS; node++) {
    struct agent *cpu = add_agent(false);
    if (node == 0)
      continue;
    add_pool(cpu, HSA_AMD_SEGMENT_GLOBAL, COARSE);
    add_pool(cpu, HSA_AMD_SEGMENT_GLOBAL, FINE | KERNARG);
    add_pool(cpu, HSA_AMD_SEGMENT_GLOBAL, FINE);
  }
  for (char *targets; (targets = strsep(&gpus, ",")) && *targets;) {
    struct agent *gpu = add_agent(true);
    for (int isa = 0; targets && isa < MAX_ISAS; isa++)
      snprintf(gpu->isas[isa], sizeof *gpu->isas, "amdgcn-amd-amdhsa--%s", strsep(&targets, "/"));
    add_pool(gpu, HSA_AMD_SEGMENT_GLOBAL, FINE);
    add_pool(gpu, HSA_AMD_SEGMENT_GLOBAL, COARSE);
    add_pool(gpu, HSA_AMD_SEGMENT_GROUP, 0);
  }
}

hsa_status_t hsa_init(void) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  if (mock.references++)
    return HSA_STATUS_SUCCESS;
  const char *setting = getenv("HSA_MOCK_GPUS");
  build_machine(strdupa(setting ? setting : "gfx90a:sramecc+:xnack-"));
  mock.is_old = getenv("HSA_MOCK_OLD_ROCM");
  mock.traces = getenv("HSA_MOCK_TRACE");
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down(void) {
  ENTER();
  mock.references--;
  return HSA_STATUS_SUCCESS;
}

struct agent *agent_at(int index) { return index < agent_count ? &agents[index] : NULL; }
struct agent *first_gpu(void) { return agent_at(CPUS); }
hsa_agent_t handle_of_agent(const struct agent *agent) { return (hsa_agent_t){(uint64_t)agent}; }

struct agent *agent_of(hsa_agent_t handle) {
  for (int index = 0; index < agent_count; index++)
    if (handle.handle == (uint64_t)&agents[index])
      return &agents[index];
  breach("%#lx is not an agent", handle.handle);
}

struct pool *pool_of(hsa_amd_memory_pool_t handle) {
  for (int index = 0; index < pool_count; index++)
    if (handle.handle == (uint64_t)&pools[index])
      return &pools[index];
  breach("%#lx is not a memory pool", handle.handle);
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  REQUIRE(attribute == HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT,
          "system attribute %#x is not modelled", attribute);
  bool all_retry = true;
  for (int index = CPUS; index < agent_count; index++)
    all_retry &= strstr(agents[index].isas[0], "xnack+") != NULL;
  return ANSWER(bool, all_retry);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void *), void *data) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (int index = 0; index < agent_count && status == HSA_STATUS_SUCCESS; index++)
    status = callback(handle_of_agent(&agents[index]), data);
  return status;
}

static hsa_status_t answer_name(void *value, const char *name) {
  strncpy(value, name, 64);
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t gpu_info(const struct agent *gpu, int attribute, void *value) {
  bool is_rdna = strstr(gpu->isas[0], "gfx1");
  switch (attribute) {
  case HSA_AGENT_INFO_NAME:
    return answer_name(value, "gfx");
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME: // empty for boards that the driver does not know
    return answer_name(value, is_rdna ? "" : "Mock Instinct");
  case HSA_AMD_AGENT_INFO_UUID: // RDNA parts may have none
    snprintf(value, 21, is_rdna ? "GPU-XX" : "GPU-%016x", 0xa0 + gpu->number);
    return HSA_STATUS_SUCCESS;
  case HSA_AGENT_INFO_WAVEFRONT_SIZE:
    return ANSWER(uint32_t, is_rdna ? 32 : 64);
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    return ANSWER(uint32_t, MAX_WORKGROUP_SIZE);
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return ANSWER(uint32_t, MAX_QUEUE_PACKETS);
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    return ANSWER(uint32_t, 104);
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
    return ANSWER(uint32_t, 32);
  case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
    return ANSWER(uint32_t, is_rdna ? 2 : 4);
  case AGENT_INFO_TIMESTAMP_FREQUENCY:
    return mock.is_old ? HSA_STATUS_ERROR_INVALID_ARGUMENT : ANSWER(uint64_t, 25000000);
  }
  breach("agent attribute %#x is not modelled", attribute);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const struct agent *asked = agent_of(agent);
  if (attribute == HSA_AGENT_INFO_DEVICE)
    return ANSWER(hsa_device_type_t, asked->is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
  if (attribute == HSA_AGENT_INFO_FEATURE)
    return ANSWER(hsa_agent_feature_t, asked->is_gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH
                                                     : HSA_AGENT_FEATURE_AGENT_DISPATCH);
  if (attribute == HSA_AGENT_INFO_PROFILE)
    return ANSWER(hsa_profile_t, asked->is_gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
  REQUIRE(asked->is_gpu, "agent attribute %#x is undefined for a CPU", attribute);
  return gpu_info(asked, attribute, value);
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void *),
                                    void *data) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const struct agent *asked = agent_of(agent);
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (int isa = 0; isa < MAX_ISAS && asked->isas[isa][0] && status == HSA_STATUS_SUCCESS; isa++)
    status = callback((hsa_isa_t){(uint64_t)asked->isas[isa]}, data);
  return status;
}

// As documented, the name has no NUL.
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const char *name = (const char *)isa.handle;
  size_t length = strlen(name);
  if (attribute == HSA_ISA_INFO_NAME_LENGTH)
    return ANSWER(uint32_t, length);
  REQUIRE(attribute == HSA_ISA_INFO_NAME, "ISA attribute %#x is not modelled", attribute);
  memcpy(value, name, length);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *), void *data) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (int index = 0; index < pool_count && status == HSA_STATUS_SUCCESS; index++)
    if (pools[index].owner == agent_of(agent))
      status = callback((hsa_amd_memory_pool_t){(uint64_t)&pools[index]}, data);
  return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const struct pool *pool = pool_of(memory_pool);
  switch (attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return ANSWER(hsa_amd_segment_t, pool->segment);
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
    return ANSWER(size_t, pool->size);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    return ANSWER(bool, pool->segment == HSA_AMD_SEGMENT_GLOBAL);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
    REQUIRE(pool->segment == HSA_AMD_SEGMENT_GLOBAL, "only a global pool has flags");
    return ANSWER(uint32_t, pool->flags);
  default:
    breach("pool attribute %#x is not modelled", attribute);
  }
}

// No GPU has a large BAR.
hsa_amd_memory_pool_access_t pool_access(const struct agent *agent, const struct pool *pool) {
  if (agent == pool->owner || (!agent->is_gpu && !pool->owner->is_gpu))
    return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  bool is_linked = agent->is_gpu && mock_setting("LINKED");
  return pool->owner->is_gpu && !is_linked ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
                                           : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent,
                                                hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const struct agent *user = agent_of(agent);
  const struct pool *pool = pool_of(memory_pool);
  hsa_amd_memory_pool_access_t access = pool_access(user, pool);
  bool has_link = access == HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
    return ANSWER(hsa_amd_memory_pool_access_t, access);
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS)
    return ANSWER(uint32_t, has_link);
  REQUIRE(attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO && has_link,
          "there is no link to describe");
  bool is_near = pool->owner->number == CPUS - 1 - user->number % 2;
  hsa_amd_memory_pool_link_info_t link = {.link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                          .numa_distance = is_near ? 20 : 52};
  return ANSWER(hsa_amd_memory_pool_link_info_t, link);
}

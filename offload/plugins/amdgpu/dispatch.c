#include "dispatch.h"

#include "base/basics.h"

#include <hsa/amd_hsa_queue.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum {
  // For kernels whose stack the compiler cannot bound. LLVM's runtime gives as much.
  DEFAULT_STACK_BYTES = 16 << 10,
  // What the hardware's scratch size field holds: 8191 KiB for a wave.
  MAX_PRIVATE_BYTES_PER_WAVE = 8191 << 10,
  KERNARG_ALIGNMENT = 64,
};

// What follows a kernel's own arguments in code objects of versions 5 and 6. A kernel that reads
// none of it has no room for it.
struct hidden_arguments {
  uint32_t block_count[3];
  uint16_t group_size[3];
  uint16_t remainder[3];
  uint8_t reserved0[16];
  uint64_t global_offset[3];
  uint16_t grid_dimensions;
  uint8_t services[54]; // the printf, hostcall and heap buffers of HIP and OpenCL
  uint32_t dynamic_lds_size;
  uint8_t reserved1[68];
  uint32_t private_base, shared_base; // read before gfx9
  const hsa_queue_t *queue;
  uint8_t reserved2[48];
};
_Static_assert(offsetof(struct hidden_arguments, grid_dimensions) == 64, "the compiler's layout");
_Static_assert(offsetof(struct hidden_arguments, dynamic_lds_size) == 120, "the compiler's layout");
_Static_assert(offsetof(struct hidden_arguments, queue) == 200, "the compiler's layout");
_Static_assert(sizeof(struct hidden_arguments) == 256, "the compiler's layout");

static const struct amdgpu_kernel *kernel_of(const struct plugin_launch *launch) {
  return (const struct amdgpu_kernel *)launch->kernel;
}

static uint16_t dimensions_of(const struct plugin_launch *launch) {
  uint16_t count = 3;
  while (count > 1 && launch->teams[count - 1] == 1 && launch->threads[count - 1] == 1)
    count--;
  return count;
}

static plugin_error check_shape(const struct amdgpu_agent *agent,
                                const struct plugin_launch *launch) {
  const uint32_t *threads = launch->threads;
  uint64_t limit = smaller(kernel_of(launch)->metadata->max_threads, agent->properties.max_threads);
  uint64_t team_size = 1;
  for (int axis = 0; axis < 3; axis++) {
    team_size *= threads[axis];
    if (team_size == 0 || team_size > limit)
      return plugin_fail("a team of %u x %u x %u threads is outside the kernel's limit of %" PRIu64,
                         threads[0], threads[1], threads[2], limit);
    uint64_t work_items = (uint64_t)launch->teams[axis] * threads[axis];
    if (work_items == 0 || work_items > UINT32_MAX)
      return plugin_fail("%u teams of %u threads are outside the limit of %u threads in a grid",
                         launch->teams[axis], threads[axis], UINT32_MAX);
  }
  return NULL;
}

static plugin_error size_segments(const struct amdgpu_agent *agent, size_t stack_bytes,
                                  const struct plugin_launch *launch,
                                  hsa_kernel_dispatch_packet_t *packet) {
  const struct kernel_metadata *kernel = kernel_of(launch)->metadata;
  uint64_t group_bytes = (uint64_t)kernel->group_bytes + launch->dynamic_shared_bytes;
  if (group_bytes > agent->properties.shared_bytes_per_team)
    return plugin_fail("%" PRIu64 " bytes of shared memory are above a team's limit of %zu",
                       group_bytes, agent->properties.shared_bytes_per_team);
  uint64_t private_bytes = kernel->private_bytes;
  if (kernel->has_dynamic_stack)
    private_bytes += stack_bytes ? smaller(stack_bytes, UINT32_MAX) : DEFAULT_STACK_BYTES;
  uint32_t private_limit = MAX_PRIVATE_BYTES_PER_WAVE / kernel->wave_size;
  if (private_bytes > private_limit)
    return plugin_fail("a stack of %" PRIu64 " bytes is above a thread's limit of %u%s",
                       private_bytes, private_limit,
                       kernel->has_dynamic_stack ? ": lower LIBOMPTARGET_STACK_SIZE" : "");
  packet->group_segment_size = group_bytes;
  packet->private_segment_size = private_bytes;
  return NULL;
}

plugin_error amdgpu_dispatch_prepare(const struct amdgpu_agent *agent, size_t stack_bytes,
                                     const struct plugin_launch *launch,
                                     hsa_kernel_dispatch_packet_t *packet) {
  const struct amdgpu_kernel *kernel = kernel_of(launch);
  if (launch->argument_count != kernel->metadata->argument_count)
    return plugin_fail("the kernel takes %u arguments and was given %u",
                       kernel->metadata->argument_count, launch->argument_count);
  TRY(check_shape(agent, launch));
  *packet = (hsa_kernel_dispatch_packet_t){
      .setup = dimensions_of(launch) << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
      .workgroup_size_x = launch->threads[0],
      .workgroup_size_y = launch->threads[1],
      .workgroup_size_z = launch->threads[2],
      .grid_size_x = launch->teams[0] * launch->threads[0],
      .grid_size_y = launch->teams[1] * launch->threads[1],
      .grid_size_z = launch->teams[2] * launch->threads[2],
      .kernel_object = atomic_load_explicit(&kernel->object, memory_order_relaxed),
  };
  return size_segments(agent, stack_bytes, launch, packet);
}

size_t amdgpu_dispatch_kernarg_size(const struct plugin_launch *launch) {
  size_t written = launch->argument_count * sizeof(void *) + sizeof(struct hidden_arguments);
  size_t read = kernel_of(launch)->metadata->kernarg_bytes;
  return round_up(larger(read, written), KERNARG_ALIGNMENT);
}

void amdgpu_dispatch_write_kernargs(const struct plugin_launch *launch, const hsa_queue_t *queue,
                                    void *kernargs) {
  size_t explicit_bytes = launch->argument_count * sizeof(void *);
  if (explicit_bytes)
    memcpy(kernargs, (const void *)launch->arguments, explicit_bytes);
  if (kernel_of(launch)->metadata->kernarg_bytes <= explicit_bytes)
    return;
  const amd_queue_t *amd_queue = (const amd_queue_t *)queue;
  *(struct hidden_arguments *)((char *)kernargs + explicit_bytes) = (struct hidden_arguments){
      .block_count = {launch->teams[0], launch->teams[1], launch->teams[2]},
      .group_size = {launch->threads[0], launch->threads[1], launch->threads[2]},
      .grid_dimensions = dimensions_of(launch),
      .dynamic_lds_size = launch->dynamic_shared_bytes,
      .private_base = amd_queue->private_segment_aperture_base_hi,
      .shared_base = amd_queue->group_segment_aperture_base_hi,
      .queue = queue,
  };
}

// The vector registers that a SIMD has for each lane of its waves. HSA does not tell. Some RDNA
// parts have half as many again, which only makes the estimate cautious.
static uint32_t registers_per_lane(const struct amdgpu_agent *agent) {
  const char *target = agent->targets[0];
  if (strncmp(target, "gfx1", 4) == 0)
    return 1024;
  bool is_unified = strncmp(target, "gfx90a", 6) == 0 || strncmp(target, "gfx94", 5) == 0 ||
                    strncmp(target, "gfx95", 5) == 0;
  return is_unified ? 512 : 256;
}

uint32_t amdgpu_dispatch_resident_teams(const struct amdgpu_agent *agent,
                                        const struct amdgpu_kernel *kernel, uint32_t threads,
                                        uint32_t dynamic_shared_bytes) {
  const struct kernel_metadata *metadata = kernel->metadata;
  uint64_t waves = agent->waves_per_unit;
  if (metadata->vector_registers) {
    uint64_t per_simd = registers_per_lane(agent) / round_up(metadata->vector_registers, 8);
    waves = smaller(waves, per_simd * agent->simds_per_unit);
  }
  uint64_t teams = waves * metadata->wave_size / round_up(threads, metadata->wave_size);
  uint64_t shared_bytes = (uint64_t)metadata->group_bytes + dynamic_shared_bytes;
  if (shared_bytes)
    teams = smaller(teams, agent->properties.shared_bytes_per_team / shared_bytes);
  return teams ? teams : 1;
}

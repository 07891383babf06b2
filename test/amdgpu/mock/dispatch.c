#include "dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PRIVATE_BYTES_PER_WAVE = 8191 << 10 };

static hsa_mock_kernel *stand_in;

void hsa_mock_set_kernel(hsa_mock_kernel *kernel) {
  ENTER();
  stand_in = kernel;
}

static void check_grid(const hsa_kernel_dispatch_packet_t *packet, const struct symbol *kernel) {
  const uint64_t group[] = {packet->workgroup_size_x, packet->workgroup_size_y,
                            packet->workgroup_size_z};
  const uint64_t grid[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
  REQUIRE(packet->setup >= 1 && packet->setup <= 3, "a grid has 1, 2 or 3 dimensions");
  for (int axis = 0; axis < 3; axis++) {
    REQUIRE(group[axis] > 0 && grid[axis] >= group[axis],
            "a grid counts work-items, and holds a work-group at least");
    REQUIRE(axis < packet->setup || grid[axis] == 1, "an unused dimension must be 1");
    REQUIRE(grid[axis] % group[axis] == 0, "OpenMP's kernels take only whole work-groups");
  }
  uint64_t limit = field(kernel->metadata, ".max_flat_workgroup_size").via.u64;
  REQUIRE(group[0] * group[1] * group[2] <= limit, "%s takes work-groups of at most %lu",
          kernel->name, limit);
}

static void check_segments(const hsa_kernel_dispatch_packet_t *packet,
                           const struct symbol *kernel) {
  const struct descriptor *descriptor = &kernel->descriptor;
  REQUIRE(packet->group_segment_size >= descriptor->group_bytes &&
              packet->group_segment_size <= GROUP_SEGMENT_BYTES,
          "a group segment of %u bytes does not suit %s", packet->group_segment_size, kernel->name);
  bool needs_more = descriptor->code_properties & DESCRIPTOR_DYNAMIC_STACK;
  uint64_t lanes = descriptor->code_properties & DESCRIPTOR_WAVE_32 ? 32 : 64;
  REQUIRE(packet->private_segment_size >= descriptor->private_bytes + needs_more &&
              packet->private_segment_size * lanes <= MAX_PRIVATE_BYTES_PER_WAVE,
          "a private segment of %u bytes does not suit %s", packet->private_segment_size,
          kernel->name);
}

// The services that the mock does not offer must be null.
static uint64_t hidden_value(msgpack_object kind, const struct dispatch *dispatch,
                             const amd_queue_t *queue) {
  const hsa_kernel_dispatch_packet_t *packet = &dispatch->packet;
  const struct {
    const char *kind;
    uint64_t value;
  } values[] = {
      {"hidden_block_count_x", packet->grid_size_x / packet->workgroup_size_x},
      {"hidden_block_count_y", packet->grid_size_y / packet->workgroup_size_y},
      {"hidden_block_count_z", packet->grid_size_z / packet->workgroup_size_z},
      {"hidden_group_size_x", packet->workgroup_size_x},
      {"hidden_group_size_y", packet->workgroup_size_y},
      {"hidden_group_size_z", packet->workgroup_size_z},
      {"hidden_grid_dims", packet->setup},
      {"hidden_dynamic_lds_size",
       packet->group_segment_size - dispatch->kernel->descriptor.group_bytes},
      {"hidden_private_base", queue->private_segment_aperture_base_hi},
      {"hidden_shared_base", queue->group_segment_aperture_base_hi},
      {"hidden_queue_ptr", (uint64_t)queue},
  };
  for (size_t index = 0; index < sizeof values / sizeof *values; index++)
    if (text_is(kind, values[index].kind))
      return values[index].value;
  return 0;
}

static msgpack_object_array arguments_of(const struct dispatch *dispatch) {
  msgpack_object arguments = field(dispatch->kernel->metadata, ".args");
  return arguments.type == MSGPACK_OBJECT_ARRAY ? arguments.via.array : (msgpack_object_array){0};
}

static uint64_t value_of(const struct dispatch *dispatch, msgpack_object argument) {
  uint64_t value = 0;
  uint64_t size = field(argument, ".size").via.u64;
  REQUIRE(size <= sizeof value, "arguments above 8 bytes are not modelled");
  memcpy(&value, (char *)dispatch->kernargs + field(argument, ".offset").via.u64, size);
  return value;
}

static void check_hidden_arguments(struct dispatch *dispatch, const amd_queue_t *queue) {
  msgpack_object_array arguments = arguments_of(dispatch);
  for (uint32_t index = 0; index < arguments.size; index++) {
    msgpack_object kind = field(arguments.ptr[index], ".value_kind");
    if (text_is(kind, "by_value") || text_is(kind, "global_buffer")) {
      dispatch->argument_count++;
      continue;
    }
    uint64_t got = value_of(dispatch, arguments.ptr[index]);
    uint64_t wanted = hidden_value(kind, dispatch, queue);
    REQUIRE(got == wanted, "%.*s of %s is %#lx and should be %#lx", (int)kind.via.str.size,
            kind.via.str.ptr, dispatch->kernel->name, got, wanted);
  }
}

static void take_kernargs(struct dispatch *dispatch, const struct agent *gpu) {
  const void *address = dispatch->packet.kernarg_address;
  size_t size = dispatch->kernel->descriptor.kernarg_bytes;
  if (size == 0)
    return;
  // The runtime rounds both the size and the alignment to 16.
  struct block *block = block_for(gpu, address, (size + 15) / 16 * 16, "a kernarg segment");
  REQUIRE(block->pool && block->pool->flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
          "a kernarg segment is not from a kernarg pool");
  REQUIRE((uintptr_t)address % 16 == 0, "a kernarg segment is not aligned to 16");
  dispatch->kernarg_block = block;
  block->users++;
  dispatch->kernargs = memcpy(malloc(size), address, size);
}

void dispatch_accept(struct dispatch *dispatch, const hsa_kernel_dispatch_packet_t *packet,
                     const struct agent *gpu, const amd_queue_t *queue) {
  *dispatch = (struct dispatch){.packet = *packet};
  REQUIRE(!packet->reserved0 && !packet->reserved2, "a packet's reserved fields must be 0");
  dispatch->kernel = kernel_of(gpu, packet->kernel_object, &dispatch->executable);
  dispatch->executable->dispatches++;
  check_grid(packet, dispatch->kernel);
  check_segments(packet, dispatch->kernel);
  take_kernargs(dispatch, gpu);
  check_hidden_arguments(dispatch, queue);
}

// A pointer to memory that the runtime does not know may be one that the kernel never follows.
static void check_pointers(const struct dispatch *dispatch, const struct agent *gpu) {
  msgpack_object_array arguments = arguments_of(dispatch);
  for (uint32_t index = 0; index < dispatch->argument_count; index++) {
    const void *pointer = (const void *)value_of(dispatch, arguments.ptr[index]);
    if (text_is(field(arguments.ptr[index], ".value_kind"), "global_buffer") && block_at(pointer))
      block_for(gpu, pointer, 1, "a kernel's argument");
  }
}

hsa_status_t dispatch_run(const struct dispatch *dispatch, const struct agent *gpu) {
  const hsa_kernel_dispatch_packet_t *packet = &dispatch->packet;
  REQUIRE(!dispatch->kernargs || memcmp(dispatch->kernargs, packet->kernarg_address,
                                        dispatch->kernel->descriptor.kernarg_bytes) == 0,
          "a kernarg segment is changed before its dispatch is complete");
  check_pointers(dispatch, gpu);
  const char *symbol = dispatch->kernel->name;
  const char *name = strndupa(symbol, strlen(symbol) - strlen(".kd"));
  if (mock.traces)
    fprintf(stderr, "GPU %d runs %s: %u groups of %u, group segment %u, private segment %u\n",
            gpu->number, name, packet->grid_size_x / packet->workgroup_size_x,
            packet->workgroup_size_x, packet->group_segment_size, packet->private_segment_size);

  hsa_mock_kernel *given = stand_in;
  void *twin = twin_find(&dispatch->executable->twin, name);
  hsa_status_t status = HSA_STATUS_SUCCESS;
  blocks_reveal_all(gpu->bit);
  pthread_mutex_unlock(&mock_lock);
  if (given)
    status = given(name, packet);
  else if (twin)
    twin_run(twin, gpu->number, dispatch->kernargs, dispatch->argument_count);
  pthread_mutex_lock(&mock_lock);
  blocks_hide_after_work();
  return status;
}

void dispatch_end(struct dispatch *dispatch) {
  if (dispatch->kernarg_block)
    dispatch->kernarg_block->users--;
  dispatch->executable->dispatches--;
  free(dispatch->kernargs);
  dispatch->kernargs = NULL;
}

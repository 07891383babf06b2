// The mock's checks can fail: each mistake below must end its process with the words beside it.
// RUN: %code-object-22 -mcpu=gfx90a -o kernels.so
// RUN: %compile
// RUN: ulimit -c 0; env HSA_MOCK_GPUS=gfx90a:sramecc+:xnack-,gfx90a:sramecc+:xnack- %run
#include "amdgpu/agents.h"
#include "fixture.h"
#include "mistakes.h"

// A sound dispatch, ready to be spoiled and sent.
static struct fixture fixture;
static hsa_agent_t gpu;
static hsa_agent_t other_gpu;
static hsa_queue_t *queue;
static hsa_kernel_dispatch_packet_t packet;
static char *kernargs;
static char *pinned;
static char *on_device;
static hsa_signal_t done;
static hsa_signal_t spare;

static hsa_status_t keep_packet(const char *name, const hsa_kernel_dispatch_packet_t *sent) {
  packet = *sent;
  return HSA_STATUS_SUCCESS;
}

static void borrow_packet(const char *kernel) {
  hsa_mock_set_kernel(keep_packet);
  OK(launch_plain(fixture.queue, kernel_named(&fixture, kernel), on_device, 0));
  OK(finish(&fixture));
  hsa_mock_set_kernel(NULL);
  packet.completion_signal = done;
  kernargs = packet.kernarg_address;
  *(hsa_queue_t **)(kernargs + 24 + 200) = queue;
}

static void prepare(void) {
  fixture = set_up("kernels.so", (struct device_options){0});
  gpu = amdgpu_agents[0].handle;
  other_gpu = amdgpu_agents[1].handle;
  hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue);
  pinned = allocate(&fixture, MEMORY_PINNED, 4096);
  on_device = allocate(&fixture, MEMORY_DEVICE, 4096);
  hsa_amd_signal_create(1, 0, NULL, 0, &done);
  hsa_amd_signal_create(1, 0, NULL, 0, &spare);
  borrow_packet("hidden");
}

static hsa_kernel_dispatch_packet_t *send_packet(void) {
  hsa_mock_hold(true);
  uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  hsa_kernel_dispatch_packet_t *slot = (hsa_kernel_dispatch_packet_t *)queue->base_address + index;
  memcpy(slot, &packet, sizeof packet);
  hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
  return slot;
}

static void let_run(void) {
  hsa_mock_hold(false);
  while (hsa_signal_load_scacquire(done) > 0)
    usleep(20);
}

static void start_copy(void *to, const void *from, size_t size, const hsa_signal_t *after) {
  hsa_mock_hold(true);
  hsa_amd_memory_async_copy(to, gpu, from, gpu, size, after != NULL, after, spare);
}

static void free_reader_early(void) {
  hsa_code_object_reader_t reader;
  hsa_executable_t executable;
  hsa_code_object_reader_create_from_memory(fixture.file.bytes, fixture.file.size, &reader);
  hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL,
                            &executable);
  hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL);
  hsa_code_object_reader_destroy(reader);
}

static void ring_past_the_end(void) {
  hsa_queue_add_write_index_relaxed(queue, queue->size + 1);
  hsa_signal_store_screlease(queue->doorbell_signal, queue->size);
}

static void flood_with_large_copies(void) {
  enum { SIZE = 1 << 20, COPIES = 33 };
  char *memory = allocate(&fixture, MEMORY_DEVICE, (size_t)2 * SIZE);
  hsa_signal_store_screlease(spare, COPIES);
  for (int count = 0; count < COPIES; count++)
    start_copy(memory, memory + SIZE, SIZE, NULL);
}

static void fault_in_queue(void) {
  setenv("HSA_MOCK_FAULT", "memory:1", true);
  OK(launch_plain(fixture.queue, kernel_named(&fixture, "plain"), NULL, 0));
  FAILS(finish(&fixture), "memory fault");
}

static void freeze_an_executable(void) {
  hsa_executable_t executable;
  hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL,
                            &executable);
  hsa_executable_freeze(executable, NULL);
}

// Without their barrier bits, packets do overtake each other.
static void overtake(void) {
  enum { PACKETS = 32 };
  packet.header &= ~(1 << HSA_PACKET_HEADER_BARRIER);
  hsa_signal_store_screlease(done, PACKETS);
  for (int count = 0; count < PACKETS; count++)
    send_packet();
  let_run();
  CHECK(hsa_mock_counts().overtakings > 0);
}

static void check_packets(void) {
  CAUGHT("a packet of type 1", packet.header ^= 3, send_packet());
  CAUGHT("is not a packet header", packet.header |= 1 << 15, send_packet());
  CAUGHT("fences of system scope", packet.header ^= 3 << 9, send_packet());
  CAUGHT("fences of system scope", packet.header ^= 3 << 11, send_packet());
  CAUGHT("reserved fields", packet.reserved2 = 1, send_packet());
  CAUGHT("1, 2 or 3 dimensions", packet.setup = 0, send_packet());
  CAUGHT("a grid counts work-items", packet.workgroup_size_x = 64, send_packet());
  CAUGHT("an unused dimension", packet.grid_size_y = 2, send_packet());
  CAUGHT("only whole work-groups", packet.workgroup_size_x = 2, packet.grid_size_x = 3,
         send_packet());
  CAUGHT("at most 384", borrow_packet("bounded"), packet.workgroup_size_x = 385,
         packet.grid_size_x = 385, send_packet());
  CAUGHT("a group segment of 19999", borrow_packet("bounded"), packet.group_segment_size--,
         send_packet());
  CAUGHT("a group segment of 65537", packet.group_segment_size = 65537, send_packet());
  CAUGHT("a private segment", borrow_packet("calls_indirectly"),
         packet.private_segment_size -= 16384, send_packet());
  CAUGHT("is not a kernel", packet.kernel_object += 4, send_packet());
  CAUGHT("changed after its doorbell", send_packet()->grid_size_x = 2, let_run());
  CAUGHT("not reserved", hsa_signal_store_screlease(queue->doorbell_signal, 5));
  CAUGHT("a full queue", ring_past_the_end());
  CAUGHT("destroyed with packets pending", send_packet(), hsa_queue_destroy(queue));
}

static void check_arguments(void) {
  CAUGHT("hidden_block_count_x of hidden.kd is 0x1 and should be 0x2", packet.grid_size_x = 2,
         send_packet());
  CAUGHT("hidden_group_size_z", kernargs[24 + 16] = 0, send_packet());
  CAUGHT("hidden_global_offset_x", kernargs[24 + 40] = 1, send_packet());
  CAUGHT("hidden_dynamic_lds_size", packet.group_segment_size = 8, send_packet());
  CAUGHT("hidden_queue_ptr", kernargs[24 + 200] ^= 1, send_packet());
  CAUGHT("not from a kernarg pool", packet.kernarg_address = pinned, send_packet());
  CAUGHT("not aligned to 16", packet.kernarg_address = kernargs + 8, send_packet());
  CAUGHT("changed before its dispatch is complete", send_packet(), kernargs[16] = 1, let_run());
  CAUGHT("a kernel's argument", send_packet(), hsa_amd_memory_pool_free(on_device), let_run());
}

static void check_signals(void) {
  CAUGHT("would go negative", send_packet(), send_packet());
  CAUGHT("is set while pending work uses it", send_packet(), hsa_signal_store_screlease(done, 1));
  CAUGHT("is set while pending work uses it", hsa_signal_store_screlease(done, 0),
         start_copy(on_device, pinned, 8, &done), hsa_signal_store_screlease(done, 1));
  CAUGHT("is destroyed while pending work uses it", send_packet(), hsa_signal_destroy(done));
  CAUGHT("is not a live signal", hsa_signal_destroy(done), send_packet());
  CAUGHT("no submitted work will bring to 0", start_copy(on_device, pinned, 8, &done));
  CAUGHT("a doorbell can only be stored to", hsa_signal_load_scacquire(queue->doorbell_signal));
}

static void check_memory(void) {
  ENDS_WITH(SIGSEGV, "", *(volatile char *)on_device = 1);
  CAUGHT("is not memory that the runtime knows", start_copy(on_device, &packet, 8, NULL));
  CAUGHT("passes the end", start_copy(on_device + 1, pinned, 4096, NULL));
  CAUGHT("overlaps", start_copy(on_device, on_device + 4, 8, NULL));
  CAUGHT("never signalled", start_copy(on_device, pinned, 0, NULL));
  CAUGHT("has been freed", hsa_amd_memory_pool_free(pinned),
         start_copy(on_device, pinned, 8, NULL));
  CAUGHT("is freed while pending work uses it", start_copy(on_device, pinned, 8, NULL),
         hsa_amd_memory_pool_free(pinned));
  CAUGHT("is not a live allocation", hsa_amd_memory_pool_free(pinned + 8));
  CAUGHT("out of the reach of GPU 0", hsa_amd_agents_allow_access(1, &other_gpu, NULL, pinned),
         start_copy(on_device, pinned, 8, NULL));
  CAUGHT("out of the reach of GPU 1",
         hsa_amd_memory_async_copy(on_device, gpu, pinned, other_gpu, 8, 0, NULL, spare));
  CAUGHT("never allowed", hsa_amd_agents_allow_access(1, &other_gpu, NULL, on_device));
}

static void check_endless_waits(void) {
  CAUGHT("a copy would block", flood_with_large_copies());
  CAUGHT("never returns", fault_in_queue(), hsa_queue_destroy(plugin->native_queue(fixture.queue)));
  CAUGHT("freezing waits", fault_in_queue(), freeze_an_executable());
}

int main(void) {
  ENDS_WITH(0, "", send_packet(), start_copy(pinned, on_device, 8, &done), let_run());
  ENDS_WITH(0, "", overtake());
  check_packets();
  check_arguments();
  check_signals();
  check_memory();
  check_endless_waits();
  CAUGHT("after the last hsa_shut_down", hsa_shut_down(), send_packet());
  CAUGHT("destroyed before its executable", free_reader_early());
  CAUGHT("while its kernels are in flight", send_packet(),
         plugin->unload_image(fixture.device, fixture.image));
}

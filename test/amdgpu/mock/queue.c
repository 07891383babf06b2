// Hardware queues and their packets.
#include "dispatch.h"
#include "engine.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_QUEUES = 24, FAULT_ADDRESS = 0xbad000 };

union packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
};

struct queue {
  amd_queue_t visible;
  bool is_alive, had_memory_fault;
  struct agent *gpu;
  struct lane lane;
  union packet *ring;
  bool is_rung[MAX_QUEUE_PACKETS]; // for each slot, until its packet is taken
  struct packet_work **taken;      // for each slot, until its packet is complete
  // read <= complete <= rung <= written. The read index trails, as the hardware's may.
  uint64_t read, complete, rung, written;
  void (*on_error)(hsa_status_t, hsa_queue_t *, void *);
  void *error_data;
};

struct packet_work {
  struct work work;
  struct queue *queue;
  uint32_t slot;
  union packet packet; // as it was at the doorbell
  struct dispatch dispatch;
};

static struct queue *queue_of(const hsa_queue_t *visible) {
  struct queue *queue = (struct queue *)visible;
  REQUIRE(queue && queue->is_alive, "%p is not a live queue", (const void *)visible);
  return queue;
}

static uint32_t size_of(const struct queue *queue) { return queue->visible.hsa_queue.size; }

static unsigned header_field(uint16_t header, int offset, int width) {
  return header >> offset & ((1U << width) - 1);
}

static void stop(struct queue *queue, hsa_status_t status) {
  queue->lane.is_stopped = mock.has_faulted = true;
  REQUIRE(queue->on_error, "a queue without a callback has an error, on which ROCm aborts");
  pthread_mutex_unlock(&mock_lock);
  queue->on_error(status, &queue->visible.hsa_queue, queue->error_data);
  pthread_mutex_lock(&mock_lock);
}

// Like ROCm, it reports a memory fault to the system's handler alone.
static bool run_kernel(struct packet_work *work) {
  struct queue *queue = work->queue;
  if (fault_is_due("memory")) {
    queue->lane.is_stopped = queue->had_memory_fault = true;
    REQUIRE(engine_memory_fault(queue->gpu, FAULT_ADDRESS),
            "no handler took a memory fault, on which ROCm aborts");
    return false;
  }
  hsa_status_t status = fault_is_due("trap")      ? HSA_STATUS_ERROR_EXCEPTION
                        : fault_is_due("scratch") ? HSA_STATUS_ERROR_OUT_OF_RESOURCES
                                                  : dispatch_run(&work->dispatch, queue->gpu);
  if (status != HSA_STATUS_SUCCESS)
    stop(queue, status);
  return status == HSA_STATUS_SUCCESS;
}

static bool run_packet(struct work *base) {
  struct packet_work *work = (struct packet_work *)base;
  struct queue *queue = work->queue;
  REQUIRE(memcmp((char *)&queue->ring[work->slot], (char *)&work->packet, sizeof work->packet) == 0,
          "a packet is changed after its doorbell");
  bool is_complete = base->is_barrier_packet || run_kernel(work);
  if (!base->is_barrier_packet)
    dispatch_end(&work->dispatch);
  queue->taken[work->slot] = NULL;
  while (is_complete && queue->complete < queue->rung &&
         !queue->taken[queue->complete % size_of(queue)])
    queue->complete++;
  return is_complete;
}

static void accept_barrier(struct packet_work *work) {
  const hsa_barrier_and_packet_t *barrier = &work->packet.barrier;
  REQUIRE(!barrier->reserved0 && !barrier->reserved1 && !barrier->reserved2,
          "a packet's reserved fields must be 0");
  work->work.is_barrier_packet = true;
  for (int index = 0; index < MAX_DEPENDENCES; index++)
    work->work.dependences[index] = signal_await(barrier->dep_signal[index]);
}

static void accept_packet(struct queue *queue, uint32_t slot) {
  struct packet_work *work = calloc(1, sizeof *work);
  *work = (struct packet_work){.work = {.gpu = queue->gpu, .lane = &queue->lane, .run = run_packet},
                               .queue = queue,
                               .slot = slot};
  memcpy(&work->packet, &queue->ring[slot], sizeof work->packet);
  uint16_t header = work->packet.header;
  unsigned type = header_field(header, HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE);
  unsigned acquire = header_field(header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, 2);
  unsigned release = header_field(header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE, 2);
  REQUIRE(header >> 13 == 0 && acquire <= HSA_FENCE_SCOPE_SYSTEM &&
              release <= HSA_FENCE_SCOPE_SYSTEM,
          "%#x is not a packet header", header);
  work->work.has_barrier_bit = header_field(header, HSA_PACKET_HEADER_BARRIER, 1);
  if (type == HSA_PACKET_TYPE_BARRIER_AND) {
    accept_barrier(work);
  } else {
    REQUIRE(type == HSA_PACKET_TYPE_KERNEL_DISPATCH, "a packet of type %u is rung", type);
    // HSA allows less between kernels, but the mock has no caches in which stale data could show.
    REQUIRE(acquire == HSA_FENCE_SCOPE_SYSTEM && release == HSA_FENCE_SCOPE_SYSTEM,
            "a kernel needs fences of system scope to share data with the host or a copy");
    dispatch_accept(&work->dispatch, &work->packet.dispatch, queue->gpu, &queue->visible);
  }
  work->work.completion = signal_promise(work->packet.dispatch.completion_signal);
  queue->taken[slot] = work;
  engine_submit(&work->work);
}

static void ring_doorbell(void *rung_queue, hsa_signal_value_t index) {
  struct queue *queue = rung_queue;
  REQUIRE((uint64_t)index < queue->written, "the doorbell names a packet that is not reserved");
  REQUIRE((uint64_t)index - queue->read < size_of(queue), "a packet is written to a full queue");
  // Packets are taken in order, so this one may have to wait for another producer's.
  queue->is_rung[index % size_of(queue)] = true;
  for (uint32_t slot; queue->is_rung[slot = queue->rung % size_of(queue)]; queue->rung++) {
    queue->is_rung[slot] = false;
    accept_packet(queue, slot);
  }
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
  ENTER();
  struct queue *asked = queue_of(queue);
  uint64_t answer = asked->read;
  for (; asked->read < asked->complete; asked->read++)
    asked->ring[asked->read % queue->size].header = HSA_PACKET_TYPE_INVALID;
  return answer;
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t value) {
  ENTER();
  return (queue_of(queue)->written += value) - value;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_segment_size, uint32_t group_segment_size,
                              hsa_queue_t **queue) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  (void)private_segment_size, (void)group_segment_size;
  REQUIRE(agent_of(agent)->is_gpu && type <= HSA_QUEUE_TYPE_SINGLE, "no such queue is modelled");
  REQUIRE(__builtin_popcount(size) == 1 && size <= MAX_QUEUE_PACKETS,
          "a queue's size must be a power of 2 within the agent's limit");
  if (mock.counts.queues == MAX_QUEUES)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  size = size < MIN_QUEUE_PACKETS ? MIN_QUEUE_PACKETS : size;
  struct queue *created = new_record(sizeof *created);
  *created = (struct queue){.is_alive = true,
                            .gpu = agent_of(agent),
                            .ring = new_record(size * sizeof *created->ring),
                            .taken = new_record(size * sizeof *created->taken),
                            .on_error = callback,
                            .error_data = data};
  for (uint32_t slot = 0; slot < size; slot++)
    created->ring[slot].header = HSA_PACKET_TYPE_INVALID;
  struct signal *doorbell = signal_new(0);
  doorbell->ring = ring_doorbell;
  doorbell->queue = created;
  created->visible.group_segment_aperture_base_hi = 0x10000;
  created->visible.private_segment_aperture_base_hi = 0x20000;
  created->visible.hsa_queue = (hsa_queue_t){.type = type,
                                             .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                             .base_address = created->ring,
                                             .doorbell_signal = {(uint64_t)doorbell},
                                             .size = size,
                                             .id = (uint64_t)created};
  *queue = &created->visible.hsa_queue;
  mock.counts.queues++;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) {
  ENTER();
  struct queue *destroyed = queue_of(queue);
  REQUIRE(!destroyed->had_memory_fault, "destroying a queue after its memory fault never returns");
  REQUIRE(destroyed->complete == destroyed->written, "a queue is destroyed with packets pending");
  destroyed->is_alive = false;
  signal_end((struct signal *)queue->doorbell_signal.handle);
  mock.counts.queues--;
  return HSA_STATUS_SUCCESS;
}

// HSA has no stream: kernels go to a hardware queue and copies to the copy engines. A queue here is
// a chain of steps, each with a signal, in which a step waits on the GPU for the one before it:
//
//   step                  waits by
//   copy after any step   the copy's dependence signal
//   packet after packet   the packet's barrier bit
//   packet after copy     a barrier packet on the copy's signal
//
// A step waits only for steps that are already submitted, so engines that work in order cannot
// deadlock. A mark costs the GPU nothing: it is a number on the newest step.
//
// A submitter waits only in `pause_for_gpu`, where it prints for kernels and sees faults, and never
// inside the runtime, which would wait for ever behind a kernel that needs either.
//
// One thread at a time adds steps, and any thread retires them, oldest first. `lock` guards the
// steps, and is never held across a submission or a wait. Pollers take it only when
// `oldest_signal` shows that there is a step to retire. That signal may by then serve another
// step, which makes the poller look in vain or look again later, and does no harm.
#include "queue.h"

#include "dispatch.h"
#include "memory.h"
#include "output.h"
#include "packets.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
  MAX_STEPS = 1024,
  // The runtime does large copies by kernel, through one queue of 64 packets for the whole GPU.
  // Each takes two, and hsa_amd_memory_async_copy spins while that queue is full.
  SMALLEST_KERNEL_COPY = 1 << 20,
  MAX_KERNEL_COPIES = 64 / 2 / AMDGPU_QUEUES_PER_DEVICE,
  KERNARG_RING_BYTES = 512 << 10,
  NAP_NANOSECONDS = 20000,
};

struct step {
  struct completion *done;
  struct completion *previous, *other; // what it waits for by signal, or NULL
  uint64_t mark;                       // or 0
  uint64_t kernarg_end;                // the ring is free up to here once the step is done
  bool is_copy, is_kernel_copy;
};

struct amdgpu_queue {
  struct amdgpu_device *device;
  struct device_output *output;
  hsa_queue_t *hardware;
  char *kernarg_ring;
  size_t smallest_kernel_copy;
  atomic_bool is_lent; // through interop, so that it may hold packets of the program's

  // The submitter's. Positions in the kernarg ring never wrap.
  uint64_t kernarg_end;

  pthread_mutex_t lock;
  uint64_t added, retired; // step n is steps[n % MAX_STEPS]
  uint64_t kernarg_start;
  int kernel_copies; // among the steps
  struct step steps[MAX_STEPS];

  // Written under the lock, and polled without it.
  _Atomic uint64_t oldest_signal; // its handle, or 0 if every step is retired
  _Atomic uint64_t passed;        // the last mark whose steps are done
  _Atomic uint64_t output_end;    // of what their kernels printed

  _Atomic uint64_t reached; // a passed mark whose output is out
};

static struct step *step_at(struct amdgpu_queue *queue, uint64_t number) {
  return &queue->steps[number % MAX_STEPS];
}

static hsa_signal_t signal_of(const struct completion *completion) {
  return completion ? completion->signal : (hsa_signal_t){0};
}

static void drop_signals(const struct step *step) {
  amdgpu_completion_drop(step->done);
  amdgpu_completion_drop(step->previous);
  amdgpu_completion_drop(step->other);
}

// ---- Retiring ----------------------------------------------------------------------------------

static void publish_oldest(struct amdgpu_queue *queue) {
  struct completion *oldest =
      queue->retired < queue->added ? step_at(queue, queue->retired)->done : NULL;
  // Pairs with the load in `retire`, which goes on to read the signal.
  atomic_store_explicit(&queue->oldest_signal, signal_of(oldest).handle, memory_order_release);
}

// Pairs with the load in amdgpu_queue_reached, and hands on what the signal's load acquired.
static void publish_mark(struct amdgpu_queue *queue, uint64_t mark) {
  atomic_store_explicit(&queue->output_end, amdgpu_output_end(queue->output), memory_order_relaxed);
  atomic_store_explicit(&queue->passed, mark, memory_order_release);
}

static void retire(struct amdgpu_queue *queue) {
  hsa_signal_t oldest = {atomic_load_explicit(&queue->oldest_signal, memory_order_acquire)};
  if (!oldest.handle || hsa.signal_load_scacquire(oldest) > 0)
    return;
  pthread_mutex_lock(&queue->lock);
  for (; queue->retired < queue->added; queue->retired++) {
    struct step *step = step_at(queue, queue->retired);
    hsa_signal_value_t value = hsa.signal_load_scacquire(step->done->signal);
    if (value < 0)
      amdgpu_device_set_fault(queue->device, "a copy by hsa_amd_memory_async_copy failed");
    if (value != 0)
      break;
    if (step->mark)
      publish_mark(queue, step->mark);
    queue->kernarg_start = step->kernarg_end;
    queue->kernel_copies -= step->is_kernel_copy;
    drop_signals(step);
  }
  publish_oldest(queue);
  pthread_mutex_unlock(&queue->lock);
}

uint64_t amdgpu_queue_reached(struct amdgpu_queue *queue) {
  retire(queue);
  // The acquire and the release pair with each other, between pollers.
  uint64_t reached = atomic_load_explicit(&queue->reached, memory_order_acquire);
  uint64_t passed = atomic_load_explicit(&queue->passed, memory_order_acquire);
  uint64_t output_end = atomic_load_explicit(&queue->output_end, memory_order_relaxed);
  if (amdgpu_output_print(queue->output) < output_end)
    return reached;
  while (reached < passed)
    if (atomic_compare_exchange_weak_explicit(&queue->reached, &reached, passed,
                                              memory_order_acq_rel, memory_order_acquire))
      return passed;
  return reached;
}

plugin_error amdgpu_queue_check(struct amdgpu_queue *queue) {
  retire(queue);
  plugin_error fault = amdgpu_device_fault(queue->device);
  if (fault)
    amdgpu_output_print_last(queue->output);
  else
    (void)amdgpu_output_print(queue->output);
  return fault;
}

static plugin_error pause_for_gpu(struct amdgpu_queue *queue) {
  (void)nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
  return amdgpu_queue_check(queue);
}

// ---- Adding ------------------------------------------------------------------------------------

// If there is room for a step, links it to the newest one.
static bool try_link(struct amdgpu_queue *queue, struct step *step) {
  pthread_mutex_lock(&queue->lock);
  bool has_room = queue->added - queue->retired < MAX_STEPS &&
                  step->kernarg_end - queue->kernarg_start <= KERNARG_RING_BYTES &&
                  queue->kernel_copies + step->is_kernel_copy <= MAX_KERNEL_COPIES;
  if (has_room && queue->retired < queue->added) {
    struct step *newest = step_at(queue, queue->added - 1);
    if (step->is_copy || newest->is_copy)
      step->previous = amdgpu_completion_share(newest->done);
  }
  pthread_mutex_unlock(&queue->lock);
  return has_room;
}

// Gives the step its signals. Waits if the queue is full.
static plugin_error begin_step(struct amdgpu_queue *queue, struct step *step) {
  plugin_error error = amdgpu_queue_check(queue);
  while (!error && !try_link(queue, step))
    error = pause_for_gpu(queue);
  if (!error)
    error = amdgpu_completion_take(&queue->device->completions, &step->done);
  if (error)
    drop_signals(step);
  return error;
}

static void add_step(struct amdgpu_queue *queue, const struct step *step) {
  queue->kernarg_end = step->kernarg_end;
  pthread_mutex_lock(&queue->lock);
  *step_at(queue, queue->added++) = *step;
  queue->kernel_copies += step->is_kernel_copy;
  publish_oldest(queue);
  pthread_mutex_unlock(&queue->lock);
}

plugin_error amdgpu_queue_copy(struct amdgpu_queue *queue, void *to, const void *from,
                               size_t size) {
  // The runtime would never signal an empty copy.
  if (size == 0)
    return NULL;
  struct step step = {.kernarg_end = queue->kernarg_end,
                      .is_copy = true,
                      .is_kernel_copy = size >= queue->smallest_kernel_copy};
  TRY(begin_step(queue, &step));
  // Each of the two agents must reach both buffers, and a CPU does not reach device memory.
  hsa_agent_t gpu = queue->device->agent->handle;
  plugin_error error =
      CALL_HSA(amd_memory_async_copy, to, gpu, from, gpu, size, step.previous != NULL,
               step.previous ? &step.previous->signal : NULL, step.done->signal);
  if (error)
    drop_signals(&step);
  else
    add_step(queue, &step);
  return error;
}

// hsa_amd_memory_fill blocks and cannot be ordered. Here each copy doubles the part that is filled.
plugin_error amdgpu_queue_fill(struct amdgpu_queue *queue, char *address, uint8_t value,
                               size_t size) {
  size_t filled = size < AMDGPU_PATTERN_BYTES ? size : AMDGPU_PATTERN_BYTES;
  TRY(amdgpu_queue_copy(queue, address, queue->device->buffers->patterns[value], filled));
  for (; filled < size; filled *= 2)
    TRY(amdgpu_queue_copy(queue, address + filled, address,
                          filled < size - filled ? filled : size - filled));
  return NULL;
}

// Room is judged after reserving, since the program may take slots at any time. Only a fault fails
// this, after which the empty slot does no harm.
static plugin_error put_packet(struct amdgpu_queue *queue, union amdgpu_packet packet) {
  uint64_t index = hsa.queue_add_write_index_relaxed(queue->hardware, 1);
  while (!amdgpu_packet_try_put(queue->hardware, index, &packet))
    TRY(pause_for_gpu(queue));
  return NULL;
}

static plugin_error await_previous_copy(struct amdgpu_queue *queue, const struct step *step) {
  hsa_signal_t none = signal_of(NULL);
  return step->previous
             ? put_packet(queue, amdgpu_packet_barrier(step->previous->signal, none, none))
             : NULL;
}

plugin_error amdgpu_queue_launch(struct amdgpu_queue *queue, const struct plugin_launch *launch) {
  hsa_kernel_dispatch_packet_t packet;
  TRY(amdgpu_dispatch_prepare(queue->device->agent, queue->device->stack_bytes, launch, &packet));
  // Up to half the ring always fits once the queue is empty, wherever its position is.
  size_t size = amdgpu_dispatch_kernarg_size(launch);
  if (size > KERNARG_RING_BYTES / 2)
    return plugin_fail("%zu bytes of kernel arguments are above the limit of %d", size,
                       KERNARG_RING_BYTES / 2);
  uint64_t start = queue->kernarg_end;
  size_t before_wrap = KERNARG_RING_BYTES - start % KERNARG_RING_BYTES;
  if (size > before_wrap)
    start += before_wrap;
  struct step step = {.kernarg_end = start + size};
  TRY(begin_step(queue, &step));

  packet.kernarg_address = queue->kernarg_ring + start % KERNARG_RING_BYTES;
  packet.completion_signal = step.done->signal;
  amdgpu_dispatch_write_kernargs(launch, queue->hardware, packet.kernarg_address);
  TRY(await_previous_copy(queue, &step));
  TRY(put_packet(queue, amdgpu_packet_dispatch(packet)));
  add_step(queue, &step);
  return NULL;
}

// The signal of the first mark at or above `sequence`, or NULL if that mark has been passed.
static struct completion *share_mark(struct amdgpu_queue *queue, uint64_t sequence) {
  retire(queue);
  struct completion *found = NULL;
  pthread_mutex_lock(&queue->lock);
  if (atomic_load_explicit(&queue->passed, memory_order_relaxed) < sequence)
    for (uint64_t number = queue->retired; !found && number < queue->added; number++)
      if (step_at(queue, number)->mark >= sequence)
        found = amdgpu_completion_share(step_at(queue, number)->done);
  pthread_mutex_unlock(&queue->lock);
  return found;
}

plugin_error amdgpu_queue_follow(struct amdgpu_queue *queue, struct amdgpu_queue *other,
                                 uint64_t sequence) {
  struct step step = {.kernarg_end = queue->kernarg_end, .other = share_mark(other, sequence)};
  if (!step.other)
    return NULL;
  TRY(begin_step(queue, &step));
  TRY(put_packet(queue, amdgpu_packet_barrier(step.other->signal, signal_of(step.previous),
                                              step.done->signal)));
  add_step(queue, &step);
  return NULL;
}

static plugin_error await_foreign_packets(struct amdgpu_queue *queue) {
  struct step step = {.kernarg_end = queue->kernarg_end};
  TRY(begin_step(queue, &step));
  TRY(await_previous_copy(queue, &step));
  TRY(put_packet(queue, amdgpu_packet_fence(step.done->signal)));
  add_step(queue, &step);
  return NULL;
}

plugin_error amdgpu_queue_mark(struct amdgpu_queue *queue, uint64_t sequence) {
  if (atomic_load_explicit(&queue->is_lent, memory_order_relaxed))
    TRY(await_foreign_packets(queue));
  pthread_mutex_lock(&queue->lock);
  if (queue->retired < queue->added)
    step_at(queue, queue->added - 1)->mark = sequence;
  else
    publish_mark(queue, sequence);
  pthread_mutex_unlock(&queue->lock);
  return NULL;
}

// ---- Life cycle --------------------------------------------------------------------------------

// Runs on the runtime's event thread. The queue has been suspended.
static void on_queue_error(hsa_status_t status, hsa_queue_t *source, void *device) {
  (void)source;
  const char *what = "the hardware queue stopped";
  if (status == HSA_STATUS_ERROR_EXCEPTION)
    what = "a kernel trapped";
  else if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    what = "there is no memory for a kernel's stacks (see LIBOMPTARGET_STACK_SIZE)";
  amdgpu_device_set_fault(device, amdgpu_status_error(what, status));
}

static plugin_error create_hardware(struct amdgpu_queue *queue) {
  const struct amdgpu_agent *agent = queue->device->agent;
  void *ring;
  TRY(amdgpu_memory_allocate_own(agent, agent->kernarg_pool, KERNARG_RING_BYTES, &ring));
  queue->kernarg_ring = ring;
  uint32_t size = MAX_STEPS < agent->max_queue_packets ? MAX_STEPS : agent->max_queue_packets;
  return CALL_HSA(queue_create, agent->handle, size, HSA_QUEUE_TYPE_MULTI, on_queue_error,
                  queue->device, UINT32_MAX, UINT32_MAX, &queue->hardware);
}

plugin_error amdgpu_queue_create(struct amdgpu_device *device, struct amdgpu_queue **queue) {
  struct amdgpu_queue *created = calloc(1, sizeof *created);
  if (!created)
    return plugin_fail("out of host memory");
  created->device = device;
  created->output = &device->buffers->output;
  const char *uses_engines = getenv("HSA_ENABLE_SDMA");
  created->smallest_kernel_copy =
      uses_engines && strcmp(uses_engines, "0") == 0 ? 0 : SMALLEST_KERNEL_COPY;
  plugin_error error = create_hardware(created);
  if (error) {
    amdgpu_memory_release(created->kernarg_ring);
    free(created);
    return error;
  }
  pthread_mutex_init(&created->lock, NULL);
  *queue = created;
  return NULL;
}

void amdgpu_queue_destroy(struct amdgpu_queue *queue) {
  // Steps after the last mark, such as the copies before a refused launch, may still be under way.
  plugin_error fault = amdgpu_queue_check(queue);
  while (!fault && atomic_load_explicit(&queue->oldest_signal, memory_order_relaxed))
    fault = pause_for_gpu(queue);
  // hsa_queue_destroy never returns for a queue that has had a memory fault.
  if (!fault) {
    (void)hsa.queue_destroy(queue->hardware);
    amdgpu_memory_release(queue->kernarg_ring);
  }
  pthread_mutex_destroy(&queue->lock);
  free(queue);
}

hsa_queue_t *amdgpu_queue_lend(struct amdgpu_queue *queue) {
  atomic_store_explicit(&queue->is_lent, true, memory_order_relaxed);
  return queue->hardware;
}

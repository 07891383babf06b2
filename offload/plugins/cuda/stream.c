// A mark is a number that the stream writes to pinned memory. Threads then poll without entering
// the driver, whose locks would slow those that launch.
//
// Other streams must wait on an event, since the driver's scheduler cannot see a wait on memory. A
// mark gets its event only if it is followed, or if more work comes before it has been reached.
#include "cuda/stream.h"

#include "cuda/copy_kernel.h"
#include "cuda/module.h"

#include <pthread.h>
#include <stdlib.h>

// The driver writes out what kernels print only when the host synchronises through it. So a mark
// after a kernel that may print has an event as well, to synchronise with once it is reached.
struct flush {
  struct flush *next;
  uint64_t sequence;
  CUevent event;
};

// A stream that follows a mark older than all of these waits for the oldest.
enum { KEPT_WAYPOINTS = 128 };

struct waypoint {
  uint64_t sequence;
  CUevent event;
};

struct cuda_stream {
  struct cuda_device *device;
  CUstream handle;
  _Atomic uint64_t *reached;
  bool may_have_printed;               // since the last mark
  _Atomic uint64_t bare_mark;          // the last one if it has no event, or 0
  pthread_mutex_t lock;                // guards the rest
  _Atomic(struct flush *) first_flush; // atomic so that an empty list costs no lock
  struct flush *last_flush;
  uint64_t waypoint_count; // ever recorded
  struct waypoint waypoints[KEPT_WAYPOINTS];
};

static struct cuda_stream *stream_of(struct plugin_queue *queue) {
  return (struct cuda_stream *)queue;
}

plugin_error cuda_create_queue(struct plugin_device *device, struct plugin_queue **queue) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  struct cuda_stream *stream = calloc(1, sizeof *stream);
  if (!stream)
    return "out of host memory";
  stream->device = (struct cuda_device *)device;
  pthread_mutex_init(&stream->lock, NULL);
  plugin_error error = CUDA(cuMemHostAlloc, (void **)&stream->reached, sizeof *stream->reached,
                            CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  if (error || (error = CUDA(cuStreamCreate, &stream->handle, CU_STREAM_NON_BLOCKING))) {
    cuda_destroy_queue((struct plugin_queue *)stream);
    return error;
  }
  atomic_init(stream->reached, 0);
  *queue = (struct plugin_queue *)stream;
  return NULL;
}

void cuda_destroy_queue(struct plugin_queue *queue) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  BESIDE_CAPTURES();
  for (int index = 0; index < KEPT_WAYPOINTS && stream->waypoints[index].event; index++)
    driver.cuEventDestroy(stream->waypoints[index].event);
  if (stream->handle)
    driver.cuStreamDestroy(stream->handle);
  driver.cuMemFreeHost((void *)stream->reached);
  free(stream);
}

// With the lock held.
static plugin_error record_bare_mark(struct cuda_stream *stream) {
  uint64_t sequence = atomic_exchange_explicit(&stream->bare_mark, 0, memory_order_relaxed);
  if (!sequence)
    return NULL;
  struct waypoint *waypoint = &stream->waypoints[stream->waypoint_count % KEPT_WAYPOINTS];
  plugin_error error =
      waypoint->event ? NULL : CUDA(cuEventCreate, &waypoint->event, CU_EVENT_DISABLE_TIMING);
  if (error || (error = CUDA(cuEventRecord, waypoint->event, stream->handle)))
    return error;
  waypoint->sequence = sequence;
  stream->waypoint_count++;
  return NULL;
}

// A failure here only makes a follower wait for a later mark, or on the host.
static void before_more_work(struct cuda_stream *stream) {
  uint64_t sequence = atomic_load_explicit(&stream->bare_mark, memory_order_relaxed);
  if (!sequence)
    return;
  if (sequence <= atomic_load_explicit(stream->reached, memory_order_relaxed)) {
    atomic_store_explicit(&stream->bare_mark, 0, memory_order_relaxed);
    return;
  }
  pthread_mutex_lock(&stream->lock);
  (void)record_bare_mark(stream);
  pthread_mutex_unlock(&stream->lock);
}

static plugin_error copy_rows(struct cuda_stream *stream, const struct plugin_copy *copy) {
  CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .srcDevice = (CUdeviceptr)copy->from,
                        .srcPitch = copy->from_pitch,
                        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .dstDevice = (CUdeviceptr)copy->to,
                        .dstPitch = copy->to_pitch,
                        .WidthInBytes = copy->size,
                        .Height = copy->rows};
  if (driver.cuMemcpy2DAsync(&rows, stream->handle) == CUDA_SUCCESS)
    return NULL;
  // The driver may refuse a pitch that cuMemAllocPitch did not choose.
  struct plugin_copy row = *copy;
  row.rows = 1;
  plugin_error error = NULL;
  for (size_t index = 0; index < copy->rows && !error; index++) {
    row.to = (char *)copy->to + index * copy->to_pitch;
    row.from = (const char *)copy->from + index * copy->from_pitch;
    error = cuda_copy((struct plugin_queue *)stream, &row);
  }
  return error;
}

plugin_error cuda_copy(struct plugin_queue *queue, const struct plugin_copy *copy) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  before_more_work(stream);
  CUdeviceptr to = (CUdeviceptr)copy->to;
  CUdeviceptr from = (CUdeviceptr)copy->from;
  if (copy->rows > 1)
    return copy_rows(stream, copy);
  if (copy_kernel_suits(stream->device, copy))
    return copy_kernel_launch(stream->device, stream->handle, copy);
  if (copy->direction == COPY_TO_DEVICE)
    return CUDA(cuMemcpyHtoDAsync, to, copy->from, copy->size, stream->handle);
  if (copy->direction == COPY_TO_HOST)
    return CUDA(cuMemcpyDtoHAsync, copy->to, from, copy->size, stream->handle);
  return CUDA(cuMemcpyDtoDAsync, to, from, copy->size, stream->handle);
}

plugin_error cuda_fill(struct plugin_queue *queue, void *address, uint8_t value, size_t size) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  before_more_work(stream);
  return CUDA(cuMemsetD8Async, (CUdeviceptr)address, value, size, stream->handle);
}

plugin_error cuda_launch(struct plugin_queue *queue, const struct plugin_launch *launch) {
  struct cuda_stream *stream = stream_of(queue);
  const struct cuda_kernel *kernel = (struct cuda_kernel *)launch->kernel;
  IN_CONTEXT(stream->device);
  before_more_work(stream);
  size_t size = launch->argument_count * sizeof *launch->arguments;
  void *arguments[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->arguments,
                       CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  stream->may_have_printed |= kernel->prints;
  return CUDA(cuLaunchKernel, kernel->function, launch->teams[0], launch->teams[1],
              launch->teams[2], launch->threads[0], launch->threads[1], launch->threads[2],
              launch->dynamic_shared_bytes, stream->handle, NULL, size ? arguments : NULL);
}

static plugin_error add_flush(struct cuda_stream *stream, uint64_t sequence) {
  struct flush *flush = calloc(1, sizeof *flush);
  plugin_error error =
      flush ? CUDA(cuEventCreate, &flush->event, CU_EVENT_DISABLE_TIMING) : "out of host memory";
  if (error || (error = CUDA(cuEventRecord, flush->event, stream->handle))) {
    free(flush);
    return error;
  }
  flush->sequence = sequence;
  stream->may_have_printed = false;
  pthread_mutex_lock(&stream->lock);
  if (atomic_load_explicit(&stream->first_flush, memory_order_relaxed))
    stream->last_flush->next = flush;
  else
    atomic_store_explicit(&stream->first_flush, flush, memory_order_relaxed);
  stream->last_flush = flush;
  pthread_mutex_unlock(&stream->lock);
  return NULL;
}

plugin_error cuda_mark(struct plugin_queue *queue, uint64_t sequence) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  plugin_error error = stream->may_have_printed ? add_flush(stream, sequence) : NULL;
  if (!error)
    error = CUDA(cuStreamWriteValue64, stream->handle, (CUdeviceptr)stream->reached, sequence,
                 CU_STREAM_WRITE_VALUE_DEFAULT);
  atomic_store_explicit(&stream->bare_mark, sequence, memory_order_relaxed);
  return error;
}

static void flush_output(struct cuda_stream *stream, uint64_t reached) {
  pthread_mutex_lock(&stream->lock);
  struct flush *flush = atomic_load_explicit(&stream->first_flush, memory_order_relaxed);
  for (struct flush *next; flush && flush->sequence <= reached; flush = next) {
    IN_CONTEXT(stream->device);
    BESIDE_CAPTURES();
    driver.cuEventSynchronize(flush->event);
    driver.cuEventDestroy(flush->event);
    next = flush->next;
    free(flush);
  }
  atomic_store_explicit(&stream->first_flush, flush, memory_order_relaxed);
  pthread_mutex_unlock(&stream->lock);
}

uint64_t cuda_reached(struct plugin_queue *queue) {
  struct cuda_stream *stream = stream_of(queue);
  // The device fences before it writes the mark.
  uint64_t reached = atomic_load_explicit(stream->reached, memory_order_acquire);
  if (atomic_load_explicit(&stream->first_flush, memory_order_relaxed))
    flush_output(stream, reached);
  return reached;
}

// With the lock held. The first at or after the sequence, or NULL.
static CUevent find_waypoint(const struct cuda_stream *stream, uint64_t sequence) {
  CUevent found = NULL;
  for (uint64_t age = 1; age <= stream->waypoint_count && age <= KEPT_WAYPOINTS; age++) {
    const struct waypoint *waypoint =
        &stream->waypoints[(stream->waypoint_count - age) % KEPT_WAYPOINTS];
    if (waypoint->sequence < sequence)
      break;
    found = waypoint->event;
  }
  return found;
}

plugin_error cuda_follow(struct plugin_queue *queue, struct plugin_queue *other,
                         uint64_t sequence) {
  struct cuda_stream *stream = stream_of(queue);
  struct cuda_stream *leader = stream_of(other);
  IN_CONTEXT(stream->device);
  before_more_work(stream);
  pthread_mutex_lock(&leader->lock);
  plugin_error error = record_bare_mark(leader);
  CUevent event = find_waypoint(leader, sequence);
  if (atomic_load_explicit(leader->reached, memory_order_acquire) < sequence && !error)
    error = event ? CUDA(cuStreamWaitEvent, stream->handle, event, CU_EVENT_WAIT_DEFAULT)
                  : "the mark has no event";
  pthread_mutex_unlock(&leader->lock);
  return error;
}

plugin_error cuda_check(struct plugin_queue *queue) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  BESIDE_CAPTURES();
  CUresult result = driver.cuStreamQuery(stream->handle);
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_NOT_READY)
    return NULL;
  // Returns at once now, with what the kernel printed before it failed.
  driver.cuStreamSynchronize(stream->handle);
  return driver_error("cuStreamQuery", result);
}

void *cuda_native_queue(struct plugin_queue *queue) { return stream_of(queue)->handle; }

struct cuda_device *cuda_queue_device(struct plugin_queue *queue) {
  return stream_of(queue)->device;
}

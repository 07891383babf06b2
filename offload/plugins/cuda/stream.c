#include "cuda/stream.h"

#include "base/basics.h"
#include "cuda/copy_kernel.h"
#include "cuda/delay.h"
#include "cuda/graphs.h"
#include "cuda/marks.h"
#include "tomte_link.h"

#include <assert.h>
#include <stdlib.h>

struct cuda_stream {
  struct cuda_device *device;
  CUstream handle;
  struct marks marks;
  struct graphs graphs;
  struct plugin_stamp *awaiting_work; // or NULL
};

static struct cuda_stream *stream_of(struct plugin_queue *queue) {
  return (struct cuda_stream *)queue;
}

void cuda_await_work(struct plugin_queue *queue, struct plugin_stamp *stamp) {
  stream_of(queue)->awaiting_work = stamp;
}

// `copy` is NULL for a kernel.
static void before_copy_or_launch(struct cuda_stream *stream, const struct plugin_copy *copy) {
  struct plugin_stamp *stamp = stream->awaiting_work;
  marks_before_work(&stream->marks);
  if (!stamp)
    return;
  stream->awaiting_work = NULL;
  delay_and_note((struct plugin_queue *)stream, stamp, copy);
}

plugin_error cuda_create_queue(struct plugin_device *device, struct plugin_queue **queue) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  CUstream handle;
  TRY(CUDA(cuStreamCreate, &handle, CU_STREAM_NON_BLOCKING));
  struct cuda_stream *stream = host_allocate_zeroed(1, sizeof *stream);
  stream->device = (struct cuda_device *)device;
  stream->handle = handle;
  plugin_error error = marks_init(&stream->marks, stream->device, handle);
  if (error)
    cuda_destroy_queue((struct plugin_queue *)stream);
  else
    *queue = (struct plugin_queue *)stream;
  return error;
}

void cuda_destroy_queue(struct plugin_queue *queue) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  BESIDE_CAPTURES();
  graphs_clear(&stream->graphs);
  driver.cuStreamDestroy(stream->handle);
  marks_destroy(&stream->marks);
  free(stream);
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
  before_copy_or_launch(stream, copy);
  CUdeviceptr to = (CUdeviceptr)copy->to;
  CUdeviceptr from = (CUdeviceptr)copy->from;
  if (copy->rows > 1)
    return copy_rows(stream, copy);
  if (copy->direction == COPY_TO_DEVICE)
    return CUDA(cuMemcpyHtoDAsync, to, copy->from, copy->size, stream->handle);
  if (copy->direction == COPY_TO_HOST)
    return CUDA(cuMemcpyDtoHAsync, copy->to, from, copy->size, stream->handle);
  if (copy->direction == COPY_FROM_PEER)
    return CUDA(cuMemcpyPeerAsync, to, stream->device->context, from,
                ((struct cuda_device *)copy->peer)->context, copy->size, stream->handle);
  return CUDA(cuMemcpyDtoDAsync, to, from, copy->size, stream->handle);
}

plugin_error cuda_copy_list(struct plugin_queue *queue, enum copy_direction direction,
                            const struct plugin_piece *pieces, size_t count) {
  assert(direction != COPY_FROM_PEER);
  struct cuda_stream *stream = stream_of(queue);
  if (!stream->device->copy_kernel.function) {
    for (size_t index = 0; index < count; index++) {
      struct plugin_copy copy = plugin_copy_of(direction, &pieces[index]);
      TRY(cuda_copy(queue, &copy));
    }
    return NULL;
  }
  struct copy_launch copy;
  copy_kernel_prepare(stream->device, pieces, count, &copy);
  // As a graph it takes half the time to launch. A graph may have to be built first, which a stamp
  // would count.
  return tomte_link_settings()->runs_ahead && !stream->awaiting_work
             ? cuda_launch_several(queue, &copy.launch, 1)
             : cuda_launch(queue, &copy.launch);
}

plugin_error cuda_fill(struct plugin_queue *queue, void *address, uint8_t value, size_t size) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  marks_before_work(&stream->marks);
  return CUDA(cuMemsetD8Async, (CUdeviceptr)address, value, size, stream->handle);
}

plugin_error cuda_launch(struct plugin_queue *queue, const struct plugin_launch *launch) {
  struct cuda_stream *stream = stream_of(queue);
  const struct cuda_kernel *kernel = (struct cuda_kernel *)launch->kernel;
  IN_CONTEXT(stream->device);
  before_copy_or_launch(stream, NULL);
  size_t size = launch->argument_count * sizeof *launch->arguments;
  void *arguments[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->arguments,
                       CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  stream->marks.may_have_printed |= kernel->prints;
  return CUDA(cuLaunchKernel, kernel->function, launch->teams[0], launch->teams[1],
              launch->teams[2], launch->threads[0], launch->threads[1], launch->threads[2],
              launch->dynamic_shared_bytes, stream->handle, NULL, size ? arguments : NULL);
}

plugin_error cuda_launch_several(struct plugin_queue *queue, const struct plugin_launch *launches,
                                 size_t count) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  marks_before_work(&stream->marks);
  bool has_room = graphs_have_room(&stream->graphs, stream->handle, count);
  if (has_room && count > 1 && graphs_launch(&stream->graphs, stream->handle, launches, count))
    return NULL;
  for (size_t index = 0; index < count; index++)
    if (!has_room || !graphs_launch(&stream->graphs, stream->handle, &launches[index], 1))
      TRY(cuda_launch(queue, &launches[index]));
  return NULL;
}

void cuda_forget_launches(struct plugin_queue *queue) {
  IN_CONTEXT(stream_of(queue)->device);
  graphs_clear(&stream_of(queue)->graphs);
}

plugin_error cuda_mark(struct plugin_queue *queue, uint64_t sequence) {
  IN_CONTEXT(stream_of(queue)->device);
  return marks_place_prompt(&stream_of(queue)->marks, sequence);
}

plugin_error cuda_mark_lightly(struct plugin_queue *queue, uint64_t sequence) {
  IN_CONTEXT(stream_of(queue)->device);
  return marks_place_light(&stream_of(queue)->marks, sequence);
}

void cuda_inquire(struct plugin_queue *queue) { marks_inquire(&stream_of(queue)->marks); }

uint64_t cuda_reached(struct plugin_queue *queue) {
  return marks_reached(&stream_of(queue)->marks);
}

plugin_error cuda_follow(struct plugin_queue *queue, struct plugin_queue *other,
                         uint64_t sequence) {
  struct cuda_stream *stream = stream_of(queue);
  IN_CONTEXT(stream->device);
  marks_before_work(&stream->marks);
  return marks_follow(&stream_of(other)->marks, sequence, stream->handle);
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
  plugin_error error = driver_error("cuStreamQuery", result);
  size_t stack = atomic_load_explicit(&stream->device->growing_stack_bytes, memory_order_relaxed);
  if (result != CUDA_ERROR_ILLEGAL_ADDRESS || !stack)
    return error;
  return plugin_fail("%s, perhaps because recursion or automatic arrays have outgrown a thread's "
                     "stack of %zu bytes (see LIBOMPTARGET_STACK_SIZE)",
                     error, stack);
}

void *cuda_native_queue(struct plugin_queue *queue) { return stream_of(queue)->handle; }

struct cuda_device *cuda_queue_device(struct plugin_queue *queue) {
  return stream_of(queue)->device;
}

#include "stream.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// About as many as the driver lets a thread get ahead by.
enum { MAX_PENDING = 1024 };

static pthread_cond_t progressed = PTHREAD_COND_INITIALIZER;

void cuda_mock_hold(bool held) {
  LOCK();
  worker_hold(held);
}

static bool may_start(struct piece *piece, uint64_t look) {
  (void)look;
  const struct operation *operation = (struct operation *)piece;
  return !operation->stream->gpu->fault && position_is_passed(operation->after);
}

static void use_blocks(const struct operation *operation, int change) {
  for (int index = 0; index < 2; index++)
    if (operation->blocks[index])
      operation->blocks[index]->users += change;
}

static void perform(struct piece *piece) {
  struct operation *operation = (struct operation *)piece;
  CUstream stream = operation->stream;
  if (operation->run)
    operation->run(operation);
  pthread_cond_broadcast(&progressed);
  if (stream->gpu->fault)
    return;
  use_blocks(operation, -1);
  stream->done++;
  stream->gpu->pending--;
  if ((stream->first = operation->next))
    worker_submit(&stream->first->piece);
  else
    stream->last = &stream->first;
  free(operation);
}

void stream_add(CUcontext context, CUstream stream, const struct operation *operation,
                size_t size) {
  REQUIRE(stream, "the default stream would synchronise with the program's own");
  object_require(&stream->object, context, "stream");
  struct operation *added = memcpy(malloc(size), operation, size);
  added->piece = (struct piece){.may_start = may_start, .perform = perform};
  added->stream = stream;
  use_blocks(added, 1);
  *stream->last = added;
  stream->last = &added->next;
  stream->added++;
  context->pending++;
  if (stream->first == added)
    worker_submit(&added->piece);
  while (stream->added - stream->done > MAX_PENDING && !context->fault)
    pthread_cond_wait(&progressed, &mock_lock);
}

CUresult position_query(struct position position) {
  if (position.stream->gpu->fault)
    return position.stream->gpu->fault;
  if (!position_is_passed(position))
    return CUDA_ERROR_NOT_READY;
  memory_note_synchronization(position.stream->gpu);
  return CUDA_SUCCESS;
}

CUresult position_synchronize(struct position position) {
  CUstream stream = position.stream;
  CUresult result;
  while ((result = position_query(position)) == CUDA_ERROR_NOT_READY)
    pthread_cond_wait(&progressed, &mock_lock);
  if (stream->flushed < stream->printed && stream->printed <= position.count) {
    stream->flushed = stream->printed;
    counts.output_flushes++;
  }
  return result;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  REQUIRE(Flags == CU_STREAM_NON_BLOCKING, "the stream would synchronise with the default one");
  CUstream stream = *phStream = object_create(context, sizeof *stream, &counts.streams);
  stream->gpu = context;
  stream->last = &stream->first;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
  ENTER_CONTEXT();
  return object_destroy(&hStream->object, context, "stream", &counts.streams);
}

static void (*_Atomic before_next_query)(void);

void cuda_mock_before_next_stream_query(void (*function)(void)) { before_next_query = function; }

CUresult cuStreamQuery(CUstream hStream) {
  void (*before)(void) = atomic_exchange(&before_next_query, NULL);
  if (before)
    before();
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  object_require(&hStream->object, context, "stream");
  return position_query((struct position){hStream, hStream->added});
}

// Nothing is ever pending in the default stream.
CUresult cuStreamSynchronize(CUstream hStream) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  if (!hStream)
    return CUDA_SUCCESS;
  object_require(&hStream->object, context, "stream");
  return position_synchronize((struct position){hStream, hStream->added});
}

struct write {
  struct operation operation;
  _Atomic uint64_t *address;
  uint64_t value;
};

static void write_value(struct operation *operation) {
  const struct write *write = (struct write *)operation;
  atomic_store_explicit(write->address, write->value, memory_order_release);
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr addr, cuuint64_t value, unsigned flags) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  REQUIRE(context->has_memory_operations, "this GPU has no stream memory operations");
  REQUIRE(flags == CU_STREAM_WRITE_VALUE_DEFAULT, "without a fence the value may overtake results");
  struct block *block = memory_for(context, (void *)addr, sizeof value, "a written value");
  REQUIRE(kind_of(block) == PINNED_MEMORY && addr % sizeof value == 0,
          "only writes to aligned, pinned memory are modelled");
  struct write write = {{.blocks = {block}, .run = write_value}, (void *)addr, value};
  stream_add(context, stream, &write.operation, sizeof write);
  return CUDA_SUCCESS;
}

struct host_call {
  struct operation operation;
  CUhostFn function;
  void *argument;
};

static void call_host(struct operation *operation) {
  const struct host_call *call = (struct host_call *)operation;
  pthread_mutex_unlock(&mock_lock);
  call->function(call->argument);
  pthread_mutex_lock(&mock_lock);
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData) {
  ENTER_CONTEXT();
  struct host_call call = {{.run = call_host}, fn, userData};
  stream_add(context, hStream, &call.operation, sizeof call);
  return CUDA_SUCCESS;
}

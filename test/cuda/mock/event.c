// An event stands for a position in a stream: that of its latest recording.
#include "stream.h"

#include <time.h>

// Tomte asks for the first version, which older drivers have too.
#undef cuEventElapsedTime
__attribute__((visibility("default"))) CUresult cuEventElapsedTime(float *milliseconds,
                                                                   CUevent start, CUevent end);

struct CUevent_st {
  struct object object;
  bool is_timed;
  struct position position;
  struct timespec time;
};

struct recording {
  struct operation operation;
  CUevent event;
};

// The driver takes such an event for complete, which would hide the mistake.
static struct position position_of(CUevent event) {
  object_require(&event->object, NULL, "event");
  REQUIRE(event->position.stream, "an event is used before it has been recorded");
  return event->position;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  *phEvent = object_create(context, sizeof **phEvent, &counts.events);
  (*phEvent)->is_timed = !(Flags & CU_EVENT_DISABLE_TIMING);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
  ENTER_CONTEXT();
  return object_destroy(&hEvent->object, context, "event", &counts.events);
}

static void note_time(struct operation *operation) {
  clock_gettime(CLOCK_MONOTONIC, &((struct recording *)operation)->event->time);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  object_require(&hEvent->object, context, "event");
  object_require(&hStream->object, context, "stream");
  counts.event_records++;
  // An idle stream notes the time at once, so that a loaded machine does not blur the clock.
  bool is_queued = hEvent->is_timed && hStream->first;
  hEvent->position = (struct position){hStream, hStream->added + is_queued};
  struct recording recording = {{.run = note_time}, hEvent};
  if (is_queued)
    stream_add(context, hStream, &recording.operation, sizeof recording);
  else
    note_time(&recording.operation);
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  REQUIRE(Flags == CU_EVENT_WAIT_DEFAULT, "external waits are not modelled");
  struct operation wait = {.after = position_of(hEvent)};
  counts.waits_for_peers += hEvent->object.context != context;
  stream_add(context, hStream, &wait, sizeof wait);
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  return position_query(position_of(hEvent));
}

CUresult cuEventSynchronize(CUevent hEvent) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  return position_synchronize(position_of(hEvent));
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  REQUIRE(position_is_passed(position_of(start)) && position_is_passed(position_of(end)) &&
              start->is_timed && end->is_timed && start->object.context == end->object.context,
          "a time needs two complete, timed events of one context");
  *milliseconds = (float)(1e3 * (double)(end->time.tv_sec - start->time.tv_sec) +
                          1e-6 * (double)(end->time.tv_nsec - start->time.tv_nsec));
  return CUDA_SUCCESS;
}

// A stamp is an event. The driver gives only the time between two events, so there is an anchor:
// an event on an idle stream whose time on the host's clock is known.
#include "cuda/stamp.h"

#include "base/basics.h"
#include "cuda/stream.h"

#include <stdlib.h>

// The two clocks drift by some microseconds a second. An anchor is only as exact as its round trip
// was short, and the first is often slow, as is one in which the thread loses its CPU.
enum { ANCHOR_LIFE_NS = 250 * MILLISECOND, SHORT_TRIP_NS = 20 * MICROSECOND, MOST_TRIPS = 8 };

struct plugin_stamp {
  CUevent event;
  bool is_noted;
  int64_t early_ns; // than the work that it stands before
};

static plugin_error create(struct plugin_queue *queue, struct plugin_stamp **stamp) {
  IN_CONTEXT(cuda_queue_device(queue));
  CUevent event;
  TRY(CUDA(cuEventCreate, &event, CU_EVENT_DEFAULT));
  *stamp = host_duplicate(&(struct plugin_stamp){.event = event}, sizeof **stamp);
  return NULL;
}

void stamp_note(struct plugin_queue *queue, struct plugin_stamp *stamp, int64_t early_ns) {
  IN_CONTEXT(cuda_queue_device(queue));
  stamp->is_noted = driver.cuEventRecord(stamp->event, cuda_native_queue(queue)) == CUDA_SUCCESS;
  stamp->early_ns = early_ns;
}

plugin_error cuda_stamp(struct plugin_queue *queue, struct plugin_stamp **stamp) {
  cuda_await_work(queue, NULL);
  TRY(create(queue, stamp));
  stamp_note(queue, *stamp, 0);
  return NULL;
}

plugin_error cuda_stamp_closely(struct plugin_queue *queue, struct plugin_stamp **stamp) {
  TRY(create(queue, stamp));
  cuda_await_work(queue, *stamp);
  return NULL;
}

static plugin_error renew_anchor(struct cuda_anchor *anchor) {
  if (anchor->time_ns && now_ns() - anchor->time_ns < ANCHOR_LIFE_NS)
    return NULL;
  plugin_error error =
      anchor->stream ? NULL : CUDA(cuStreamCreate, &anchor->stream, CU_STREAM_NON_BLOCKING);
  if (!error && !anchor->event)
    error = CUDA(cuEventCreate, &anchor->event, CU_EVENT_DEFAULT);
  for (int trip = 0; trip < MOST_TRIPS && !error; trip++) {
    int64_t start_ns = now_ns();
    if (!(error = CUDA(cuEventRecord, anchor->event, anchor->stream)))
      error = CUDA(cuEventSynchronize, anchor->event);
    anchor->time_ns = error ? 0 : now_ns();
    if (anchor->time_ns - start_ns < SHORT_TRIP_NS)
      break;
  }
  return error;
}

// Each stamp is measured from the one before, which keeps short intervals exact in a float.
plugin_error cuda_read_stamps(struct plugin_device *device, struct plugin_stamp *const *stamps,
                              int count, int64_t *times_ns) {
  IN_CONTEXT(device);
  BESIDE_CAPTURES();
  struct cuda_anchor *anchor = &((struct cuda_device *)device)->anchor;
  plugin_error error = renew_anchor(anchor);
  int64_t time_ns = anchor->time_ns;
  for (int index = 0; index < count && !error; index++) {
    const struct plugin_stamp *stamp = stamps[index];
    float milliseconds = 0;
    error = stamp->is_noted ? CUDA(cuEventSynchronize, stamp->event) : "a stamp was not noted";
    if (!error)
      error = CUDA(cuEventElapsedTime, &milliseconds,
                   index ? stamps[index - 1]->event : anchor->event, stamp->event);
    time_ns += (int64_t)((double)milliseconds * MILLISECOND);
    times_ns[index] = time_ns + stamp->early_ns;
  }
  for (int index = 0; index < count; index++) {
    driver.cuEventDestroy(stamps[index]->event);
    free(stamps[index]);
  }
  return error;
}

void cuda_release_anchor(struct cuda_device *device) {
  if (!device->anchor.stream)
    return;
  IN_CONTEXT(device);
  if (device->anchor.event)
    driver.cuEventDestroy(device->anchor.event);
  driver.cuStreamDestroy(device->anchor.stream);
}

#include "device/foreign.h"

#include "device/wait.h"

struct drain {
  struct foreign_queue *queue;
  uint64_t sequence;
  failure failed;
};

failure foreign_queue_open(struct foreign_queue *queue, struct device *device) {
  *queue = (struct foreign_queue){.device = device, .lock = LOCK_INITIALIZER};
  return device->plugin->create_queue(device->handle, &queue->handle);
}

static bool is_over(void *argument) {
  struct drain *drain = argument;
  return drain->failed ||
         drain->queue->device->plugin->reached(drain->queue->handle) >= drain->sequence;
}

static void check_for_fault(void *argument) {
  struct drain *drain = argument;
  drain->failed = drain->queue->device->plugin->check(drain->queue->handle);
}

failure foreign_queue_drain(struct foreign_queue *queue) {
  lock(&queue->lock);
  struct drain drain = {queue, ++queue->marked, NULL};
  drain.failed = queue->device->plugin->mark(queue->handle, drain.sequence);
  unlock(&queue->lock);
  wait_until(is_over, check_for_fault, &drain);
  return drain.failed;
}

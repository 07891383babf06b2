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

static bool is_drained(void *argument) {
  struct drain *drain = argument;
  struct foreign_queue *queue = drain->queue;
  lock(&queue->lock);
  bool drained = queue->device->plugin->reached(queue->handle) >= drain->sequence;
  unlock(&queue->lock);
  return drained;
}

static void nap_until_drained(void *argument) {
  struct drain *drain = argument;
  struct foreign_queue *queue = drain->queue;
  for (int64_t since = now_ns(); !drain->failed && !is_drained(drain); wait_nap(since))
    drain->failed = queue->device->plugin->check(queue->handle);
}

failure foreign_queue_drain(struct foreign_queue *queue) {
  lock(&queue->lock);
  struct drain drain = {queue, ++queue->marked, NULL};
  drain.failed = queue->device->plugin->mark(queue->handle, drain.sequence);
  unlock(&queue->lock);
  if (!drain.failed && !tomte_link_spin(is_drained, &drain))
    tomte_link_block(nap_until_drained, &drain);
  return drain.failed;
}

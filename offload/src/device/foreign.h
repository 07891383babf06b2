// A queue that the program fills itself, through the driver's own interface.
#pragma once

#include "device/device.h"

struct foreign_queue {
  struct device *device;
  struct plugin_queue *handle;
  pthread_mutex_t lock;
  uint64_t marked;
};

failure foreign_queue_open(struct foreign_queue *queue, struct device *device);
// Waits for everything in it.
failure foreign_queue_drain(struct foreign_queue *queue);

// The work of one construct on one queue: any number of steps, and then a "seal". That is a last,
// empty step, whose ticket becomes complete once the host has delivered the batch's results and
// given back its memory, which is called retiring it.
//
// On a device that is not asynchronous every step is complete when it returns, and all tickets are
// 0.
#pragma once

#include "device/pool.h"
#include "device/queue.h"
#include "device/segment.h"

struct batch {
  struct completion completion;
  struct device *device;
  struct queue *queue;      // chosen at the first step
  device_ticket ticket;     // of the latest step
  device_ticket lone_stamp; // of a step that only notes the time, with nothing unfinished before it
  uint32_t step_count;      // with the seal
  bool deferred;
  bool has_kernel;
  // See outbox.h. A batch that is not deferred may have one only if nobody is about to wait for it.
  batch_kinship kinship;

  // Given back as the batch retires.
  struct block *blocks;
  size_t staged_bytes;
  struct delivery *deliveries;
  // Optional. Runs as the batch retires, after its deliveries.
  void (*on_retire)(struct batch *);

  // What the queue has yet to be told of `after`: a bit for each queue of this device, and how many
  // of the last tickets of other devices.
  uint32_t unfollowed_queues, unfollowed_others;
  struct predecessors after;
};

// Results that the device writes to staging memory, for the host to copy on.
struct delivery {
  struct delivery *next;
  size_t count;
  struct parcel parcels[];
};

// The batch starts out ordered after the device's lead.
void batch_init(struct batch *batch, struct device *device, bool deferred);
// Later steps come after the ticket. If it is another device's, a deferred batch must then wait for
// batch_foreign_obstacle before it reads host memory or takes a step.
void batch_order_after(struct batch *batch, device_ticket ticket);
// Any one ticket of another device that this device cannot wait for by itself, or 0. Either the
// two have different drivers, or the other has results on their way into the host's memory, of
// which this device's mapping table knows nothing.
device_ticket batch_foreign_obstacle(const struct batch *batch);
// Any one incomplete ticket that the next step would wait for, or 0.
device_ticket batch_pending(const struct batch *batch);

// Locks the queue. The handle is NULL on a device without queues.
struct plugin_queue *batch_begin_step(struct batch *batch);
// The same, for a step that is an outbox_launch or nothing.
void batch_begin_launch(struct batch *batch);
void batch_end_step(struct batch *batch);

// Sealing has two halves, so that the final ticket can be recorded before the batch can retire.
// Between them the queue is locked. A ticket of 0 means that there is nothing to wait for: the
// second half then retires the batch itself, and does not call `finish`.
device_ticket batch_begin_seal(struct batch *batch);
void batch_end_seal(struct batch *batch, void (*finish)(struct completion *));

static inline void batch_seal(struct batch *batch) {
  batch_begin_seal(batch);
  batch_end_seal(batch, NULL);
}
// For a sealed batch.
void batch_wait(struct batch *batch);

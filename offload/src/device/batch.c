#include "device/batch.h"

#include "device/lead.h"
#include "device/progress.h"
#include "device/wait.h"
#include "device/warnings.h"

#include <stdlib.h>
#include <string.h>

void batch_init(struct batch *batch, struct device *device, bool deferred) {
  // The tickets of an empty set need no clearing.
  memset(batch, 0, offsetof(struct batch, after.on_this_device.latest));
  batch->device = device;
  batch->deferred = deferred;
  batch_order_after(batch, lead_ticket(device));
}

void batch_order_after(struct batch *batch, device_ticket ticket) {
  if (ticket_complete(ticket))
    return;
  if (ticket_device(ticket) == batch->device->number) {
    if (ticket_set_add(&batch->after.on_this_device, ticket))
      batch->unfollowed_queues |= 1U << ticket_queue(ticket);
  } else if (batch->deferred) {
    *APPEND(&batch->after.on_other_devices) = ticket;
    batch->unfollowed_others++;
  } else {
    wait_for_ticket(ticket);
  }
}

device_ticket batch_foreign_obstacle(const struct batch *batch) {
  for (size_t index = 0; index < batch->after.on_other_devices.count; index++) {
    device_ticket ticket = batch->after.on_other_devices.items[index];
    const struct device *other = queue_of(ticket)->device;
    // Pairs with the release in `retire`, and brings the delivered bytes.
    if ((other->plugin != batch->device->plugin ||
         atomic_load_explicit(&other->undelivered_count, memory_order_acquire)) &&
        !ticket_complete(ticket))
      return ticket;
  }
  return 0;
}

device_ticket batch_pending(const struct batch *batch) {
  return ticket_complete(batch->ticket) ? predecessors_pending(&batch->after) : batch->ticket;
}

static bool claim_if_unused(struct queue *queue) {
  unsigned none = 0;
  return atomic_load_explicit(&queue->users, memory_order_relaxed) == 0 &&
         atomic_compare_exchange_strong_explicit(&queue->users, &none, 1, memory_order_relaxed,
                                                 memory_order_relaxed);
}

static bool claim_if_idle(struct queue *queue) {
  return queue_idle(queue) && claim_if_unused(queue);
}

// A chain stays on one queue, where order is free. Other work takes an idle queue if there is one.
// Queue 0 is kept from deferred work, so that a blocking construct need not wait behind it.
static struct queue *choose_queue(const struct batch *batch) {
  static _Thread_local unsigned last_blocking;
  struct device *device = batch->device;
  unsigned lowest = batch->deferred;
  const struct ticket_set *after = &batch->after.on_this_device;
  FOR_EACH_BIT(index, after->queues) {
    struct queue *queue = &device->queues[index];
    if (index >= lowest && queue_submitted(queue) == ticket_sequence(after->latest[index]) &&
        claim_if_unused(queue))
      return queue;
  }
  if (!batch->deferred && last_blocking < device->queue_count &&
      claim_if_idle(&device->queues[last_blocking]))
    return &device->queues[last_blocking];
  unsigned end = batch->deferred ? 1 + progress_useful_queues(device) : device->queue_count;
  for (unsigned index = lowest; index < end; index++)
    if (claim_if_idle(&device->queues[index])) {
      if (!batch->deferred)
        last_blocking = index;
      return &device->queues[index];
    }
  unsigned shared = 0;
  if (batch->deferred)
    shared =
        1 + atomic_fetch_add_explicit(&device->next_queue, 1, memory_order_relaxed) % (end - 1);
  atomic_fetch_add_explicit(&device->queues[shared].users, 1, memory_order_relaxed);
  return &device->queues[shared];
}

// Marking takes the other queue's lock, so it comes before this one's.
static void follow(struct queue *queue, device_ticket ticket) {
  if (ticket_complete(ticket))
    return;
  ticket_mark(ticket);
  const struct plugin *plugin = queue->device->plugin;
  const struct queue *other = queue_of(ticket);
  queue_lock(queue);
  outbox_before_work(queue, 0);
  bool follows = other->device->plugin == plugin &&
                 !plugin->follow(queue->handle, other->handle, ticket_sequence(ticket));
  unlock(&queue->submit_lock);
  // Costs time but keeps the order. If the device has faulted, the wait reports it.
  if (!follows)
    wait_for_ticket(ticket);
}

void batch_begin_launch(struct batch *batch) {
  if (!batch->device->plugin->is_asynchronous)
    return;
  if (!batch->queue)
    batch->queue = choose_queue(batch);
  struct queue *queue = batch->queue;
  const struct predecessors *after = &batch->after;
  FOR_EACH_BIT(index, batch->unfollowed_queues & ~(1U << queue->index)) {
    follow(queue, after->on_this_device.latest[index]);
  }
  batch->unfollowed_queues = 0;
  for (; batch->unfollowed_others; batch->unfollowed_others--)
    follow(queue,
           after->on_other_devices.items[after->on_other_devices.count - batch->unfollowed_others]);
  queue_lock(queue);
}

struct plugin_queue *batch_begin_step(struct batch *batch) {
  batch_begin_launch(batch);
  if (!batch->queue)
    return NULL;
  outbox_before_work(batch->queue, batch->kinship);
  return batch->queue->handle;
}

void batch_end_step(struct batch *batch) {
  if (batch->queue) {
    batch->ticket = queue_next_ticket(batch->queue);
    batch->step_count++;
    unlock(&batch->queue->submit_lock);
  }
}

static void retire(struct completion *completion) {
  struct batch *batch = CONTAINER_OF(completion, struct batch, completion);
  for (struct delivery *delivery = batch->deliveries, *next; delivery; delivery = next) {
    parcels_deliver(delivery->parcels, delivery->count);
    next = delivery->next;
    free(delivery);
  }
  if (batch->deliveries && batch->deferred)
    atomic_fetch_sub_explicit(&batch->device->undelivered_count, 1, memory_order_release);
  if (batch->after.on_other_devices.items)
    free(batch->after.on_other_devices.items);
  block_drop_list(batch->blocks);
  if (batch->staged_bytes)
    atomic_fetch_sub_explicit(&batch->device->staged_bytes, batch->staged_bytes,
                              memory_order_relaxed);
  warnings_print(batch->device);
  if (batch->on_retire)
    batch->on_retire(batch);
}

device_ticket batch_begin_seal(struct batch *batch) {
  if (!batch->device->plugin->is_asynchronous)
    return 0;
  if (!batch->deliveries && !batch_pending(batch)) {
    if (batch->queue)
      atomic_fetch_sub_explicit(&batch->queue->users, 1, memory_order_relaxed);
    return batch->ticket = 0;
  }
  if (batch->deferred)
    progress_expect(batch->device);
  batch_begin_launch(batch);
  batch->step_count++;
  return batch->ticket = queue_next_ticket(batch->queue);
}

void batch_end_seal(struct batch *batch, void (*finish)(struct completion *)) {
  if (!batch->ticket) {
    retire(&batch->completion);
    return;
  }
  struct queue *queue = batch->queue;
  batch->completion = (struct completion){.sequence = ticket_sequence(batch->ticket),
                                          .after = &batch->after,
                                          .retire = retire,
                                          .finish = finish};
  if (batch->deliveries && batch->deferred)
    atomic_fetch_add_explicit(&batch->device->undelivered_count, 1, memory_order_relaxed);
  queue_add_completion(queue, &batch->completion);
  if (batch->deferred)
    progress_mark_deferred(queue, batch->kinship, batch->deliveries != NULL);
  else if (batch->kinship)
    progress_mark_later(queue, batch->kinship);
  else
    queue_mark(queue);
  atomic_fetch_sub_explicit(&queue->users, 1, memory_order_relaxed);
  unlock(&queue->submit_lock);
}

void batch_wait(struct batch *batch) {
  assert(!batch->deferred && !batch->kinship);
  // These must retire first, and nobody else may be polling their queues.
  wait_for_tickets(&batch->after.on_this_device);
  wait_for_ticket(batch->ticket);
}

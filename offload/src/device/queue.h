// One in-order queue of a device, and how the host learns what it has finished.
//
// Every step of work takes the next sequence number. Four counters chase each other:
//
//   submitted >= marked >= reached >= retired
//
// A mark asks the device to tell when it gets there. Every sealed batch ends in one or owes it
// (outbox.h), and any step gets one if somebody waits for it. The host sees a "prompt" mark by
// reading memory. A "light" mark is cheaper to place, but is seen only by a poll that asks the
// driver. `reached` is the last mark that has been seen. A sequence is retired, and its ticket
// complete, once the host has done its own share of the work up to there, such as copying results
// out of staging memory.
//
// That share is a completion. It is added under the submit lock together with its sequence, hence
// before any mark that covers it. Whichever thread polls runs completions, one thread at a time
// and in order, each only after the tickets that it depends on. Those were all submitted earlier,
// so there is no cycle.
//
// test/models/device_queue.pml checks this.
//
// Lock order: a submit lock, then the mapping table's or the list's. Never two submit locks.
#pragma once

#include "device/fault.h"
#include "device/outbox.h"

struct completion {
  struct completion *next;
  uint64_t sequence;
  const struct predecessors *after; // may be NULL
  // Both are optional. `retire` runs just before the ticket becomes complete, and must not wait.
  void (*retire)(struct completion *);
  // `finish` runs some time after, on a thread that is in no construct and holds no lock. It may
  // run program code and free the record.
  void (*finish)(struct completion *);
};

struct queue {
  // Written by threads that submit.
  _Alignas(CACHE_LINE) pthread_mutex_t submit_lock;
  _Atomic uint64_t submitted;
  atomic_uint users;                // batches that have chosen it and are not yet sealed
  _Atomic uint64_t promptly_marked; // the last mark that is not light
  struct block *scratch;            // for reductions
  struct outbox outbox;

  // Read by every poll.
  _Alignas(CACHE_LINE) _Atomic uint64_t marked;
  _Atomic uint64_t lightly_marked;
  struct plugin_queue *handle; // made on first use
  struct device *device;
  unsigned index;

  // Written by threads that poll.
  _Alignas(CACHE_LINE) _Atomic uint64_t retired;
  _Atomic uint64_t passed_mark; // the last that a poll has seen
  atomic_bool retiring;

  _Alignas(CACHE_LINE) pthread_mutex_t list_lock;
  struct completion *first, *last; // by sequence
  struct launch_log launches;      // a submitter may read it without this lock
  // Of the last launch, for the stall report, which cannot follow a log that moves.
  _Atomic(const char *) latest_location;
  _Atomic uint64_t latest_sequence;
};

void queues_create(struct device *device);
void queues_close(struct device *device);
// Before an image is unloaded.
void queues_forget_launches(struct device *device);

static inline struct queue *queue_of(device_ticket ticket) {
  assert(ticket);
  return &device_at(ticket_device(ticket))->queues[ticket_queue(ticket)];
}
static inline device_ticket queue_ticket(const struct queue *queue, uint64_t sequence) {
  return sequence ? ticket_of(queue->device->number, queue->index, sequence) : 0;
}

// The acquire pairs with the release of `retired`, and brings what the completions wrote.
static inline bool ticket_complete(device_ticket ticket) {
  return !ticket || atomic_load_explicit(&queue_of(ticket)->retired, memory_order_acquire) >=
                        ticket_sequence(ticket);
}
// Any one that is incomplete, or 0.
device_ticket predecessors_pending(const struct predecessors *predecessors);

static inline uint64_t queue_submitted(const struct queue *queue) {
  return atomic_load_explicit(&queue->submitted, memory_order_relaxed);
}
static inline device_ticket queue_latest_ticket(const struct queue *queue) {
  return queue_ticket(queue, queue_submitted(queue));
}
static inline uint64_t queue_promptly_marked(const struct queue *queue) {
  return atomic_load_explicit(&queue->promptly_marked, memory_order_relaxed);
}
static inline bool queue_idle(const struct queue *queue) {
  return atomic_load_explicit(&queue->retired, memory_order_relaxed) == queue_submitted(queue);
}

// Takes the submit lock, which the next four need, and creates the plugin's queue on first use.
void queue_lock(struct queue *queue);
// Counts a step.
device_ticket queue_next_ticket(struct queue *queue);
// These two send the outbox, and mark all that has been submitted.
void queue_mark(struct queue *queue);
void queue_mark_lightly(struct queue *queue);
// For the outbox, which has sent the steps up to the sequence and no others.
void queue_mark_lightly_at(struct queue *queue, uint64_t sequence);

// The last mark that the device has passed. Retires nothing.
uint64_t queue_reached(struct queue *queue);
// Makes sure that the ticket will be reached without more being submitted.
void ticket_mark(device_ticket ticket);
void ticket_mark_lightly(device_ticket ticket);
// Sends and marks each outbox to which nothing has been added since `time_ns`, unless its queue is
// locked. Returns whether any other is left.
bool queues_empty_outboxes(struct device *device, int64_t time_ns);
// If its sequence is already retired, the completion is only finished.
void queue_add_completion(struct queue *queue, struct completion *completion);
// Only a thorough poll sees light marks.
enum poll_effort { POLL_QUICKLY, POLL_THOROUGHLY };
// Retires what has been reached. Never waits, and never runs program code.
void queue_poll(struct queue *queue, enum poll_effort effort);
void queues_poll(struct device *device, enum poll_effort effort);
// Those of every device, thoroughly.
void queues_poll_all(void);
// Asks the driver whether pending work has faulted, unless another thread is submitting.
failure queue_check(struct queue *queue);
// Takes all the completions that are due to be finished, oldest first.
struct completion *queues_take_finished(struct device *device);

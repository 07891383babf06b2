#include "device/queue.h"

#include "device/pool.h"

#include <string.h>

void queues_create(struct device *device) {
  device->queue_count = smaller(larger(device->properties.max_queues, 2), MAX_QUEUES);
  lock_init(&device->to_finish.lock);
  size_t size = device->queue_count * sizeof *device->queues;
  device->queues = memset(host_allocate_aligned(CACHE_LINE, size), 0, size);
  for (unsigned index = 0; index < device->queue_count; index++) {
    struct queue *queue = &device->queues[index];
    lock_init(&queue->submit_lock);
    lock_init(&queue->list_lock);
    queue->device = device;
    queue->index = index;
  }
}

static void stop_retiring(struct queue *queue) {
  while (atomic_exchange_explicit(&queue->retiring, true, memory_order_acquire))
    sched_yield();
}

static void allow_retiring(struct queue *queue) {
  atomic_store_explicit(&queue->retiring, false, memory_order_release);
}

void queues_close(struct device *device) {
  for (unsigned index = 0; index < device->queue_count; index++) {
    struct queue *queue = &device->queues[index];
    assert(queue_idle(queue));
    // A poll that began while the queue was still busy may be about to use its handle.
    stop_retiring(queue);
    if (queue->handle)
      device->plugin->destroy_queue(queue->handle);
    queue->handle = NULL;
    allow_retiring(queue);
    block_drop(queue->scratch);
    queue->scratch = NULL;
  }
}

void queues_forget_launches(struct device *device) {
  for (unsigned index = 0; index < device->queue_count; index++) {
    struct queue *queue = &device->queues[index];
    lock(&queue->submit_lock);
    if (queue->handle && device->plugin->forget_launches)
      device->plugin->forget_launches(queue->handle);
    unlock(&queue->submit_lock);
  }
}

device_ticket predecessors_pending(const struct predecessors *predecessors) {
  const struct ticket_set *set = &predecessors->on_this_device;
  FOR_EACH_BIT(index, set->queues) {
    if (!ticket_complete(set->latest[index]))
      return set->latest[index];
  }
  for (size_t index = 0; index < predecessors->on_other_devices.count; index++)
    if (!ticket_complete(predecessors->on_other_devices.items[index]))
      return predecessors->on_other_devices.items[index];
  return 0;
}

void queue_lock(struct queue *queue) {
  lock(&queue->submit_lock);
  if (!queue->handle) {
    struct device *device = queue->device;
    failure failed = device->plugin->create_queue(device->handle, &queue->handle);
    if (failed)
      fault_report(queue->device, failed);
  }
}

device_ticket queue_next_ticket(struct queue *queue) {
  assert(is_locked(&queue->submit_lock));
  uint64_t sequence = queue_submitted(queue) + 1;
  atomic_store_explicit(&queue->submitted, sequence, memory_order_relaxed);
  return queue_ticket(queue, sequence);
}

static void place_mark(struct queue *queue, failure (*mark)(struct plugin_queue *, uint64_t),
                       uint64_t sequence) {
  assert(is_locked(&queue->submit_lock));
  failure failed = mark(queue->handle, sequence);
  if (failed)
    fault_report(queue->device, failed);
  // Pairs with the acquires of `marked`, so that whoever polls or follows also sees `handle`.
  atomic_store_explicit(&queue->marked, sequence, memory_order_release);
}

static void mark_promptly_at(struct queue *queue, uint64_t sequence) {
  place_mark(queue, queue->device->plugin->mark, sequence);
  if (!queue->device->properties.has_only_light_marks)
    atomic_store_explicit(&queue->promptly_marked, sequence, memory_order_relaxed);
}

void queue_mark_lightly_at(struct queue *queue, uint64_t sequence) {
  const struct plugin *plugin = queue->device->plugin;
  if (!plugin->mark_lightly || queue->device->properties.has_only_light_marks) {
    mark_promptly_at(queue, sequence);
    return;
  }
  place_mark(queue, plugin->mark_lightly, sequence);
  atomic_store_explicit(&queue->lightly_marked, sequence, memory_order_relaxed);
}

void queue_mark(struct queue *queue) {
  outbox_before_mark(queue);
  mark_promptly_at(queue, queue_submitted(queue));
}

void queue_mark_lightly(struct queue *queue) {
  outbox_before_mark(queue);
  queue_mark_lightly_at(queue, queue_submitted(queue));
}

uint64_t queue_reached(struct queue *queue) {
  uint64_t passed = atomic_load_explicit(&queue->passed_mark, memory_order_relaxed);
  if (atomic_load_explicit(&queue->marked, memory_order_acquire) <= passed)
    return passed;
  return larger(passed, queue->device->plugin->reached(queue->handle));
}

static bool is_marked(struct queue *queue, uint64_t sequence) {
  return atomic_load_explicit(&queue->marked, memory_order_acquire) >= sequence;
}

static void cover(device_ticket ticket, void (*mark)(struct queue *)) {
  if (!ticket)
    return;
  struct queue *queue = queue_of(ticket);
  if (is_marked(queue, ticket_sequence(ticket)))
    return;
  lock(&queue->submit_lock);
  if (!is_marked(queue, ticket_sequence(ticket)))
    mark(queue);
  unlock(&queue->submit_lock);
}

void ticket_mark(device_ticket ticket) { cover(ticket, queue_mark); }

void ticket_mark_lightly(device_ticket ticket) { cover(ticket, queue_mark_lightly); }

bool queues_empty_outboxes(struct device *device, int64_t time_ns) {
  bool is_any_left = false;
  for (struct queue *queue = device->queues; queue < device->queues + device->queue_count;
       queue++) {
    int64_t touched_ns = outbox_touched_ns(&queue->outbox);
    if (!touched_ns)
      continue;
    if (touched_ns > time_ns || pthread_mutex_trylock(&queue->submit_lock) != 0) {
      is_any_left = true;
      continue;
    }
    if (outbox_touched_ns(&queue->outbox))
      queue_mark(queue);
    unlock(&queue->submit_lock);
  }
  return is_any_left;
}

static void add_finished(struct device *device, struct completion *first, struct completion *last) {
  last->next = NULL;
  lock(&device->to_finish.lock);
  if (device->to_finish.last)
    device->to_finish.last->next = first;
  else
    atomic_store_explicit(&device->to_finish.first, first, memory_order_relaxed);
  device->to_finish.last = last;
  unlock(&device->to_finish.lock);
}

struct completion *queues_take_finished(struct device *device) {
  if (!atomic_load_explicit(&device->to_finish.first, memory_order_relaxed))
    return NULL;
  lock(&device->to_finish.lock);
  struct completion *first =
      atomic_exchange_explicit(&device->to_finish.first, NULL, memory_order_relaxed);
  device->to_finish.last = NULL;
  unlock(&device->to_finish.lock);
  return first;
}

void queue_add_completion(struct queue *queue, struct completion *completion) {
  lock(&queue->list_lock);
  bool retired = ticket_complete(queue_ticket(queue, completion->sequence));
  if (!retired) {
    bool in_order = queue->last && queue->last->sequence <= completion->sequence;
    struct completion **link = in_order ? &queue->last->next : &queue->first;
    while (*link && (*link)->sequence <= completion->sequence)
      link = &(*link)->next;
    completion->next = *link;
    *link = completion;
    if (!completion->next)
      queue->last = completion;
  }
  unlock(&queue->list_lock);
  if (retired)
    add_finished(queue->device, completion, completion);
}

static void retire_through(struct queue *queue, uint64_t sequence) {
  if (sequence > atomic_load_explicit(&queue->retired, memory_order_relaxed))
    atomic_store_explicit(&queue->retired, sequence, memory_order_release);
}

// Unlinks the first completion if it is due. Otherwise retires the steps before it.
static struct completion *take_due(struct queue *queue, uint64_t reached) {
  lock(&queue->list_lock);
  struct completion *first = queue->first;
  if (!first || first->sequence > reached) {
    retire_through(queue, reached);
    first = NULL;
  } else if (first->after && predecessors_pending(first->after)) {
    retire_through(queue, first->sequence - 1);
    first = NULL;
  } else if (!(queue->first = first->next)) {
    queue->last = NULL;
  }
  unlock(&queue->list_lock);
  return first;
}

static bool has_mark_pending(struct queue *queue) {
  return is_marked(queue, atomic_load_explicit(&queue->retired, memory_order_relaxed) + 1);
}

static void retire_reached(struct queue *queue, uint64_t reached) {
  atomic_store_explicit(&queue->passed_mark, reached, memory_order_relaxed);
  struct completion *first = NULL;
  struct completion *last = NULL;
  for (struct completion *due; (due = take_due(queue, reached));) {
    if (due->retire)
      due->retire(due);
    if (due->finish)
      last = *(last ? &last->next : &first) = due;
    // Without `finish` its owner is waiting, and may free it from here on.
    retire_through(queue, due->sequence);
  }
  if (first)
    add_finished(queue->device, first, last);
}

void queue_poll(struct queue *queue, enum poll_effort effort) {
  if (!has_mark_pending(queue) ||
      atomic_exchange_explicit(&queue->retiring, true, memory_order_acquire))
    return;
  if (has_mark_pending(queue)) {
    const struct plugin *plugin = queue->device->plugin;
    if (effort == POLL_THOROUGHLY &&
        atomic_load_explicit(&queue->lightly_marked, memory_order_relaxed) >
            atomic_load_explicit(&queue->passed_mark, memory_order_relaxed))
      plugin->inquire(queue->handle);
    uint64_t reached = plugin->reached(queue->handle);
    if (reached > atomic_load_explicit(&queue->retired, memory_order_relaxed))
      retire_reached(queue, reached);
  }
  allow_retiring(queue);
}

// Nothing may retire meanwhile. Otherwise the program could finish, and shut the driver down while
// this thread is in it.
failure queue_check(struct queue *queue) {
  if (queue_idle(queue))
    return NULL;
  failure cause = NULL;
  stop_retiring(queue);
  if (!queue_idle(queue) && pthread_mutex_trylock(&queue->submit_lock) == 0) {
    cause = queue->handle ? queue->device->plugin->check(queue->handle) : NULL;
    unlock(&queue->submit_lock);
  }
  allow_retiring(queue);
  return cause;
}

void queues_poll(struct device *device, enum poll_effort effort) {
  for (unsigned index = 0; index < device->queue_count; index++)
    queue_poll(&device->queues[index], effort);
}

void queues_poll_all(void) {
  for (int number = 0; number < device_count(); number++)
    if (!device_at(number)->lost_in_fork)
      queues_poll(device_at(number), POLL_THOROUGHLY);
}

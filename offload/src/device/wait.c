#include "device/wait.h"

#include "device/queue.h"

enum {
  // A nap overshoots by the kernel's timer slack of 50 µs, which past this time is a few percent.
  SPIN_NS = 2 * MILLISECOND,
  // The wait policy sets the length of a round, and may make it a single look.
  SPIN_ROUNDS = 64,
  SHORTEST_NAP_NS = 20 * MICROSECOND,
  LONGEST_NAP_NS = MILLISECOND,
  NAP_SHARE = 64,
};

struct wait {
  struct device *device;
  bool (*done)(void *wait);
  device_ticket ticket;
  size_t bytes;
  unsigned polls;
  int64_t since_ns;
};

void wait_nap(int64_t since_ns) {
  size_t length = (size_t)(now_ns() - since_ns) / NAP_SHARE;
  struct timespec nap = {.tv_nsec = (long)smaller(larger(length, SHORTEST_NAP_NS), LONGEST_NAP_NS)};
  nanosleep(&nap, NULL);
}

static void nap_until_done(void *argument) {
  struct wait *wait = argument;
  while (!wait->done(wait)) {
    fault_check(wait->device);
    wait_nap(wait->since_ns);
    queues_poll_all();
  }
}

static void wait_until_done(struct wait *wait) {
  wait->since_ns = now_ns();
  for (int round = 0; round < SPIN_ROUNDS && now_ns() - wait->since_ns < SPIN_NS; round++)
    if (tomte_link_spin(wait->done, wait))
      return;
  tomte_link_block(nap_until_done, wait);
}

// Other queues matter only if this one depends on them, and they mostly have waiters of their own.
static bool ticket_done(void *argument) {
  struct wait *wait = argument;
  queue_poll(queue_of(wait->ticket));
  if (ticket_complete(wait->ticket))
    return true;
  if (++wait->polls % 1024 == 0)
    queues_poll_all();
  return false;
}

void wait_for_ticket(device_ticket ticket) {
  if (ticket_complete(ticket))
    return;
  ticket_mark(ticket);
  wait_until_done(
      &(struct wait){.device = queue_of(ticket)->device, .done = ticket_done, .ticket = ticket});
}

void wait_for_tickets(const struct ticket_set *tickets) {
  FOR_EACH_BIT(index, tickets->queues) { wait_for_ticket(tickets->latest[index]); }
}

void wait_for_device(struct device *device) {
  struct ticket_set all = {0};
  for (unsigned index = 0; index < device->queue_count; index++) {
    device_ticket ticket = queue_latest_ticket(&device->queues[index]);
    ticket_mark(ticket);
    if (ticket)
      ticket_set_add(&all, ticket);
  }
  wait_for_tickets(&all);
}

static bool staging_done(void *argument) {
  struct wait *wait = argument;
  struct device *device = wait->device;
  bool idle = true;
  for (unsigned index = 0; index < device->queue_count; index++) {
    struct queue *queue = &device->queues[index];
    ticket_mark(queue_latest_ticket(queue));
    queue_poll(queue);
    idle &= queue_idle(queue);
  }
  return idle || atomic_load_explicit(&device->staged_bytes, memory_order_relaxed) <= wait->bytes;
}

void wait_for_staging(struct device *device, size_t bytes) {
  if (atomic_load_explicit(&device->staged_bytes, memory_order_relaxed) > bytes)
    wait_until_done(&(struct wait){.device = device, .done = staging_done, .bytes = bytes});
}

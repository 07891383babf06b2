#include "device/wait.h"

#include "device/queue.h"

enum { SHORTEST_NAP_NS = 20 * MICROSECOND, LONGEST_NAP_NS = MILLISECOND, NAP_SHARE = 64 };

void wait_nap(int64_t since_ns) {
  size_t length = (size_t)(now_ns() - since_ns) / NAP_SHARE;
  struct timespec nap = {.tv_nsec = (long)smaller(larger(length, SHORTEST_NAP_NS), LONGEST_NAP_NS)};
  nanosleep(&nap, NULL);
}

struct wait {
  bool (*done)(void *);
  void (*before_nap)(void *);
  void *argument;
  int64_t since_ns;
};

static void nap_until_done(void *argument) {
  const struct wait *wait = argument;
  while (!wait->done(wait->argument)) {
    wait->before_nap(wait->argument);
    wait_nap(wait->since_ns);
  }
}

void wait_until(bool (*done)(void *), void (*before_nap)(void *), void *argument) {
  struct wait wait = {done, before_nap, argument, now_ns()};
  if (!tomte_link_spin(done, argument))
    tomte_link_block(nap_until_done, &wait);
}

// A queue's completions may wait for those of any other queue, which perhaps nobody is polling.
static void look_around(void *unused) {
  (void)unused;
  fault_check_all();
  queues_poll_all();
}

struct ticket_wait {
  device_ticket ticket;
  unsigned polls;
};

static bool is_ticket_done(void *argument) {
  enum { POLLS_PER_LOOK_AT_OTHER_QUEUES = 1024 };
  struct ticket_wait *wait = argument;
  queue_poll(queue_of(wait->ticket), POLL_THOROUGHLY);
  if (ticket_complete(wait->ticket))
    return true;
  if (++wait->polls % POLLS_PER_LOOK_AT_OTHER_QUEUES == 0)
    queues_poll_all();
  return false;
}

void wait_for_ticket(device_ticket ticket) {
  if (ticket_complete(ticket))
    return;
  ticket_mark(ticket);
  wait_until(is_ticket_done, look_around, &(struct ticket_wait){.ticket = ticket});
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

struct staging_wait {
  struct device *device;
  size_t bytes;
};

static bool is_staging_done(void *argument) {
  const struct staging_wait *wait = argument;
  struct device *device = wait->device;
  bool idle = true;
  for (unsigned index = 0; index < device->queue_count; index++) {
    struct queue *queue = &device->queues[index];
    ticket_mark(queue_latest_ticket(queue));
    queue_poll(queue, POLL_THOROUGHLY);
    idle &= queue_idle(queue);
  }
  return idle || atomic_load_explicit(&device->staged_bytes, memory_order_relaxed) <= wait->bytes;
}

void wait_for_staging(struct device *device, size_t bytes) {
  if (atomic_load_explicit(&device->staged_bytes, memory_order_relaxed) > bytes)
    wait_until(is_staging_done, look_around, &(struct staging_wait){device, bytes});
}

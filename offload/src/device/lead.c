#include "device/lead.h"

#include "device/progress.h"
#include "device/wait.h"

enum { SURPRISING_WAIT_NS = 4 * MOST_LEAD_NS };

_Thread_local unsigned lead_queue_users;
// Keeps omp_get_wtime quick in a program that never has a lead. Ordered like a device's `lead`.
static atomic_bool has_any_begun;

void lead_extend(struct device *device, device_ticket ticket) {
  if (!atomic_load_explicit(&has_any_begun, memory_order_seq_cst))
    atomic_store_explicit(&has_any_begun, true, memory_order_seq_cst);
  atomic_store_explicit(&device->lead, ticket, memory_order_seq_cst);
  progress_watch();
}

void lead_wait(struct device *device, device_ticket ticket) {
  if (ticket_complete(ticket))
    return;
  USING_QUEUES(device);
  // Sending may have to build a graph, which is no fault of the kernels.
  ticket_mark(ticket);
  int64_t start_ns = now_ns();
  wait_for_ticket(ticket);
  if (now_ns() - start_ns > SURPRISING_WAIT_NS)
    atomic_fetch_add_explicit(&device->surprises, 1, memory_order_relaxed);
}

static __attribute__((noinline)) void wait_for_each(void) {
  for (int number = 0; number < device_count(); number++) {
    struct device *device = device_at(number);
    device_ticket ticket = lead_ticket(device);
    if (ticket && !device->lost_in_fork && !lead_queue_users)
      lead_wait(device, ticket);
  }
}

void lead_wait_for_all(void) {
  if (atomic_load_explicit(&has_any_begun, memory_order_seq_cst))
    wait_for_each();
}

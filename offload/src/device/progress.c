// Every deferred region ends in a mark or owes one (outbox.h), so that nobody who waits for it has
// to wait for a later one too. A prompt mark takes a microsecond of the host's time and two of the
// device's, so in a burst (regions that follow each other within BURST_GAP_NS) most marks are
// light. Asking the driver about those slows the thread that launches, so while the burst lasts it
// is done only now and then.
#include "device/progress.h"

#include "device/lead.h"
#include "device/wait.h"

enum {
  BURST_GAP_NS = 25 * MICROSECOND, // a few launches
  SHORTEST_BURST = 4,              // regions
  QUEUES_WHILE_DEVICE_KEEPS_UP = 4,
  // Prompt marks narrow down which kernel has faulted, and let the plugin reuse its events.
  MOST_STEPS_BETWEEN_PROMPT_MARKS = 128,
  // An inquiry holds up the submitter, which must not make the burst seem to be over. So the
  // watcher, for whom nobody is waiting, needs a longer gap than other threads do.
  WATCHER_GAP_NS = 200 * MICROSECOND,
  INQUIRY_PERIOD_IN_BURST_NS = MILLISECOND,
  // Retiring work often would slow the thread that launches.
  POLL_PERIOD_IN_BURST_NS = 500 * MICROSECOND,
  // After this long with nothing finished, the watcher looks for a fault, or leaves.
  PATIENCE_NS = MILLISECOND,
};

static void watch(struct helper_job *job);

// The watcher clears `watching` and then reads each device's `expected_count` and lead; a
// submitter changes one of those and then reads `watching`. All four are sequentially consistent,
// so one of them sees the other.
static _Alignas(CACHE_LINE) atomic_bool watching;
static atomic_bool takes_long_naps, is_abandoned;
static struct helper_job watcher = {.run = watch};
static _Thread_local uint64_t submitted_to; // a bit for each device, since the thread last polled
static uint64_t last_activity;              // the watcher's own
static int64_t last_progress_ns;            // the watcher's own

static uint64_t device_bit(const struct device *device) { return (uint64_t)1 << device->number; }

static unsigned burst_length(const struct device *device) {
  return atomic_load_explicit(&device->burst_length, memory_order_relaxed);
}

static int64_t time_since_deferred(const struct device *device, int64_t now) {
  return now - atomic_load_explicit(&device->last_deferred_ns, memory_order_relaxed);
}

static bool is_in_burst(const struct device *device, int64_t now) {
  return burst_length(device) > SHORTEST_BURST && time_since_deferred(device, now) < BURST_GAP_NS;
}

static bool needs_prompt_mark(const struct queue *queue) {
  return queue_submitted(queue) - queue_promptly_marked(queue) >= MOST_STEPS_BETWEEN_PROMPT_MARKS;
}

void progress_mark_later(struct queue *queue, batch_kinship kinship) {
  if (needs_prompt_mark(queue))
    queue_mark(queue);
  else
    outbox_owe_mark(queue, kinship, now_ns());
}

void progress_mark_deferred(struct queue *queue, batch_kinship kinship, bool wanted_soon) {
  struct device *device = queue->device;
  int64_t now = now_ns();
  // Racing threads may lose an update here, which only changes the kind of a mark.
  unsigned length = time_since_deferred(device, now) > BURST_GAP_NS ? 1 : burst_length(device) + 1;
  atomic_store_explicit(&device->burst_length, length, memory_order_relaxed);
  atomic_store_explicit(&device->last_deferred_ns, now, memory_order_relaxed);
  submitted_to |= device_bit(device);
  if (wanted_soon || length == 1 || needs_prompt_mark(queue))
    queue_mark(queue);
  else if (kinship)
    outbox_owe_mark(queue, kinship, now);
  else
    queue_mark_lightly(queue);
}

// Launches cost less when they are spread over few queues. More are used only if the device falls
// behind, since its kernels are then long enough to gain from overlapping.
unsigned progress_useful_queues(struct device *device) {
  struct queue *first = &device->queues[1];
  uint64_t mark = queue_promptly_marked(first);
  bool keeps_up = burst_length(device) >= SHORTEST_BURST && (!mark || queue_reached(first) >= mark);
  return smaller(device->queue_count - 1, keeps_up ? QUEUES_WHILE_DEVICE_KEEPS_UP : MAX_QUEUES);
}

static enum poll_effort choose_effort(struct device *device, int64_t gap_ns) {
  int64_t now = now_ns();
  if (burst_length(device) && time_since_deferred(device, now) < gap_ns &&
      now - device->last_inquiry_ns < INQUIRY_PERIOD_IN_BURST_NS)
    return POLL_QUICKLY;
  device->last_inquiry_ns = now;
  queues_empty_outboxes(device, now - BURST_GAP_NS);
  return POLL_THOROUGHLY;
}

static void poll_queues(struct device *device, int64_t gap_ns) {
  USING_QUEUES(device);
  // A thread that submitted and now polls has ended its burst.
  if (submitted_to & device_bit(device)) {
    submitted_to &= ~device_bit(device);
    atomic_store_explicit(&device->burst_length, 0, memory_order_relaxed);
    queues_empty_outboxes(device, INT64_MAX);
  }
  // Many threads may be waiting, and one for each device is enough.
  if (!atomic_load_explicit(&device->polling, memory_order_relaxed) &&
      !atomic_exchange_explicit(&device->polling, true, memory_order_acquire)) {
    queues_poll(device, choose_effort(device, gap_ns));
    atomic_store_explicit(&device->polling, false, memory_order_release);
  }
}

static void poll_device(struct device *device, int64_t gap_ns) {
  poll_queues(device, gap_ns);
  size_t count = 0;
  for (struct completion *due = queues_take_finished(device), *next; due; due = next, count++) {
    next = due->next;
    due->finish(due);
  }
  if (count)
    atomic_fetch_add_explicit(&device->finished_count, count, memory_order_seq_cst);
}

static void poll_devices(int64_t gap_ns) {
  for (int number = 0; number < device_count(); number++) {
    struct device *device = device_at(number);
    if (device->plugin->is_asynchronous && !device->lost_in_fork)
      poll_device(device, gap_ns);
  }
}

void progress_poll(void) { poll_devices(BURST_GAP_NS); }

// Grows as work is submitted or finishes.
static uint64_t count_activity(void) {
  uint64_t count = 0;
  for (int number = 0; number < device_count(); number++)
    count += atomic_load_explicit(&device_at(number)->finished_count, memory_order_relaxed) +
             atomic_load_explicit(&device_at(number)->expected_count, memory_order_relaxed) +
             lead_ticket(device_at(number));
  return count;
}

static bool has_outstanding(void) {
  for (int number = 0; number < device_count(); number++) {
    const struct device *device = device_at(number);
    uint64_t finished = atomic_load_explicit(&device->finished_count, memory_order_seq_cst);
    if ((atomic_load_explicit(&device->expected_count, memory_order_seq_cst) != finished ||
         !ticket_complete(lead_ticket(device))) &&
        !device->lost_in_fork)
      return true;
  }
  return false;
}

void progress_watch(void) {
  if (atomic_load_explicit(&watching, memory_order_seq_cst) ||
      atomic_exchange_explicit(&watching, true, memory_order_seq_cst))
    return;
  last_progress_ns = now_ns();
  if (!tomte_link_post_job(&watcher))
    tomte_link_fatal(NULL, "no helper thread could be started to complete deferred regions");
}

static bool has_helper;

static void do_nothing(struct helper_job *job) { (void)job; }

static void look_for_helper(void) {
  static struct helper_job probe = {.run = do_nothing};
  has_helper = tomte_link_post_job(&probe);
}

bool progress_is_possible(void) {
  static pthread_once_t looked = PTHREAD_ONCE_INIT;
  pthread_once(&looked, look_for_helper);
  return has_helper;
}

void progress_expect(struct device *device) {
  atomic_fetch_add_explicit(&device->expected_count, 1, memory_order_seq_cst);
  progress_watch();
}

// Returns whether some thread is still submitting.
static bool empty_abandoned_outboxes(int64_t now) {
  bool is_submitting = false;
  for (int number = 0; number < device_count(); number++) {
    struct device *device = device_at(number);
    if (!device->lost_in_fork)
      is_submitting |=
          queues_empty_outboxes(device, now - BURST_GAP_NS) || is_in_burst(device, now);
  }
  return is_submitting;
}

static void set_long_naps(bool are_long) {
  if (progress_is_attentive() == are_long)
    atomic_store_explicit(&takes_long_naps, are_long, memory_order_relaxed);
}

bool progress_is_attentive(void) {
  return !atomic_load_explicit(&takes_long_naps, memory_order_relaxed);
}

static void nap(void *unused) {
  (void)unused;
  int64_t start_ns = now_ns();
  set_long_naps(start_ns - last_progress_ns > 2 * PATIENCE_NS);
  int64_t now;
  do {
    wait_nap(last_progress_ns);
    now = now_ns();
  } while (empty_abandoned_outboxes(now) && now - start_ns < POLL_PERIOD_IN_BURST_NS);
}

// Posting a job wakes a helper, so the watcher keeps its own until there is other work for it.
static void watch(struct helper_job *job) {
  for (;;) {
    tomte_link_block(nap, NULL);
    if (atomic_load_explicit(&is_abandoned, memory_order_relaxed))
      return;
    poll_devices(WATCHER_GAP_NS);
    uint64_t seen = count_activity();
    int64_t now = now_ns();
    if (seen != last_activity) {
      last_activity = seen;
      last_progress_ns = now;
    }
    if (now - last_progress_ns >= PATIENCE_NS) {
      if (!has_outstanding())
        break;
      fault_check_all();
    }
    if (tomte_link_helper_is_wanted() && tomte_link_post_job(job))
      return;
  }
  set_long_naps(false);
  atomic_store_explicit(&watching, false, memory_order_seq_cst);
  if (has_outstanding())
    progress_watch();
}

void progress_abandon(void) { atomic_store_explicit(&is_abandoned, true, memory_order_relaxed); }

void progress_reset_in_child(void) {
  for (int number = 0; number < device_count(); number++)
    atomic_store_explicit(&device_at(number)->lead, 0, memory_order_relaxed);
  atomic_store_explicit(&watching, false, memory_order_relaxed);
}

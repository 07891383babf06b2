// A mark after every region would add a quarter to the cost of a launch. Without one, a region is
// seen to be complete only with a later one in its queue. So regions get a mark each unless they
// come in a rapid burst, and whoever polls marks what a burst has left behind.
#include "device/progress.h"

#include "device/wait.h"

enum {
  BURST_GAP_NS = 25 * MICROSECOND, // a few launches
  MARKED_AT_BURST_START = 4,
  QUEUES_IN_LIGHT_BURST = 4,
  MOST_UNMARKED_STEPS = 128,
  LONGEST_UNMARKED_NS = MILLISECOND,
  // Waking often would slow the thread that launches.
  NAP_IN_BURST_NS = 500 * MICROSECOND,
  // After this long with nothing finished, the watcher looks for a fault, or leaves.
  PATIENCE_NS = MILLISECOND,
};

static void watch(struct helper_job *job);

// The watcher clears `watching` and then reads each device's `expected_count`; a submitter adds to
// that and then reads `watching`. All four are sequentially consistent, so one of them sees the
// other.
static _Alignas(CACHE_LINE) atomic_bool watching;
static struct helper_job watcher = {.run = watch};
static _Thread_local uint64_t left_unmarked_on; // a bit for each device
static uint64_t last_finished_count;            // the watcher's own
static int64_t last_progress_ns;                // the watcher's own

static uint64_t device_bit(const struct device *device) { return (uint64_t)1 << device->number; }

void progress_note_deferred(struct queue *queue, bool wanted_soon) {
  struct device *device = queue->device;
  int64_t now = now_ns();
  // Racing threads may lose an update here, which only moves a mark.
  int64_t gap = now - atomic_load_explicit(&device->last_deferred_ns, memory_order_relaxed);
  unsigned length = atomic_load_explicit(&device->burst_length, memory_order_relaxed);
  length = gap > BURST_GAP_NS ? 1 : length + 1;
  atomic_store_explicit(&device->burst_length, length, memory_order_relaxed);
  atomic_store_explicit(&device->last_deferred_ns, now, memory_order_relaxed);
  atomic_store_explicit(&queue->last_deferred_ns, now, memory_order_relaxed);
  if (wanted_soon || length <= MARKED_AT_BURST_START ||
      queue_unmarked(queue) >= MOST_UNMARKED_STEPS)
    queue_mark(queue);
  else
    left_unmarked_on |= device_bit(device);
}

// Every queue that a burst touches needs a mark at its end. If the device keeps up, few will do.
unsigned progress_useful_queues(struct device *device) {
  struct queue *first = &device->queues[1];
  bool is_light =
      atomic_load_explicit(&device->burst_length, memory_order_relaxed) >= MARKED_AT_BURST_START &&
      queue_reached(first) >= atomic_load_explicit(&first->marked, memory_order_relaxed);
  return smaller(device->queue_count - 1, is_light ? QUEUES_IN_LIGHT_BURST : MAX_QUEUES);
}

static void mark_leftovers(struct device *device, int64_t now) {
  // A thread that submitted and now polls has nothing more to submit.
  bool lull =
      left_unmarked_on & device_bit(device) ||
      now - atomic_load_explicit(&device->last_deferred_ns, memory_order_relaxed) > BURST_GAP_NS;
  for (unsigned index = 0; index < device->queue_count; index++) {
    struct queue *queue = &device->queues[index];
    // A queue with users gets its mark when they seal.
    if (!queue_unmarked(queue) ||
        (lull && atomic_load_explicit(&queue->users, memory_order_relaxed)))
      continue;
    int64_t age = now - atomic_load_explicit(&queue->last_deferred_ns, memory_order_relaxed);
    if (lull || age > LONGEST_UNMARKED_NS)
      ticket_mark(queue_latest_ticket(queue));
  }
}

static void poll_device(struct device *device) {
  // Many threads may be waiting, and one for each device is enough.
  if (!atomic_load_explicit(&device->polling, memory_order_relaxed) &&
      !atomic_exchange_explicit(&device->polling, true, memory_order_acquire)) {
    mark_leftovers(device, now_ns());
    queues_poll(device);
    left_unmarked_on &= ~device_bit(device);
    atomic_store_explicit(&device->polling, false, memory_order_release);
  }
  size_t count = 0;
  for (struct completion *due = queues_take_finished(device), *next; due; due = next, count++) {
    next = due->next;
    due->finish(due);
  }
  if (count)
    atomic_fetch_add_explicit(&device->finished_count, count, memory_order_seq_cst);
}

void progress_poll(void) {
  for (int number = 0; number < device_count(); number++) {
    struct device *device = device_at(number);
    if (device->plugin->is_asynchronous && !device->lost_in_fork)
      poll_device(device);
  }
}

static uint64_t count_finished(void) {
  uint64_t count = 0;
  for (int number = 0; number < device_count(); number++)
    count += atomic_load_explicit(&device_at(number)->finished_count, memory_order_relaxed);
  return count;
}

static bool has_outstanding(void) {
  for (int number = 0; number < device_count(); number++) {
    const struct device *device = device_at(number);
    uint64_t finished = atomic_load_explicit(&device->finished_count, memory_order_seq_cst);
    if (atomic_load_explicit(&device->expected_count, memory_order_seq_cst) != finished &&
        !device->lost_in_fork)
      return true;
  }
  return false;
}

static void start_watching(void) {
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
  start_watching();
}

static bool is_in_burst(const struct device *device, int64_t now) {
  return atomic_load_explicit(&device->burst_length, memory_order_relaxed) >
             MARKED_AT_BURST_START &&
         now - atomic_load_explicit(&device->last_deferred_ns, memory_order_relaxed) < BURST_GAP_NS;
}

static void nap(void *unused) {
  (void)unused;
  int64_t now = now_ns();
  for (int number = 0; number < device_count(); number++)
    if (is_in_burst(device_at(number), now)) {
      nanosleep(&(struct timespec){.tv_nsec = NAP_IN_BURST_NS}, NULL);
      return;
    }
  wait_nap(last_progress_ns);
}

static void check_devices(void) {
  for (int number = 0; number < device_count(); number++)
    if (!device_at(number)->lost_in_fork)
      fault_check(device_at(number));
}

// Posting a job wakes a helper, so the watcher keeps its own until there is other work for it.
static void watch(struct helper_job *job) {
  for (;;) {
    tomte_link_block(nap, NULL);
    progress_poll();
    uint64_t seen = count_finished();
    int64_t now = now_ns();
    if (seen != last_finished_count) {
      last_finished_count = seen;
      last_progress_ns = now;
    }
    if (now - last_progress_ns >= PATIENCE_NS) {
      if (!has_outstanding())
        break;
      check_devices();
    }
    if (tomte_link_helper_is_wanted() && tomte_link_post_job(job))
      return;
  }
  atomic_store_explicit(&watching, false, memory_order_seq_cst);
  if (has_outstanding())
    start_watching();
}

void progress_reset_in_child(void) {
  atomic_store_explicit(&watching, false, memory_order_relaxed);
}

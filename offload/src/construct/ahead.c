// Why a program cannot tell that a blocking construct has returned early.
//
// The construct's unfinished work joins the device's lead (device/lead.h). The mapping table has
// changed as usual, and all later work on the device, from any thread, comes after the lead. So
// whatever the program learns through OpenMP is what it would have learnt anyway. That leaves:
//
// 1. Host memory that the construct's copies use. One that brings anything back, or that sends
//    pinned memory directly, waits. Other uploads have read their source before it returns.
// 2. Memory that both sides can reach. Nothing runs ahead unless device/privacy.h finds that there
//    is none: no device address, pinned or managed memory or interop object in the program's hands,
//    no unified memory, and no other user of the driver in the process. As a second guard, a kernel
//    argument that the driver knows, and that no mapping gave, ends privacy too.
// 3. Output. A kernel waits if anything in its image may print, or stop the program.
// 4. Tools, which are told when work ends. There is no privacy under any but the profile.
// 5. Clocks. omp_get_wtime waits for the lead. For other clocks the lead is kept to MOST_LEAD_NS of
//    device time, as estimated by program/durations.h. A kernel whose time changes with its data
//    can pass that; the next wait notices, and all kernels are timed again.
// 6. Faults. The next wait reports one, or the watcher if the program does not wait, and exit waits
//    for the lead. The first runs of a kernel are timed, so they wait. Until a later run's fault is
//    seen the program goes on, but gets no result. Only _exit, exec or a kill can hide it.
// 7. Overlap. The lead is one chain, which would put the kernels of several threads in a row. So
//    only a thread that has had the device to itself for a while runs ahead: the runner.
//
// test/cuda/run_ahead.c tries each of these.
#include "construct/ahead.h"

#include "device/lead.h"
#include "device/memory.h"
#include "device/privacy.h"
#include "device/progress.h"
#include "device/wait.h"
#include "program/image.h"

enum {
  CONSTRUCTS_TO_START = 8,
  // From another thread. With fewer, the last thread of a team to finish would run ahead for a
  // moment, and wake the watcher (device/progress.h) for nothing.
  CONSTRUCTS_TO_TAKE_OVER = 100,
  // Any construct is counted as taking some time, which bounds the records in a lead.
  LEAST_CONSTRUCT_NS = 500,
  COPY_NS = 2 * MICROSECOND,
  BYTES_PER_NS = 20,
  // With a mark halfway, a runner whose lead is full waits only for the older half, and the device
  // still has work when it returns.
  NS_BETWEEN_MARKS = MOST_LEAD_NS / 2,
  // The constructs of a lead share one kinship (device/outbox.h), so that none needs its own mark.
  KIN_OF_THE_LEAD = 1,
};

// A construct that may return early. It cannot be on the stack, since it outlasts the call.
struct record {
  struct record *next;
  device_ticket after;       // the lead as the construct began
  struct duration *duration; // of its kernel, or NULL
  bool is_timed;
  int64_t launch_ns; // if it is timed
  int64_t estimate_ns;
  struct construct construct;
};

struct runner {
  // The last thread to meet a blocking construct, and how many more it must meet before it runs
  // ahead. Racing threads may lose an update, which changes only who does.
  _Alignas(CACHE_LINE) _Atomic(const void *) thread;
  atomic_uint constructs_left;

  atomic_bool is_busy;            // guards the rest; who finds it set does not run ahead
  struct record *oldest, *newest; // those that may not have retired
  struct record *spares;
  int64_t lead_ns, unmarked_ns; // estimates, of the whole lead and of its part since the last mark
};

static struct runner runners[MAX_DEVICES];

static struct record *record_of(struct construct *construct) {
  return CONTAINER_OF(construct, struct record, construct);
}

static uint32_t count_surprises(const struct device *device) {
  return atomic_load_explicit(&device->surprises, memory_order_relaxed);
}

// ---- Beginning ---------------------------------------------------------------------------------

static bool has_device_to_itself(struct runner *runner) {
  const void *self = &lead_queue_users; // any thread-local address will do
  const void *last = atomic_load_explicit(&runner->thread, memory_order_relaxed);
  unsigned left = last == self
                      ? atomic_load_explicit(&runner->constructs_left, memory_order_relaxed)
                  : last ? CONSTRUCTS_TO_TAKE_OVER
                         : CONSTRUCTS_TO_START;
  if (!left)
    return true;
  atomic_store_explicit(&runner->thread, self, memory_order_relaxed);
  atomic_store_explicit(&runner->constructs_left, left - 1, memory_order_relaxed);
  return false;
}

static void recycle(struct runner *runner, struct record *record) {
  record->next = runner->spares;
  runner->spares = record;
}

static void recycle_retired(struct runner *runner) {
  while (runner->oldest && ticket_complete(runner->oldest->construct.batch.ticket)) {
    struct record *record = runner->oldest;
    runner->oldest = record->next;
    runner->lead_ns -= record->estimate_ns;
    recycle(runner, record);
  }
  if (!runner->oldest)
    runner->unmarked_ns = 0;
}

struct construct *ahead_begin(struct device *device, const struct construct_request *request) {
  struct runner *runner = &runners[device->number];
  // The acquire pairs with the release in ahead_finish.
  if (!device->plugin->may_have_other_users || !tomte_link_settings()->runs_ahead ||
      !has_device_to_itself(runner) || !privacy_holds(device) || !progress_is_possible() ||
      atomic_exchange_explicit(&runner->is_busy, true, memory_order_acquire))
    return NULL;
  recycle_retired(runner);
  if (!runner->spares)
    recycle(runner, host_allocate(sizeof *runner->spares));
  struct record *record = runner->spares;
  runner->spares = record->next;
  record->after = lead_ticket(device);
  record->duration = NULL;
  record->is_timed = false;
  stages_init(&record->construct, device, request, false);
  record->construct.may_run_ahead = true;
  record->construct.batch.kinship = KIN_OF_THE_LEAD;
  return &record->construct;
}

// ---- The kernel --------------------------------------------------------------------------------

// is_device_ptr passes an address as a scalar. Few other scalars lie in this range.
static bool is_known_to_driver(const struct device *device, const void *value) {
  enum { LOWEST_ADDRESS_BITS = 32, HIGHEST_ADDRESS_BITS = 56 };
  uintptr_t bits = (uintptr_t)value;
  return bits >> LOWEST_ADDRESS_BITS && !(bits >> HIGHEST_ADDRESS_BITS) &&
         (memory_is_on_device(device, value) ||
          device->plugin->is_pinned(device->handle, value, 1));
}

static bool passes_foreign_memory(const struct construct *construct) {
  FOR_EACH(item, &construct->transaction.plan.items) {
    if (item->mapping ? item->mapping->kind == MAPPING_ALIAS
                      : item->role != ITEM_PRIVATE && !item->pointer &&
                            is_known_to_driver(construct->batch.device, item->base))
      return true;
  }
  return false;
}

// Has the kernel note each of its starts, for device/fault.h. If this fails, the message about a
// fault merely lists more kernels.
static void request_announcements(struct device *device, struct kernel *kernel) {
  if (kernel->traits.identity &&
      !atomic_load_explicit(&kernel->announces_itself, memory_order_relaxed) &&
      !fault_request_announcements(device, kernel->traits.announcement_pointer))
    atomic_store_explicit(&kernel->announces_itself, true, memory_order_relaxed);
}

static bool is_long(const struct duration *duration) { return duration->ns > MOST_LEAD_NS; }

struct obstacle ahead_before_launch(struct construct *construct) {
  struct record *record = record_of(construct);
  struct batch *batch = &construct->batch;
  struct kernel *kernel = construct->launch.kernel;
  if (!record->duration) {
    if (passes_foreign_memory(construct))
      privacy_end();
    record->duration = durations_find(&kernel->durations, &construct->transaction.plan.items,
                                      construct->request->grid.trip_count);
    record->is_timed = duration_is_due(record->duration, count_surprises(batch->device));
  }
  if (record->is_timed) {
    lead_wait(batch->device, record->after);
    UNLESS_OBSTRUCTED(obstacle_of_ticket(batch_pending(batch)));
    request_announcements(batch->device, kernel);
    record->launch_ns = now_ns();
  }
  if (record->is_timed || is_long(record->duration))
    batch->kinship = 0;
  return NO_OBSTACLE;
}

// ---- Finishing ---------------------------------------------------------------------------------

// Memory that is to be released counts like a copy, so that little of it is tied up in a lead.
static int64_t estimate_step(const struct step *step) {
  switch (step->kind) {
  case STEP_DOWNLOAD:
    return INT32_MAX;
  case STEP_ATTACH:
    return COPY_NS;
  case STEP_UPLOAD:
    return step->copy.route == ROUTE_DIRECT
               ? INT32_MAX
               : COPY_NS + (int64_t)(step_extent(step).size / BYTES_PER_NS);
  case STEP_RELEASE:
    return (int64_t)(mapping_size(step->mapping) / BYTES_PER_NS);
  default:
    return 0;
  }
}

// Above MOST_LEAD_NS for a construct that must wait.
static int64_t estimate(const struct record *record) {
  int64_t ns = record->duration ? record->duration->ns : LEAST_CONSTRUCT_NS;
  FOR_EACH(step, &record->construct.transaction.plan.steps) { ns += estimate_step(step); }
  return ns;
}

// A construct that comes after an unfinished deferred region must wait, since nothing bounds how
// long that region takes.
static bool follows_only_the_lead(const struct record *record) {
  const struct ticket_set *after = &record->construct.batch.after.on_this_device;
  FOR_EACH_BIT(index, after->queues) {
    if (after->latest[index] != record->after && !ticket_complete(after->latest[index]))
      return false;
  }
  return true;
}

static void finish_late(struct runner *runner, struct record *record, bool has_failed) {
  struct batch *batch = &record->construct.batch;
  batch->kinship = 0;
  if (stages_seal(&record->construct, NULL)) {
    lead_wait(batch->device, record->after);
    batch_wait(batch);
  }
  if (record->is_timed && !has_failed)
    duration_record(record->duration, now_ns() - record->launch_ns, count_surprises(batch->device));
  recycle(runner, record);
}

static void finish_early(struct runner *runner, struct record *record) {
  struct device *device = record->construct.batch.device;
  device_ticket ticket = stages_seal(&record->construct, NULL);
  if (!ticket) {
    recycle(runner, record);
    return;
  }
  lead_extend(device, ticket);
  record->next = NULL;
  *(runner->oldest ? &runner->newest->next : &runner->oldest) = record;
  runner->newest = record;
  runner->lead_ns += record->estimate_ns;
  if ((runner->unmarked_ns += record->estimate_ns) >= NS_BETWEEN_MARKS) {
    ticket_mark_lightly(ticket);
    runner->unmarked_ns = 0;
  }
  if (!privacy_holds(device))
    lead_wait(device, ticket);
  for (; runner->lead_ns > MOST_LEAD_NS; recycle_retired(runner))
    lead_wait(device, runner->oldest->construct.batch.ticket);
}

void ahead_finish(struct construct *construct, bool has_failed) {
  struct record *record = record_of(construct);
  struct runner *runner = &runners[construct->batch.device->number];
  assert(atomic_load_explicit(&runner->is_busy, memory_order_relaxed));
  if (!has_failed && construct->batch.kinship && follows_only_the_lead(record) &&
      (record->estimate_ns = estimate(record)) <= MOST_LEAD_NS)
    finish_early(runner, record);
  else
    finish_late(runner, record, has_failed);
  OBSERVE(tool_target_end(&construct->observed));
  atomic_store_explicit(&runner->is_busy, false, memory_order_release);
}

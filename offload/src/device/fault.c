#include "device/fault.h"

#include "base/info.h"
#include "device/lead.h"
#include "device/memory.h"
#include "device/transfer.h"
#include "device_abi.h"
#include "tomte_checker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NAMED = 8 };

// A launch is over once a later mark has been reached. Dropping half at a time keeps this cheap.
static void drop_finished(struct launch_log *log, uint64_t passed) {
  size_t half = log->count / 2;
  if (!half || log->items[half - 1].sequence > passed)
    return;
  log->count -= half;
  memmove(log->items, log->items + half, log->count * sizeof *log->items);
}

static device_ticket pending_elsewhere(const struct queue *queue,
                                       const struct predecessors *after) {
  const struct ticket_set *set = &after->on_this_device;
  FOR_EACH_BIT(index, set->queues & ~(1U << queue->index)) {
    if (!ticket_complete(set->latest[index]))
      return set->latest[index];
  }
  return 0;
}

void fault_note_launch(struct queue *queue, const char *location, const char *name,
                       const void *identity, const struct predecessors *after) {
  assert(is_locked(&queue->submit_lock));
  struct launch_log *log = &queue->launches;
  uint64_t last_mark = queue_promptly_marked(queue);
  uint64_t sequence = queue_submitted(queue) + 1;
  atomic_store_explicit(&queue->latest_sequence, sequence, memory_order_relaxed);
  struct launch_note *last = log->count ? &log->items[log->count - 1] : NULL;
  // A kernel may get the address of one's name whose library has been closed.
  if (last && last->name == name && last->location == location && last->identity == identity &&
      last->last_mark == last_mark) {
    atomic_store_explicit(&last->sequence, sequence, memory_order_relaxed);
    return;
  }
  atomic_store_explicit(&queue->latest_location, location, memory_order_relaxed);
  lock(&queue->list_lock);
  if (log->count == log->capacity)
    drop_finished(log, atomic_load_explicit(&queue->passed_mark, memory_order_relaxed));
  *APPEND(log) = (struct launch_note){location,  name,     identity,
                                      last_mark, sequence, pending_elsewhere(queue, after)};
  unlock(&queue->list_lock);
}

failure fault_request_announcements(struct device *device, void *announcement_pointer) {
  struct block *word = atomic_load_explicit(&device->latest_kernel, memory_order_relaxed);
  if (!word) {
    TRY(memory_require(device, MEMORY_PINNED, sizeof(void *), "naming kernels", &word));
    memset(word->address, 0, sizeof(void *));
    // Pairs with the acquire in narrow_to_latest.
    atomic_store_explicit(&device->latest_kernel, word, memory_order_release);
  }
  return transfer_now(device, COPY_TO_DEVICE, announcement_pointer, &word->address, sizeof(void *));
}

static void add_once(struct launch_log *suspects, const struct launch_note *note) {
  for (size_t index = 0; index < suspects->count; index++)
    if (suspects->items[index].name == note->name)
      return;
  *APPEND(suspects) = (struct launch_note){note->location, note->name, .identity = note->identity};
}

// Whether the kernel cannot have started, since it waits for another queue. Only a prompt mark that
// has not been reached proves that, because a light one cannot be read after a fault.
static bool is_held_back(const struct launch_note *note) {
  if (ticket_complete(note->after))
    return false;
  struct queue *other = queue_of(note->after);
  uint64_t reached = queue_reached(other);
  return reached < ticket_sequence(note->after) &&
         !other->device->properties.has_only_light_marks &&
         atomic_load_explicit(&other->lightly_marked, memory_order_relaxed) <= reached;
}

// Adds the kernels between the last mark reached and the next prompt one, as far as the first that
// cannot have started. False if there are none.
static bool add_suspects(struct queue *queue, struct launch_log *suspects) {
  bool has_any = false;
  uint64_t mark = queue_reached(queue);
  lock(&queue->list_lock);
  for (size_t index = 0; index < queue->launches.count; index++) {
    const struct launch_note *note = &queue->launches.items[index];
    if (note->last_mark > mark || note->sequence <= mark)
      continue;
    if (is_held_back(note))
      break;
    add_once(suspects, note);
    has_any = true;
  }
  unlock(&queue->list_lock);
  return has_any;
}

// Keeps only the kernel that last announced itself. The suspects must all lie in one queue. While
// a lead is unfinished no later work has started, so the announcement is from one of its kernels.
static void narrow_to_latest(const struct device *device, struct launch_log *suspects) {
  const struct block *word = atomic_load_explicit(&device->latest_kernel, memory_order_acquire);
  if (!word || ticket_complete(lead_ticket(device)))
    return;
  const struct launch_note *latest = NULL;
  FOR_EACH(note, suspects) {
    if (!note->identity)
      return;
    if (note->identity == __atomic_load_n((void **)word->address, __ATOMIC_RELAXED))
      latest = note;
  }
  if (!latest)
    return;
  suspects->items[0] = (struct launch_note){.location = latest->location, .name = latest->name};
  suspects->count = 1;
}

static void describe(const struct launch_log *suspects, char *text, size_t size) {
  FILE *out = fmemopen(text, size - 1, "w");
  for (size_t index = 0; out && index < smaller(suspects->count, MOST_NAMED); index++)
    (void)fprintf(out, "%s %s (%s)", index ? " or" : "; it was running",
                  suspects->items[index].name,
                  label_location(suspects->items[index].location).text);
  if (out && suspects->count > MOST_NAMED)
    (void)fprintf(out, " or one of %zu more", suspects->count - MOST_NAMED);
  if (out)
    (void)fclose(out);
}

static _Atomic int stop_status = -1;

// Fortran's exit handler has to run, since it writes out what the host has printed. A thread that
// meets the failed device meanwhile waits for the end, unless it is the one running the handlers.
static _Noreturn void stop_program(const char *status_and_message) {
  static _Thread_local bool is_stopping;
  if (is_stopping)
    fault_end_if_stopped();
  char *message;
  int status = (int)strtol(status_and_message, &message, 10);
  if (!atomic_compare_exchange_strong(&stop_status, &(int){-1}, status))
    for (;;)
      pause();
  is_stopping = true;
  if (message[1])
    (void)fprintf(stderr, "%s\n", message + 1);
  exit(status);
}

void fault_end_if_stopped(void) {
  int status = atomic_load_explicit(&stop_status, memory_order_relaxed);
  if (status < 0)
    return;
  (void)fflush(NULL);
  _exit(status);
}

void fault_report(struct device *device, failure cause) {
  struct launch_log suspects = {0};
  unsigned suspect_queues = 0;
  for (unsigned index = 0; index < device->queue_count; index++)
    suspect_queues += add_suspects(&device->queues[index], &suspects);
  if (suspect_queues == 1)
    narrow_to_latest(device, &suspects);
  char kernels[2 * KIB] = "";
  describe(&suspects, kernels, sizeof kernels);
  const char *location = suspects.count == 1 ? suspects.items->location : NULL;
  const struct device_fault *own = device->fault ? (void *)device->fault->address : NULL;
  if (own && own->raised && !strncmp(own->text, DEVICE_STOP_PREFIX, strlen(DEVICE_STOP_PREFIX)))
    stop_program(own->text + strlen(DEVICE_STOP_PREFIX));
  const char *hint = atomic_load_explicit(&device->lacks_shared_memory, memory_order_relaxed)
                         ? ". The program requires unified_shared_memory, but this device can "
                           "reach only pinned and managed host memory"
                         : "";
  TELL_CHECKER(failed, device->number, location, cause);
  tomte_link_fatal(location, "device %d (%s) has failed: %s%s%s", device->number,
                   device->properties.name, own && own->raised ? own->text : cause, kernels, hint);
}

void fault_check(struct device *device) {
  for (unsigned index = 0; index < device->queue_count; index++) {
    failure cause = queue_check(&device->queues[index]);
    if (cause)
      fault_report(device, cause);
  }
}

void fault_check_all(void) {
  for (int number = 0; number < device_count(); number++)
    if (!device_at(number)->lost_in_fork)
      fault_check(device_at(number));
}

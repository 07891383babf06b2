#include "cuda/marks.h"

#include "base/basics.h"

#include <assert.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

plugin_error marks_init(struct marks *marks, const struct cuda_device *device, CUstream stream) {
  *marks = (struct marks){.device = device, .stream = stream, .lock = LOCK_INITIALIZER};
  if (!device->has_prompt_marks)
    return NULL;
  void *word;
  TRY(CUDA(cuMemHostAlloc, &word, sizeof *marks->written,
           CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  marks->written = word;
  atomic_init(marks->written, 0);
  return NULL;
}

void marks_destroy(struct marks *marks) {
  for (size_t index = 0; index < marks->capacity; index++)
    if (marks->ring[index].event)
      driver.cuEventDestroy(marks->ring[index].event);
  free(marks->ring);
  driver.cuMemFreeHost((void *)marks->written);
}

// The stream fences before it writes, so the acquire also brings the results of its earlier work.
static uint64_t last_written(const struct marks *marks) {
  return marks->written ? atomic_load_explicit(marks->written, memory_order_acquire) : 0;
}

// Pairs with the release in `confirm`.
static uint64_t last_confirmed(const struct marks *marks) {
  return atomic_load_explicit(&marks->confirmed, memory_order_acquire);
}

static bool has_output_pending(const struct marks *marks) {
  return atomic_load_explicit(&marks->last_printer, memory_order_relaxed) > last_confirmed(marks);
}

// ---- The ring ----------------------------------------------------------------------------------

static struct event_mark *mark_at(const struct marks *marks, size_t position) {
  return &marks->ring[position & (marks->capacity - 1)];
}

// The position of the first mark at or above the sequence, or the end.
static size_t find_mark(const struct marks *marks, uint64_t sequence) {
  size_t low = marks->oldest;
  for (size_t high = marks->end; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (mark_at(marks, middle)->sequence < sequence)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void confirm(struct marks *marks, uint64_t passed) {
  assert(is_locked(&marks->lock));
  if (passed <= last_confirmed(marks))
    return;
  size_t first_pending = find_mark(marks, passed + 1);
  for (size_t position = first_pending; position-- > marks->oldest;)
    if (mark_at(marks, position)->follows_printing) {
      IN_CONTEXT(marks->device);
      BESIDE_CAPTURES();
      driver.cuEventSynchronize(mark_at(marks, position)->event);
      break;
    }
  marks->oldest = first_pending;
  atomic_store_explicit(&marks->confirmed, passed, memory_order_release);
}

static void make_room(struct marks *marks) {
  if (marks->end - marks->oldest == marks->capacity)
    confirm(marks, last_written(marks));
  if (marks->end - marks->oldest < marks->capacity)
    return;
  size_t capacity = larger(2 * marks->capacity, FIRST_CAPACITY);
  struct event_mark *ring = host_allocate_zeroed(capacity, sizeof *ring);
  for (size_t position = marks->oldest; position < marks->end; position++)
    ring[position & (capacity - 1)] = *mark_at(marks, position);
  free(marks->ring);
  marks->ring = ring;
  marks->capacity = capacity;
}

static plugin_error record(struct marks *marks, uint64_t sequence) {
  assert(is_locked(&marks->lock) && driver_is_current(marks->device));
  make_room(marks);
  struct event_mark *mark = mark_at(marks, marks->end);
  if (!mark->event) {
    CUevent event;
    TRY(CUDA(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
    mark->event = event;
  }
  TRY(CUDA(cuEventRecord, mark->event, marks->stream));
  mark->sequence = sequence;
  mark->follows_printing =
      sequence == atomic_load_explicit(&marks->last_printer, memory_order_relaxed);
  marks->end++;
  return NULL;
}

static plugin_error record_bare_mark(struct marks *marks) {
  uint64_t sequence = atomic_load_explicit(&marks->bare, memory_order_relaxed);
  plugin_error error = sequence ? record(marks, sequence) : NULL;
  // Cleared only now, or the submitter could add work ahead of the event. The exchange fails if the
  // submitter has placed a new mark meanwhile.
  atomic_compare_exchange_strong_explicit(&marks->bare, &sequence, 0, memory_order_release,
                                          memory_order_relaxed);
  return error;
}

// ---- Placing -----------------------------------------------------------------------------------

// A failure here only makes a follower wait for a later mark, or on the host.
void marks_before_work(struct marks *marks) {
  // Pairs with the release in record_bare_mark.
  uint64_t sequence = atomic_load_explicit(&marks->bare, memory_order_acquire);
  if (!sequence)
    return;
  if (sequence <= last_written(marks)) {
    atomic_store_explicit(&marks->bare, 0, memory_order_relaxed);
    return;
  }
  lock(&marks->lock);
  (void)record_bare_mark(marks);
  unlock(&marks->lock);
}

plugin_error marks_place_light(struct marks *marks, uint64_t sequence) {
  lock(&marks->lock);
  atomic_store_explicit(&marks->bare, 0, memory_order_relaxed);
  if (marks->may_have_printed)
    atomic_store_explicit(&marks->last_printer, sequence, memory_order_relaxed);
  marks->may_have_printed = false;
  plugin_error error = record(marks, sequence);
  unlock(&marks->lock);
  return error;
}

plugin_error marks_place_prompt(struct marks *marks, uint64_t sequence) {
  if (!marks->written)
    return marks_place_light(marks, sequence);
  bool needs_event = marks->may_have_printed;
  if (needs_event)
    TRY(marks_place_light(marks, sequence));
  TRY(CUDA(cuStreamWriteValue64, marks->stream, (CUdeviceptr)marks->written, sequence,
           CU_STREAM_WRITE_VALUE_DEFAULT));
  atomic_store_explicit(&marks->bare, needs_event ? 0 : sequence, memory_order_relaxed);
  return NULL;
}

// ---- Asking ------------------------------------------------------------------------------------

static plugin_error record_bare_mark_from_anywhere(struct marks *marks) {
  IN_CONTEXT(marks->device);
  return record_bare_mark(marks);
}

plugin_error marks_follow(struct marks *marks, uint64_t sequence, CUstream follower) {
  lock(&marks->lock);
  plugin_error error = record_bare_mark_from_anywhere(marks);
  size_t position = find_mark(marks, sequence);
  if (larger(last_written(marks), last_confirmed(marks)) < sequence && !error)
    error = position < marks->end ? CUDA(cuStreamWaitEvent, follower,
                                         mark_at(marks, position)->event, CU_EVENT_WAIT_DEFAULT)
                                  : "the mark has no event";
  unlock(&marks->lock);
  return error;
}

// After a fault no event is complete, and `check` reports that.
static bool is_passed(const struct marks *marks, size_t position) {
  return driver.cuEventQuery(mark_at(marks, position)->event) == CUDA_SUCCESS;
}

// The position after the last mark passed. Mostly that is all of them or none.
static size_t find_first_pending(const struct marks *marks) {
  IN_CONTEXT(marks->device);
  BESIDE_CAPTURES();
  if (!is_passed(marks, marks->oldest))
    return marks->oldest;
  size_t low = marks->oldest + 1;
  size_t high = marks->end;
  for (size_t probe = high - 1; low < high; probe = low + (high - low) / 2)
    if (is_passed(marks, probe))
      low = probe + 1;
    else
      high = probe;
  return low;
}

// If the lock is taken, the caller is polling and will be back.
void marks_inquire(struct marks *marks) {
  if (pthread_mutex_trylock(&marks->lock) != 0)
    return;
  confirm(marks, last_written(marks));
  size_t first_pending = marks->oldest < marks->end ? find_first_pending(marks) : marks->oldest;
  if (first_pending > marks->oldest)
    confirm(marks, mark_at(marks, first_pending - 1)->sequence);
  unlock(&marks->lock);
}

uint64_t marks_reached(struct marks *marks) {
  if (!marks->written)
    marks_inquire(marks);
  // In this order, since `last_printer` is set before the stream is told to write.
  uint64_t written = last_written(marks);
  if (written > last_confirmed(marks) && has_output_pending(marks)) {
    lock(&marks->lock);
    confirm(marks, written);
    unlock(&marks->lock);
  }
  return larger(written, last_confirmed(marks));
}

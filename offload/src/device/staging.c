#include "device/staging.h"

#include "device/memory.h"

// Measured on an H200. A copy engine takes 2 to 3 µs for each call, and a kernel 4.5 µs for all its
// pieces. Both fill the link, except that the engine takes 1.3 ns for a row, however short.
enum {
  // Behind a kernel, another brings a reduction's result back 3 to 5 µs sooner than an engine.
  SMALL_RESULT_BYTES = 256,
  LARGEST_BESIDE_KERNEL = 256 * KIB,
  LARGEST_LISTED = 64 * KIB,
  FEWEST_LISTED = 3,
  LONGEST_SHORT_ROW = 32,
  FEWEST_SHORT_ROWS = 4096,
};

static bool can_join(const struct segment *first, const struct segment *next) {
  return first->allocation == next->allocation && !next->pinned && next->rows <= 1;
}

static struct run find_stretch(const struct segment *first, size_t count, bool may_bridge) {
  struct run run = {first, .segments = 1, .size = first->size, .rows = 1};
  size_t gap = may_bridge ? SEGMENT_MAX_GAP : 0;
  for (; run.segments < count; run.segments++) {
    const struct segment *next = &first[run.segments];
    size_t offset = next->device - first->device;
    if (!can_join(first, next) || offset > run.size + gap)
      break;
    run.size = larger(run.size, offset + next->size);
  }
  return run;
}

static struct run find_rows(const struct segment *first, size_t count) {
  struct run run = {first, .size = first->size, .rows = 1,
                    .pitch = first[1].device - first->device};
  while (run.rows < count && run.pitch <= INT32_MAX && can_join(first, &first[run.rows]) &&
         first[run.rows].size == run.size &&
         first[run.rows].device == first->device + run.rows * run.pitch)
    run.rows++;
  run.segments = run.rows;
  return run;
}

static struct run find_run(const struct staging *staging, const struct segment *first,
                           size_t count) {
  if (count == 1 || first->pinned || first->rows > 1)
    return (struct run){first, 1, first->size, segment_rows(first), .pitch = first->device_pitch};
  struct run run = find_stretch(first, count, staging->direction == COPY_TO_HOST || first->fresh);
  return run.segments == 1 && staging->batch->device->plugin->copies_rows ? find_rows(first, count)
                                                                          : run;
}

static size_t bytes_in(const struct run *run) { return run->size * run->rows; }

static bool has_many_short_rows(const struct run *run) {
  return run->size <= LONGEST_SHORT_ROW && run->rows >= FEWEST_SHORT_ROWS;
}

// Whether a kernel would do about as well as an engine.
static bool suits_kernel(const struct batch *batch, const struct run *run) {
  size_t largest = batch->has_kernel && batch->deferred ? LARGEST_BESIDE_KERNEL : LARGEST_LISTED;
  return !run->first->pinned && (bytes_in(run) <= largest || has_many_short_rows(run));
}

// A copy that is being timed must go the same way as one that is not.
static bool follows_work(const struct batch *batch) {
  device_ticket pending = batch_pending(batch);
  return pending && pending != batch->lone_stamp;
}

// Whether a kernel should make the copy because the batch has a kernel anyway. An engine's copy
// that waits for that kernel holds up the copies of other queues, and each change between engine
// and kernel costs time.
static bool is_best_beside_kernel(const struct staging *staging, const struct run *run) {
  const struct batch *batch = staging->batch;
  return batch->has_kernel && (batch->deferred || (staging->direction == COPY_TO_HOST
                                                       ? bytes_in(run) <= SMALL_RESULT_BYTES
                                                       : follows_work(batch)));
}

// Unfinished work is mostly a kernel, after which an engine takes up to 7 µs to start.
static bool follows_kernel(const struct batch *batch) {
  return batch->has_kernel || follows_work(batch);
}

bool staging_has_device_to_itself(const struct batch *batch) {
  const struct ticket_set *after = &batch->after.on_this_device;
  for (unsigned index = 0; index < batch->device->queue_count; index++) {
    const struct queue *queue = &batch->device->queues[index];
    device_ticket latest = queue_latest_ticket(queue);
    if (!queue_idle(queue) && latest != batch->ticket &&
        !(after->queues >> index & 1 && after->latest[index] >= latest))
      return false;
  }
  return true;
}

// How many runs a kernel is to copy: all that suit it, or none.
static size_t count_listed(const struct staging *staging, enum copier copier) {
  const struct batch *batch = staging->batch;
  if (!batch->device->plugin->copy_list)
    return 0;
  size_t count = 0;
  bool is_beside_kernel = false;
  bool is_faster = staging->direction == COPY_TO_HOST && follows_kernel(batch);
  FOR_EACH(run, &staging->runs) {
    if (!suits_kernel(batch, run))
      continue;
    is_beside_kernel = is_beside_kernel || is_best_beside_kernel(staging, run);
    is_faster |= ++count >= FEWEST_LISTED || has_many_short_rows(run);
  }
  if (is_beside_kernel || (is_faster && copier == COPIER_ANY))
    return count;
  return is_faster && copier == COPIER_ANY_IF_ALONE && staging_has_device_to_itself(batch) ? count
                                                                                           : 0;
}

failure staging_init(struct staging *staging, struct batch *batch, enum copy_direction direction,
                     enum copier copier, const struct segment *segments, size_t count) {
  staging->batch = batch;
  staging->direction = direction;
  staging->block = NULL;
  staging->list = NULL;
  SMALL_LIST_INIT(&staging->runs);
  size_t bytes = 0;
  for (size_t index = 0; index < count;) {
    struct run *run = SMALL_LIST_APPEND(&staging->runs);
    *run = find_run(staging, &segments[index], count - index);
    run->offset = bytes;
    bytes += run->first->pinned ? 0 : round_up(larger(bytes_in(run), 1), CACHE_LINE);
    index += run->segments;
  }
  if (!bytes)
    return NULL;
  size_t listed = count_listed(staging, copier);
  TRY(memory_require(batch->device, MEMORY_PINNED, bytes + listed * sizeof *staging->list,
                     "a transfer", &staging->block));
  if (listed)
    staging->list = (struct plugin_piece *)(staging->block->address + bytes);
  return NULL;
}

static struct plugin_piece piece_of(const struct staging *staging, const struct run *run) {
  const struct segment *first = run->first;
  char *host = first->pinned ? first->host : staging->block->address + run->offset;
  size_t host_pitch = first->pinned ? first->host_pitch : run->size;
  if (staging->direction == COPY_TO_DEVICE)
    return (struct plugin_piece){first->device, host, run->size, run->rows, run->pitch, host_pitch};
  return (struct plugin_piece){host, first->device, run->size, run->rows, host_pitch, run->pitch};
}

static failure send_piece(const struct staging *staging, struct plugin_piece piece) {
  struct batch *batch = staging->batch;
  struct plugin_copy copy = plugin_copy_of(staging->direction, &piece);
  failure failed = batch->device->plugin->copy(batch_begin_step(batch), &copy);
  batch_end_step(batch);
  return failed;
}

failure staging_send(const struct staging *staging) {
  struct batch *batch = staging->batch;
  size_t listed = 0;
  FOR_EACH(run, &staging->runs) {
    if (!run->size)
      continue;
    if (staging->list && suits_kernel(batch, run))
      staging->list[listed++] = piece_of(staging, run);
    else
      TRY(send_piece(staging, piece_of(staging, run)));
  }
  if (!listed)
    return NULL;
  failure failed = batch->device->plugin->copy_list(batch_begin_step(batch), staging->direction,
                                                    staging->list, listed);
  batch_end_step(batch);
  return failed;
}

static void keep_until_retired(struct batch *batch, struct block *block) {
  block_push(&batch->blocks, block);
  if (batch->deferred) {
    batch->staged_bytes += block->size;
    atomic_fetch_add_explicit(&batch->device->staged_bytes, block->size, memory_order_relaxed);
  }
}

static void pack(const struct segment *segment, char *place, void *unused) {
  (void)unused;
  if (place)
    segment_pack(segment, place, segment->size);
}

static void address_parcels(const struct segment *segment, char *place, void *argument) {
  struct delivery *delivery = argument;
  if (place)
    delivery->count += segment_address_parcels(segment, place, &delivery->parcels[delivery->count]);
}

static void add_delivery(const struct staging *staging, const struct segment *segments,
                         size_t count) {
  size_t parcels = 0;
  for (size_t index = 0; index < count; index++)
    parcels += segment_count_parcels(&segments[index]);
  struct delivery *delivery = host_allocate(sizeof *delivery + parcels * sizeof(struct parcel));
  *delivery = (struct delivery){.next = staging->batch->deliveries};
  staging->batch->deliveries = delivery;
  staging_visit(staging, address_parcels, delivery);
}

failure staging_submit(struct batch *batch, enum copy_direction direction,
                       const struct segment *segments, size_t count) {
  struct staging staging;
  failure failed = staging_init(&staging, batch, direction, COPIER_ANY_IF_ALONE, segments, count);
  if (staging.block)
    keep_until_retired(batch, staging.block);
  if (staging.block && direction == COPY_TO_DEVICE)
    staging_visit(&staging, pack, NULL);
  if (!failed)
    failed = staging_send(&staging);
  if (!failed && staging.block && direction == COPY_TO_HOST)
    add_delivery(&staging, segments, count);
  staging_release(&staging);
  return failed;
}

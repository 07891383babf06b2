#include "device/staging.h"

#include "device/memory.h"

#include <string.h>

// On an H200 a kernel brings a reduction's result back 3 to 5 microseconds sooner than a copy
// engine.
enum { SMALL_RESULT_BYTES = 256 };

// Segments that one driver call moves: either one stretch of device memory, or equal rows at a
// constant pitch. In staging memory the rows lie end to end.
struct run {
  size_t segments;
  size_t size, rows, pitch;
};

static bool can_join(const struct segment *first, const struct segment *next) {
  return !first->pinned && !next->pinned && first->allocation == next->allocation;
}

static struct run find_stretch(const struct segment *first, size_t count, bool may_bridge) {
  struct run run = {.segments = 1, .size = first->size, .rows = 1};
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
  struct run run = {.size = first->size, .rows = 1, .pitch = first[1].device - first->device};
  while (run.rows < count && run.pitch <= INT32_MAX && can_join(first, &first[run.rows]) &&
         first[run.rows].size == run.size &&
         first[run.rows].device == first->device + run.rows * run.pitch)
    run.rows++;
  run.segments = run.rows;
  return run;
}

static struct run find_run(const struct batch *batch, enum copy_direction direction,
                           const struct segment *first, size_t count) {
  struct run run = find_stretch(first, count, direction == COPY_TO_HOST || first->fresh);
  if (run.segments == 1 && count > 1 && batch->device->plugin->copies_rows)
    return find_rows(first, count);
  return run;
}

static size_t staging_size(const struct batch *batch, enum copy_direction direction,
                           const struct segment *segments, size_t count) {
  size_t size = 0;
  for (size_t index = 0; index < count;) {
    struct run run = find_run(batch, direction, &segments[index], count - index);
    size += segments[index].pinned ? 0 : round_up(run.size * run.rows, CACHE_LINE);
    index += run.segments;
  }
  return size;
}

// Fills the run's staging memory, or notes in `delivery` how to empty it.
static void stage_run(const struct segment *first, struct run run, char *staging,
                      struct delivery *delivery) {
  for (size_t index = 0; index < run.segments; index++) {
    const struct segment *segment = &first[index];
    char *place =
        staging + (run.rows > 1 ? index * run.size : (size_t)(segment->device - first->device));
    if (delivery)
      delivery->parcels[delivery->count++] = (struct parcel){segment->host, place, segment->size};
    else
      memcpy(place, segment->host ? segment->host : (const char *)&segment->value, segment->size);
  }
}

static failure copy_run(struct batch *batch, enum copy_direction direction,
                        const struct segment *first, char *host, struct run run) {
  char *device = first->device;
  bool up = direction == COPY_TO_DEVICE;
  bool is_small_result = !up && run.size <= SMALL_RESULT_BYTES;
  struct plugin_copy copy = {.direction = direction,
                             .to = up ? device : host,
                             .from = up ? host : device,
                             .size = run.size,
                             .rows = run.rows,
                             .to_pitch = up ? run.pitch : run.size,
                             .from_pitch = up ? run.size : run.pitch,
                             .may_use_kernel = batch->has_kernel && !first->pinned &&
                                               (batch->deferred || is_small_result)};
  failure failed = batch->device->plugin->copy(batch_begin_step(batch), &copy);
  batch_end_step(batch);
  return failed;
}

static failure take_staging(struct batch *batch, size_t size, char **staging) {
  struct block *block;
  failure failed = memory_require(batch->device, MEMORY_PINNED, size, "a transfer", &block);
  if (failed)
    return failed;
  block_push(&batch->blocks, block);
  if (batch->deferred) {
    batch->staged_bytes += block->size;
    atomic_fetch_add_explicit(&batch->device->staged_bytes, block->size, memory_order_relaxed);
  }
  *staging = block->address;
  return NULL;
}

static struct delivery *add_delivery(struct batch *batch, size_t parcels) {
  struct delivery *delivery = host_allocate(sizeof *delivery + parcels * sizeof(struct parcel));
  *delivery = (struct delivery){.next = batch->deliveries};
  return batch->deliveries = delivery;
}

failure staging_submit(struct batch *batch, enum copy_direction direction,
                       const struct segment *segments, size_t count) {
  char *staging = NULL;
  size_t size = staging_size(batch, direction, segments, count);
  failure failed = size ? take_staging(batch, size, &staging) : NULL;
  struct delivery *delivery =
      direction == COPY_TO_HOST && staging ? add_delivery(batch, count) : NULL;
  for (size_t index = 0; index < count && !failed;) {
    const struct segment *first = &segments[index];
    struct run run = find_run(batch, direction, first, count - index);
    char *host = first->host;
    if (!first->pinned) {
      host = staging;
      stage_run(first, run, staging, delivery);
      staging += round_up(run.size * run.rows, CACHE_LINE);
    }
    failed = copy_run(batch, direction, first, host, run);
    index += run.segments;
  }
  if (failed && delivery)
    delivery->count = 0;
  return failed;
}

// The caller is one lane and helpers are the others. Lanes take chunks from a common cursor, so
// the caller never depends on a helper that has not started. The last to leave frees the record.
#include "device/bulk.h"

#include "device/staging.h"

#include <stdlib.h>
#include <string.h>

// On an H200 a chunk costs 14 µs on top of its bytes, and pinning its memory 0.6 ms a MiB, once.
enum {
  MAX_LANES = 8,
  SMALLEST_CHUNK = MIB,
  LARGEST_CHUNK = 4 * MIB,
  LEAST_CHUNKS_PER_LANE = 4, // before chunks grow
};

struct lane {
  struct helper_job job;
  struct bulk *bulk;
};

struct bulk {
  struct device *device;
  enum copy_direction direction;
  size_t chunk_bytes;
  pthread_mutex_t lock; // guards the rest
  pthread_cond_t lanes_done;
  const struct segment *next;
  size_t segments_left, offset;
  unsigned working, owners;
  char *failed;
  struct lane lanes[MAX_LANES];
};

static bool take_chunk(struct bulk *bulk, struct segments *chunk) {
  chunk->count = 0;
  lock(&bulk->lock);
  for (size_t room = bulk->chunk_bytes; bulk->segments_left && !bulk->failed;) {
    struct segment piece = *bulk->next;
    size_t left = piece.size - bulk->offset;
    // Only a segment that starts a chunk is cut, which keeps the cuts aligned.
    if (chunk->count && staging_cost(left, piece.pinned) > room)
      break;
    piece.size = piece.pinned ? left : smaller(left, room);
    piece.device += bulk->offset;
    if (piece.host)
      piece.host += bulk->offset;
    *APPEND(chunk) = piece;
    room -= smaller(room, staging_cost(piece.size, piece.pinned));
    bulk->offset += piece.size;
    if (piece.size == left) {
      bulk->next++;
      bulk->segments_left--;
      bulk->offset = 0;
    }
  }
  unlock(&bulk->lock);
  return chunk->count != 0;
}

static void note_failure(struct bulk *bulk, failure failed) {
  lock(&bulk->lock);
  if (!bulk->failed)
    bulk->failed = host_duplicate(failed, strlen(failed) + 1);
  unlock(&bulk->lock);
}

static void run_lane(struct bulk *bulk) {
  struct segments chunk = {0};
  struct batch batches[2];
  struct batch *previous = NULL;
  for (unsigned turn = 0; take_chunk(bulk, &chunk); turn++) {
    struct batch *batch = &batches[turn % 2];
    batch_init(batch, bulk->device, false);
    // Keeps the lane on its queue, and so away from the other lanes'.
    if (previous)
      batch_order_after(batch, previous->ticket);
    failure failed = staging_submit(batch, bulk->direction, chunk.items, chunk.count);
    if (failed)
      note_failure(bulk, failed);
    batch_seal(batch);
    if (previous)
      batch_wait(previous);
    previous = batch;
  }
  if (previous)
    batch_wait(previous);
  free(chunk.items);
}

static void unlock_and_leave(struct bulk *bulk) {
  assert(is_locked(&bulk->lock));
  bool last = --bulk->owners == 0;
  unlock(&bulk->lock);
  if (last) {
    free(bulk->failed);
    free(bulk);
  }
}

static void help(struct helper_job *job) {
  struct bulk *bulk = CONTAINER_OF(job, struct lane, job)->bulk;
  lock(&bulk->lock);
  bulk->working++;
  unlock(&bulk->lock);
  run_lane(bulk);
  lock(&bulk->lock);
  if (--bulk->working == 0)
    pthread_cond_signal(&bulk->lanes_done);
  unlock_and_leave(bulk);
}

static void recruit(struct bulk *bulk, const struct segments *segments) {
  size_t bytes = 0;
  for (size_t index = 0; index < segments->count; index++)
    bytes += segments->items[index].pinned ? 0 : segments->items[index].size;
  size_t lanes = smaller(bytes / SMALLEST_CHUNK, tomte_link_cpu_count());
  lanes = smaller(lanes, smaller(MAX_LANES, bulk->device->queue_count));
  bulk->chunk_bytes = SMALLEST_CHUNK;
  while (bulk->chunk_bytes < LARGEST_CHUNK &&
         bytes / (2 * bulk->chunk_bytes) >= MAX_LANES * LEAST_CHUNKS_PER_LANE)
    bulk->chunk_bytes *= 2;
  for (size_t index = 1; index < lanes; index++) {
    bulk->lanes[index] = (struct lane){{.run = help}, bulk};
    lock(&bulk->lock);
    bulk->owners += tomte_link_post_job(&bulk->lanes[index].job);
    unlock(&bulk->lock);
  }
}

failure bulk_transfer(struct device *device, enum copy_direction direction,
                      const struct segments *segments) {
  struct bulk *bulk = host_allocate(sizeof *bulk);
  *bulk = (struct bulk){.device = device,
                        .direction = direction,
                        .lock = LOCK_INITIALIZER,
                        .lanes_done = PTHREAD_COND_INITIALIZER,
                        .next = segments->items,
                        .segments_left = segments->count,
                        .owners = 1};
  recruit(bulk, segments);
  run_lane(bulk);
  lock(&bulk->lock);
  while (bulk->working)
    pthread_cond_wait(&bulk->lanes_done, &bulk->lock);
  failure failed = bulk->failed ? fail("%s", bulk->failed) : NULL;
  unlock_and_leave(bulk);
  return failed;
}

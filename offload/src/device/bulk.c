// A transfer is cut into chunks, each with staging memory of its own, and a chunk into slices. The
// crew does the host's half of the copying, a slice at a time. The caller alone talks to the
// driver, on one queue: threads that share that job spend their time on the driver's locks.
//
// Each chunk is begun, turned and ended, in order, and several are under way at once:
//
//                   begin                         turn                      end
//   to the device   the crew gets its slices      the device gets its copy  that has finished
//   to the host     the device gets its copy      the crew gets its slices  those have finished
#include "device/bulk.h"

#include "base/crew.h"
#include "base/uncached.h"
#include "device/wait.h"

// Measured beside an H200, for 1 to 256 MiB. A chunk costs about 5 µs on top of its bytes, and
// pinning its memory 0.6 ms a MiB, once.
enum {
  CHUNKS_UNDER_WAY = 8,
  FEWEST_CHUNKS = 4,
  LARGEST_CHUNK = 4 * MIB,
  SLICE_BYTES = 64 * KIB,
  BYTES_PER_THREAD = 256 * KIB,
  // The device reads lines that are dirty in a CPU's cache at half the link's speed. Writing past
  // the cache is slower for the CPU, so it pays only while the threads together can fill the link.
  FEWEST_HELPERS_PAST_CACHE = 3,
  SMALLEST_SEGMENT_PAST_CACHE = KIB,
  LARGEST_TRANSFER_PAST_CACHE = 32 * MIB,
};

// Goes through segments, cutting those that are too large.
struct cutter {
  const struct segment *next, *end;
  size_t done; // of `next`: rows if it has several, or else bytes
};

// Whole segments, or else a part of one.
struct cut {
  const struct segment *first;
  size_t count;  // 0 for a part
  size_t offset; // of a part in its segment's staging memory
  struct segment part;
};

struct chunk {
  _Alignas(CACHE_LINE) struct crew_work work;
  struct cut cut;
  struct staging staging;
  device_ticket ticket;
  bool may_go_past_cache;
  LIST(char *) places; // of its segments in staging memory
  LIST(struct cut) slices;
};

struct bulk {
  struct batch batch;
  enum copy_direction direction;
  enum copier copier;
  size_t cost, chunk_bytes;
  struct cutter cutter;
  size_t begun, turned, ended; // chunks
  failure failed;
  struct chunk chunks[CHUNKS_UNDER_WAY];
};

static struct cut cut_part(struct cutter *cutter, size_t room) {
  const struct segment *whole = cutter->next;
  struct cut cut = {whole, .part = *whole};
  bool has_rows = whole->rows > 1;
  size_t unit = has_rows ? whole->size : 1, units = has_rows ? whole->rows : whole->size;
  size_t taken = smaller(units - cutter->done, larger(room / unit, 1));
  *(has_rows ? &cut.part.rows : &cut.part.size) = taken;
  cut.part.host += cutter->done * (has_rows ? whole->host_pitch : 1);
  cut.part.device += cutter->done * (has_rows ? whole->device_pitch : 1);
  cut.offset = cutter->done * unit;
  cutter->done = (cutter->done + taken) % units;
  cutter->next += !cutter->done;
  return cut;
}

static struct cut cut_next(struct cutter *cutter, size_t room) {
  if (segment_cost(cutter->next) > room)
    return cut_part(cutter, room);
  struct cut cut = {.first = cutter->next};
  for (; cutter->next < cutter->end && segment_cost(cutter->next) <= room; cutter->next++)
    room -= segment_cost(cutter->next);
  cut.count = cutter->next - cut.first;
  return cut;
}

static const struct segment *segments_of(const struct cut *cut) {
  return cut->count ? cut->first : &cut->part;
}

static void pack(const struct segment *segment, char *place, bool past_cache) {
  if (!past_cache || segment->size < SMALLEST_SEGMENT_PAST_CACHE || segment->attachments) {
    segment_pack(segment, place, segment->size);
    return;
  }
  for (size_t row = 0; row < segment_rows(segment); row++)
    uncached_copy(place + row * segment->size, segment->host + row * segment->host_pitch,
                  segment->size);
}

static void copy_slice(struct crew_work *work, size_t number) {
  const struct chunk *chunk = CONTAINER_OF(work, struct chunk, work);
  const struct cut *slice = &chunk->slices.items[number];
  char *const *places = &chunk->places.items[slice->first - segments_of(&chunk->cut)];
  bool past_cache = chunk->may_go_past_cache && crew_helpers_present() >= FEWEST_HELPERS_PAST_CACHE;
  for (size_t index = 0; index < larger(slice->count, 1); index++) {
    const struct segment *segment = &segments_of(slice)[index];
    if (segment->pinned)
      continue;
    if (chunk->staging.direction == COPY_TO_HOST)
      segment_unpack(segment, places[index] + slice->offset, segment->size);
    else
      pack(segment, places[index] + slice->offset, past_cache);
  }
  uncached_finish();
}

static void note_place(const struct segment *segment, char *place, void *argument) {
  (void)segment;
  *APPEND(&((struct chunk *)argument)->places) = place;
}

static void call_crew(const struct bulk *bulk) { crew_call(bulk->cost / BYTES_PER_THREAD - 1); }

static void post_slices(struct bulk *bulk, struct chunk *chunk) {
  chunk->places.count = chunk->slices.count = 0;
  if (!bulk->failed) {
    staging_visit(&chunk->staging, note_place, chunk);
    const struct segment *first = segments_of(&chunk->cut);
    for (struct cutter cutter = {first, .end = first + chunk->places.count};
         cutter.next < cutter.end;)
      *APPEND(&chunk->slices) = cut_next(&cutter, SLICE_BYTES);
  }
  chunk->may_go_past_cache = bulk->cost <= LARGEST_TRANSFER_PAST_CACHE;
  chunk->work = (struct crew_work){copy_slice, .parts = chunk->slices.count};
  crew_post(&chunk->work);
  call_crew(bulk);
}

static void send(struct bulk *bulk, struct chunk *chunk) {
  if (!bulk->failed)
    bulk->failed = staging_send(&chunk->staging);
  chunk->ticket = bulk->batch.ticket;
  // A mark delays the next copy. An upload needs one only if a later chunk is to take its place, or
  // if it is the last.
  if (bulk->direction == COPY_TO_HOST || bulk->cutter.next < bulk->cutter.end ||
      bulk->turned == bulk->begun)
    ticket_mark(chunk->ticket);
}

static bool begin_chunk(struct bulk *bulk) {
  if (bulk->failed || bulk->cutter.next == bulk->cutter.end ||
      bulk->begun - bulk->ended == CHUNKS_UNDER_WAY)
    return false;
  struct chunk *chunk = &bulk->chunks[bulk->begun++ % CHUNKS_UNDER_WAY];
  chunk->cut = cut_next(&bulk->cutter, bulk->chunk_bytes);
  bulk->failed = staging_init(&chunk->staging, &bulk->batch, bulk->direction, bulk->copier,
                              segments_of(&chunk->cut), larger(chunk->cut.count, 1));
  (bulk->direction == COPY_TO_HOST ? send : post_slices)(bulk, chunk);
  return true;
}

static bool has_device_finished(struct chunk *chunk) {
  if (!ticket_complete(chunk->ticket))
    queue_poll(queue_of(chunk->ticket), POLL_THOROUGHLY);
  return ticket_complete(chunk->ticket);
}

static bool has_crew_finished(void *chunk) { return crew_is_done(&((struct chunk *)chunk)->work); }

static bool turn_chunk(struct bulk *bulk) {
  struct chunk *chunk = &bulk->chunks[bulk->turned % CHUNKS_UNDER_WAY];
  bool is_download = bulk->direction == COPY_TO_HOST;
  if (bulk->turned == bulk->begun ||
      !(is_download ? has_device_finished(chunk) : has_crew_finished(chunk)))
    return false;
  bulk->turned++;
  (is_download ? post_slices : send)(bulk, chunk);
  return true;
}

static bool end_chunk(struct bulk *bulk) {
  struct chunk *chunk = &bulk->chunks[bulk->ended % CHUNKS_UNDER_WAY];
  if (bulk->ended == bulk->turned || !has_crew_finished(chunk) || !has_device_finished(chunk))
    return false;
  bulk->ended++;
  block_drop(chunk->staging.block);
  staging_release(&chunk->staging);
  return true;
}

static void do_nothing(void *unused) { (void)unused; }

// For the next chunk to be turned, or if there is none, to be ended.
static void await_chunk(struct bulk *bulk) {
  bool is_to_turn = bulk->turned < bulk->begun;
  struct chunk *chunk = &bulk->chunks[(is_to_turn ? bulk->turned : bulk->ended) % CHUNKS_UNDER_WAY];
  if (is_to_turn == (bulk->direction == COPY_TO_HOST))
    wait_for_ticket(chunk->ticket);
  else
    wait_until(has_crew_finished, do_nothing, chunk);
}

failure bulk_transfer(struct device *device, enum copy_direction direction, enum copier copier,
                      const struct segments *segments, size_t cost) {
  assert(cost > STAGING_LIMIT);
  size_t even_share = round_up(cost / FEWEST_CHUNKS - SEGMENT_MAX_GAP, SLICE_BYTES);
  struct bulk bulk = {.direction = direction,
                      .copier = copier,
                      .chunk_bytes = smaller(even_share, LARGEST_CHUNK),
                      .cost = cost,
                      .cutter = {segments->items, .end = segments->items + segments->count}};
  batch_init(&bulk.batch, device, false);
  call_crew(&bulk);
  for (;;) {
    if (turn_chunk(&bulk) || begin_chunk(&bulk) || end_chunk(&bulk))
      continue;
    if (bulk.ended == bulk.begun)
      break;
    if (!crew_do_part())
      await_chunk(&bulk);
  }
  batch_seal(&bulk.batch);
  batch_wait(&bulk.batch);
  for (struct chunk *chunk = bulk.chunks; chunk < bulk.chunks + CHUNKS_UNDER_WAY; chunk++) {
    free((void *)chunk->places.items);
    free(chunk->slices.items);
  }
  return bulk.failed;
}

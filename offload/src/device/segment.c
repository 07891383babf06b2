#include "device/segment.h"

#include "base/list.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static int compare_segments(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct segment *)left)->device;
  uintptr_t b = (uintptr_t)((const struct segment *)right)->device;
  return (a > b) - (a < b);
}

// The parts of a deep copy are a few ascending sequences, interleaved: one for each kind of member.
// They are dealt onto piles, each a chain of indexes, and the piles are merged.
enum { MOST_PILES = 8, FEWEST_PILED = 32 };

struct piles {
  size_t count;
  size_t first[MOST_PILES], last[MOST_PILES];
  size_t *next; // for each segment but the last of a pile
};

static bool deal(const struct segments *segments, struct piles *piles) {
  const struct segment *items = segments->items;
  for (size_t index = 0; index < segments->count; index++) {
    size_t pile = 0;
    while (pile < piles->count && compare_segments(&items[piles->last[pile]], &items[index]) > 0)
      pile++;
    if (pile == MOST_PILES)
      return false;
    *(pile < piles->count ? &piles->next[piles->last[pile]] : &piles->first[piles->count++]) =
        index;
    piles->last[pile] = index;
  }
  return true;
}

static void merge(const struct segment *items, struct piles *piles, struct segment *sorted) {
  while (piles->count) {
    size_t least = 0;
    for (size_t pile = 1; pile < piles->count; pile++)
      if (compare_segments(&items[piles->first[pile]], &items[piles->first[least]]) < 0)
        least = pile;
    size_t index = piles->first[least];
    *sorted++ = items[index];
    if (index != piles->last[least]) {
      piles->first[least] = piles->next[index];
    } else {
      piles->first[least] = piles->first[--piles->count];
      piles->last[least] = piles->last[piles->count];
    }
  }
}

static bool sort_by_piles(struct segments *segments) {
  size_t count = segments->count, size = count * (sizeof(struct segment) + sizeof(size_t));
  struct segment *sorted = scratch_take(&size);
  struct piles piles = {.next = (size_t *)(sorted + count)};
  bool is_dealt = deal(segments, &piles);
  if (is_dealt) {
    merge(segments->items, &piles, sorted);
    memcpy(segments->items, sorted, count * sizeof *sorted);
  }
  scratch_give(sorted, size);
  return is_dealt;
}

void segments_sort(struct segments *segments) {
  size_t index = 1;
  while (index < segments->count &&
         compare_segments(&segments->items[index - 1], &segments->items[index]) <= 0)
    index++;
  if (index < segments->count && (segments->count < FEWEST_PILED || !sort_by_piles(segments)))
    qsort(segments->items, segments->count, sizeof *segments->items, compare_segments);
}

// The cells of a column are too short to be worth a call each.
static inline void copy_bytes(char *to, const char *from, size_t size) {
  if (size == sizeof(double))
    memmove(to, from, sizeof(double));
  else if (size == sizeof(float))
    memmove(to, from, sizeof(float));
  else
    memmove(to, from, size);
}

static inline void copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                             size_t size, size_t rows) {
  for (size_t row = 0; row < rows; row++)
    copy_bytes(to + row * to_pitch, from + row * from_pitch, size);
}

// A stretch of one row. `bytes` are the host's, or those of an attached pointer's device value.
struct part {
  size_t row, offset, size;
  char *bytes;
};

// Cuts a segment around its attached pointers. They are left out on the way to the host.
static inline __attribute__((always_inline)) void visit_parts(const struct segment *segment,
                                                              enum copy_direction direction,
                                                              void (*visit)(struct part, void *),
                                                              void *argument) {
  for (size_t row = 0; row < segment_rows(segment); row++) {
    uintptr_t begin = (uintptr_t)segment->host + row * segment->host_pitch;
    uintptr_t next = begin, end = begin + segment->size;
    struct range_cursor cursor = range_map_seek(segment->attachments, begin);
    for (const struct range_entry *entry;
         (entry = range_cursor_take(&cursor)) && entry->begin < end;) {
      if (direction == COPY_TO_DEVICE && !entry->value)
        continue;
      if (entry->begin > next) {
        visit((struct part){row, next - begin, entry->begin - next, (char *)next}, argument);
        next = entry->begin;
      }
      uintptr_t after =
          smaller(end, direction == COPY_TO_HOST ? entry->end : entry->begin + sizeof(void *));
      if (direction == COPY_TO_DEVICE && after > next)
        visit((struct part){row, next - begin, after - next,
                            (char *)&entry->value + (next - entry->begin)},
              argument);
      next = larger(next, after);
    }
    if (next < end)
      visit((struct part){row, next - begin, end - next, (char *)next}, argument);
  }
}

// The device's side of a segment, or its image in staging memory.
struct image {
  char *begin;
  size_t pitch;
  struct parcel *parcels;
};

static inline char *place_of(struct part part, const struct image *image) {
  return image->begin + part.row * image->pitch + part.offset;
}

static inline void pack_part(struct part part, void *image) {
  copy_bytes(place_of(part, image), part.bytes, part.size);
}

void segment_pack(const struct segment *segment, char *to, size_t to_pitch) {
  if (segment->attachments)
    visit_parts(segment, COPY_TO_DEVICE, pack_part, &(struct image){to, .pitch = to_pitch});
  else
    copy_rows(to, to_pitch, segment->host, segment->host_pitch, segment->size,
              segment_rows(segment));
}

static inline void unpack_part(struct part part, void *image) {
  copy_bytes(part.bytes, place_of(part, image), part.size);
}

void segment_unpack(const struct segment *segment, const char *from, size_t from_pitch) {
  if (segment->attachments)
    visit_parts(segment, COPY_TO_HOST, unpack_part,
                &(struct image){(char *)from, .pitch = from_pitch});
  else
    copy_rows(segment->host, segment->host_pitch, from, from_pitch, segment->size,
              segment_rows(segment));
}

static inline void address_part(struct part part, void *argument) {
  struct image *image = argument;
  *image->parcels++ = (struct parcel){part.bytes, place_of(part, image), part.size, .rows = 1};
}

size_t segment_address_parcels(const struct segment *segment, const char *from,
                               struct parcel *parcels) {
  assert(segment_cost(segment) <= UINT32_MAX);
  struct image image = {(char *)from, segment->size, parcels};
  if (segment->attachments)
    visit_parts(segment, COPY_TO_HOST, address_part, &image);
  else
    *image.parcels++ = (struct parcel){segment->host, from, segment->size, segment_rows(segment),
                                       segment->host_pitch};
  return image.parcels - parcels;
}

static inline void count_part(struct part part, void *count) {
  (void)part;
  ++*(size_t *)count;
}

size_t segment_count_parcels(const struct segment *segment) {
  size_t count = !segment->attachments;
  if (segment->attachments)
    visit_parts(segment, COPY_TO_HOST, count_part, &count);
  return count;
}

void parcels_deliver(const struct parcel *parcels, size_t count) {
  for (const struct parcel *parcel = parcels; parcel < parcels + count; parcel++)
    copy_rows(parcel->to, parcel->to_pitch, parcel->from, parcel->size, parcel->size, parcel->rows);
}

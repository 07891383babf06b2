#include "check/stale.h"

#include "check/arena.h"
#include "check/work.h"
#include "support/digest.h"
#include "support/table.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <unistd.h>

// Each piece of a mapping has a digest of what the host held when that piece was last copied.
enum { PIECE_BYTES = 256, UNKNOWN = 0 };

struct watched {
  int device;
  uintptr_t host;
  size_t size;
  const void *address;
  const char *name;
  struct place mapped;

  uint64_t *pieces;
  uint64_t launches; // to which it has been passed
  uint64_t last_launch;
  struct place last_kernel;
  uint64_t digest_before_kernel; // of the device's bytes
  bool was_uploaded, was_downloaded, was_written;
};

struct host_bytes {
  int device;
  uintptr_t host;
  size_t size;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *mappings; // a tree of struct watched
static uint64_t launches, launches_at_last_download;
static bool is_blind; // the program has a mapping's device address, and may copy data unseen
static LIST(char *) notes;
static struct table noted;

// Of the work that the thread is doing.
static _Thread_local struct {
  LIST(struct host_bytes) downloads;
  LIST(struct watched *) unmapped;
  LIST(struct host_bytes) arguments;
  uint64_t launch;
} own;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void unlock_in_child(void) {
  while (notes.count)
    free(notes.items[--notes.count]);
  unlock();
}

// After the locks that its holder takes, so that fork takes it before them.
__attribute__((constructor)) static void survive_fork(void) {
  pthread_atfork(lock, unlock, unlock_in_child);
}

// Ranges that overlap are equal.
static int compare(const void *left, const void *right) {
  const struct watched *a = left;
  const struct watched *b = right;
  if (a->device != b->device)
    return compare_numbers(a->device, b->device);
  return a->host + a->size <= b->host ? -1 : b->host + b->size <= a->host;
}

static struct watched *find(int device, uintptr_t host) {
  struct watched **found = tfind(&(struct watched){device, host, .size = 1}, &mappings, compare);
  return found ? *found : NULL;
}

static size_t piece_count(size_t bytes) { return (bytes + PIECE_BYTES - 1) / PIECE_BYTES; }

// Takes new digests of the pieces that hold these host bytes, or without `knows` forgets them.
static void remember(struct watched *mapping, uintptr_t host, size_t size, bool knows) {
  size_t first = (host - mapping->host) / PIECE_BYTES, begin = first * PIECE_BYTES;
  size_t end = piece_count(host - mapping->host + size) * PIECE_BYTES;
  end = end < mapping->size ? end : mapping->size;
  if (knows)
    digest_pieces(mapping->host + begin, end - begin, PIECE_BYTES, &mapping->pieces[first]);
  else
    memset(&mapping->pieces[first], UNKNOWN, piece_count(end - begin) * sizeof *mapping->pieces);
}

// Takes ownership of the text. One is enough for each variable and place.
static void add_note(const struct watched *mapping, struct place place, char *text) {
  struct key key = {(uintptr_t)mapping->name, (uintptr_t)place_source(place),
                    (uintptr_t)place_source(mapping->mapped)};
  if (table_get(&noted, key)) {
    free(text);
    return;
  }
  table_put(&noted, key, &noted);
  *APPEND(&notes) = text;
}

static char *describe(const struct watched *mapping) {
  return new_text("%s%s%s, mapped at %s", mapping->name ? "`" : "", mapping->name ?: "a variable",
                  mapping->name ? "`" : "", place_source(mapping->mapped)->label);
}

static void release(struct watched *mapping) {
  free(mapping->pieces);
  free(mapping);
}

void stale_on_mapped(int device, const void *address, const void *host, size_t size,
                     const char *name) {
  if (!size)
    return;
  struct watched *mapping = NEW(struct watched);
  *mapping = (struct watched){device,
                              (uintptr_t)host,
                              size,
                              address,
                              name,
                              work_place(),
                              .pieces = allocate(piece_count(size) * sizeof *mapping->pieces)};
  remember(mapping, mapping->host, size, work_blocks());
  lock();
  bool is_added = *(struct watched **)tsearch(mapping, &mappings, compare) == mapping;
  unlock();
  if (!is_added)
    release(mapping);
}

// Its last copies are reported after this.
void stale_on_unmapped(int device, uintptr_t host) {
  lock();
  struct watched *mapping = find(device, host);
  if (mapping)
    tdelete(mapping, &mappings, compare);
  unlock();
  if (mapping && work_is_under_way())
    *APPEND(&own.unmapped) = mapping;
  else if (mapping)
    release(mapping);
}

void stale_on_copy(const struct activity *copy) {
  bool is_download = copy->kind == ACTIVITY_COPY_TO_HOST;
  lock();
  struct watched *mapping = find(copy->device, copy->subject);
  if (mapping) {
    *(is_download ? &mapping->was_downloaded : &mapping->was_uploaded) = true;
    remember(mapping, copy->subject, copy->bytes, !is_download && work_blocks());
  }
  if (is_download)
    launches_at_last_download = launches;
  unlock();
  if (is_download && work_is_under_way())
    *APPEND(&own.downloads) = (struct host_bytes){copy->device, copy->subject, copy->bytes};
}

void stale_on_attached(int device, const void *host, size_t size) {
  lock();
  struct watched *mapping = find(device, (uintptr_t)host);
  if (mapping)
    remember(mapping, (uintptr_t)host, size, work_blocks());
  unlock();
}

static void look_for_old_input(struct watched *mapping) {
  size_t count = piece_count(mapping->size), first = 0;
  uint64_t *now = allocate(count * sizeof *now);
  digest_pieces(mapping->host, mapping->size, PIECE_BYTES, now);
  while (first < count && (mapping->pieces[first] == UNKNOWN || now[first] == UNKNOWN ||
                           now[first] == mapping->pieces[first]))
    first++;
  free(now);
  if (first == count)
    return;
  char *what = describe(mapping);
  add_note(mapping, mapping->last_kernel,
           new_text("the kernel at %s was given an old copy of %s\n  the host had changed it "
                    "near byte %zu; `target update to` or `map(always, to:)` would send that",
                    place_source(mapping->last_kernel)->label, what, first * PIECE_BYTES));
  free(what);
}

// Reading a mapping may take longer than the kernel, so it is done for launches 1, 2, 4, 8 and so
// on.
void stale_on_passing(int device, const void *host) {
  lock();
  own.launch = own.launch ?: ++launches;
  struct watched *mapping = find(device, (uintptr_t)host);
  if (mapping && mapping->last_launch != own.launch) {
    mapping->last_launch = own.launch;
    mapping->last_kernel = work_place();
    bool is_examined = __builtin_popcountll(++mapping->launches) == 1 && !is_blind;
    if (is_examined && work_blocks())
      look_for_old_input(mapping);
    if (is_examined && !mapping->was_written && arena_contains(mapping->address)) {
      mapping->digest_before_kernel = digest_of((uintptr_t)mapping->address, mapping->size);
      *APPEND(&own.arguments) = (struct host_bytes){device, mapping->host, mapping->size};
    }
  }
  unlock();
}

void stale_on_kernel_end(void) {
  lock();
  launches += !own.launch;
  FOR_EACH(argument, &own.arguments) {
    struct watched *mapping = find(argument->device, argument->host);
    if (mapping)
      mapping->was_written |=
          digest_of((uintptr_t)mapping->address, mapping->size) != mapping->digest_before_kernel;
  }
  unlock();
}

static void look_for_dropped_results(const struct watched *mapping) {
  bool is_for_one_kernel =
      mapping->was_uploaded && mapping->launches == 1 && mapping->last_launch == launches;
  if (!mapping->was_written || mapping->was_downloaded || is_blind ||
      !(is_for_one_kernel || launches_at_last_download < mapping->last_launch))
    return;
  char *what = describe(mapping);
  add_note(
      mapping, work_place(),
      new_text("results were dropped at %s, from %s\n  a kernel had changed it, and the last to "
               "get it was at %s; `map(from:)` would bring it back",
               place_source(work_place())->label, what, place_source(mapping->last_kernel)->label));
  free(what);
}

void stale_on_end_of_work(void) {
  lock();
  FOR_EACH(download, &own.downloads) {
    struct watched *mapping = find(download->device, download->host);
    if (mapping && work_blocks())
      remember(mapping, download->host, download->size, true);
  }
  FOR_EACH(item, &own.unmapped) {
    struct watched *mapping = *item;
    FOR_EACH(download, &own.downloads) {
      mapping->was_downloaded |= download->host - mapping->host < mapping->size;
    }
    look_for_dropped_results(mapping);
    release(mapping);
  }
  unlock();
  free(own.downloads.items);
  free((void *)own.unmapped.items);
  free(own.arguments.items);
  memset(&own, 0, sizeof own);
}

void stale_on_giving_address(void) {
  lock();
  is_blind = true;
  unlock();
}

void stale_print(void) {
  lock();
  FOR_EACH(note, &notes) { say("check: note: stale data: %s", *note); }
  unlock();
}

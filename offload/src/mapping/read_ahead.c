#include "mapping/read_ahead.h"

#include "base/info.h"
#include "device/privacy.h"
#include "device/staging.h"
#include "mapping/rules.h"

#include <string.h>

// Beside an H100 a trip takes 7 µs, and so does passing 64 KiB through a snapshot.
enum { LARGEST_RANGE = 32 * KIB, LARGEST_SNAPSHOT = 256 * KIB };

static uint64_t count_steps(const struct device *device) {
  uint64_t steps = 0;
  for (unsigned index = 0; index < device->queue_count; index++)
    steps += queue_submitted(&device->queues[index]);
  return steps;
}

// A declare target variable is left out, since loading its image writes it without any step.
static bool is_plain(const struct mapping *mapping, struct bytes range) {
  return mapping && mapping->kind == MAPPING_COPY && !mapping->owner &&
         !mapping->attachments.count && range.size <= LARGEST_RANGE &&
         mapping_contains(mapping, range.begin, range.size);
}

static struct bytes range_of(const struct item *item) {
  return (struct bytes){item->begin, item->size};
}

static bool is_small_blocking_fetch(const struct transaction *transaction) {
  const struct batch *batch = transaction->batch;
  size_t count = transaction->plan.items.count;
  if (batch->deferred || !batch->device->plugin->is_asynchronous || !count || count > SERIES_LENGTH)
    return false;
  FOR_EACH_ITEM(item, transaction) {
    if ((item->modifiers & (MAP_TO | MAP_FROM)) != MAP_FROM || item->section ||
        !is_plain(item->mapping, range_of(item)))
      return false;
  }
  return !info_wanted(INFO_TRANSFER);
}

static void note_items(struct series *series, const struct transaction *transaction) {
  FOR_EACH_ITEM(item, transaction) {
    if (series->count < SERIES_LENGTH)
      series->ranges[series->count++] = range_of(item);
  }
}

static const char *find_bytes(const struct snapshot *snapshot, const struct item *item) {
  const char *device = mapping_translate(item->mapping, item->begin);
  for (size_t index = 0; index < snapshot->count; index++)
    if (snapshot->segments[index].device == device && snapshot->segments[index].size >= item->size)
      return snapshot->segments[index].host;
  return NULL;
}

bool read_ahead_serve(struct transaction *transaction) {
  struct read_ahead *ahead = &transaction->table->read_ahead;
  const struct device *device = transaction->batch->device;
  if (!ahead->snapshot || !is_small_blocking_fetch(transaction))
    return false;
  FOR_EACH_ITEM(item, transaction) {
    if (!find_bytes(ahead->snapshot, item))
      return false;
  }
  if (count_steps(device) != ahead->steps || !privacy_holds(device))
    return false;
  FOR_EACH_ITEM(item, transaction) {
    memcpy(item->begin, find_bytes(ahead->snapshot, item), item->size);
  }
  note_items(&ahead->series[ahead->current], transaction);
  return true;
}

static size_t series_that_starts_with(struct read_ahead *ahead, struct bytes range) {
  for (size_t index = 0; index < SERIES_COUNT; index++) {
    const struct bytes *first = ahead->series[index].ranges;
    if (first->begin == range.begin && first->size == range.size)
      return index;
  }
  ahead->replaced = (ahead->replaced + 1) % SERIES_COUNT;
  ahead->series[ahead->replaced].count = 0;
  return ahead->replaced;
}

// Of the series' ranges from `first` on, as far as they are still mapped. The claims keep their
// device memory until it has been read.
static struct snapshot *create_snapshot(struct transaction *transaction,
                                        const struct series *series, size_t first) {
  size_t end = first, size = 0;
  while (end < series->count && size + series->ranges[end].size <= LARGEST_SNAPSHOT)
    size += series->ranges[end++].size;
  struct snapshot *snapshot = host_allocate(sizeof *snapshot + size);
  snapshot->is_issued = false;
  snapshot->count = 0;
  char *next = snapshot->bytes;
  for (size_t index = first; index < end; index++) {
    struct bytes range = series->ranges[index];
    struct mapping *mapping = table_find_present(transaction->table, range.begin, range.size);
    if (!is_plain(mapping, range))
      continue;
    claim_on(transaction, mapping);
    snapshot->segments[snapshot->count++] = (struct segment){
        next, mapping_translate(mapping, range.begin), range.size, .allocation = mapping->block};
    next += range.size;
  }
  return snapshot;
}

void read_ahead_plan(struct transaction *transaction) {
  struct read_ahead *ahead = &transaction->table->read_ahead;
  const struct batch *batch = transaction->batch;
  if (!is_small_blocking_fetch(transaction))
    return;
  // Threads that take turns spoil each other's snapshots, and need not look at each other's queues.
  bool is_same_thread = pthread_equal(ahead->thread, pthread_self());
  ahead->thread = pthread_self();
  if (!is_same_thread || !privacy_holds(batch->device))
    return;
  uint64_t steps = count_steps(batch->device);
  const struct items *items = &transaction->plan.items;
  bool starts_series = steps != ahead->steps;
  if (starts_series)
    ahead->current = series_that_starts_with(ahead, range_of(items->items));
  struct series *series = &ahead->series[ahead->current];
  bool guesses =
      starts_series && series->count > items->count && staging_has_device_to_itself(batch);
  transaction->plan.snapshot =
      create_snapshot(transaction, series, guesses ? items->count : series->count);
  transaction->plan.snapshot->earlier_steps = steps;
  if (starts_series)
    series->count = 0;
  note_items(series, transaction);
}

void read_ahead_keep(struct transaction *transaction) {
  struct table *table = transaction->table;
  struct snapshot *unwanted = transaction->plan.snapshot;
  if (unwanted->is_issued) {
    lock(&table->lock);
    table->read_ahead.steps = unwanted->earlier_steps + transaction->batch->step_count;
    unwanted = table->read_ahead.snapshot;
    table->read_ahead.snapshot = transaction->plan.snapshot;
    unlock(&table->lock);
  }
  free(unwanted);
}

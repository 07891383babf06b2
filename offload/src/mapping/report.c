// A mapping is reported as allocated when it becomes present, and deleted when it stops being so.
// That the memory comes from a pool, is shared with others, or outlives the mapping does not show.
#include "mapping/report.h"

#include "mapping/claim.h"
#include "tool/targets.h"

#include <stdlib.h>

struct storage {
  const void *host, *device;
  size_t size;
  const char *name;
};

static struct tool_operation describe(const struct maps *maps, ompt_target_data_op_t type,
                                      struct storage storage) {
  int device = maps_device(maps)->number, host = device_count();
  struct tool_operation operation = {
      type, storage.host, host, storage.device, device, storage.size, .name = storage.name};
  if (type == ompt_target_data_transfer_from_device || type == ompt_target_data_delete) {
    operation.from = storage.device;
    operation.from_device = device;
    operation.to = storage.host;
    operation.to_device = host;
  }
  return operation;
}

static struct storage storage_of_mapping(const struct mapping *mapping) {
  return (struct storage){(void *)mapping->range.begin, mapping->device, mapping_size(mapping),
                          mapping->name};
}

static struct storage storage_of_item(const struct item *item) {
  bool is_private = item->role == ITEM_PRIVATE;
  const char *host = is_private && item->pointer ? item->pointer : item->begin;
  const char *device = is_private      ? item->device_base + (item->pointer ? 0 : host - item->base)
                       : item->mapping ? mapping_translate(item->mapping, item->begin)
                                       : NULL;
  return (struct storage){host, device, item->size, item->name};
}

static void report_private(const struct maps *maps, const struct item *item,
                           ompt_target_data_op_t type) {
  if (item->role == ITEM_PRIVATE && item->size)
    tool_operation_instant(describe(maps, type, storage_of_item(item)));
}

static bool is_new(const struct claim *claim) { return claim->fresh || claim->revived; }

static void report_new_mappings(const struct maps *maps, size_t *reported, size_t end) {
  for (; *reported < end; ++*reported)
    if (is_new(&maps->claims[*reported]))
      tool_operation_instant(describe(maps, ompt_target_data_alloc,
                                      storage_of_mapping(maps->claims[*reported].mapping)));
}

// Claims are usually in the order of their items. Where they are not, all the rest are reported.
static void report_allocation(const struct maps *maps, const struct item *item, size_t *reported) {
  report_private(maps, item, ompt_target_data_alloc);
  bool is_next = *reported < maps->claim_count && maps->claims[*reported].mapping == item->mapping;
  if (item->mapping)
    report_new_mappings(maps, reported, is_next ? *reported + 1 : maps->claim_count);
}

void report_deletions(const struct maps *maps, bool withdrawn) {
  FOR_EACH_CLAIM(claim, maps) {
    if (withdrawn ? is_new(claim) : claim->leaves)
      tool_operation_instant(
          describe(maps, ompt_target_data_delete, storage_of_mapping(claim->mapping)));
  }
  FOR_EACH_ITEM(item, maps) { report_private(maps, item, ompt_target_data_delete); }
}

static unsigned flags_of(const struct item *item, bool is_exit) {
  static const unsigned pairs[][2] = {
      {MAP_TO, ompt_target_map_flag_to},         {MAP_FROM, ompt_target_map_flag_from},
      {MAP_DELETE, ompt_target_map_flag_delete}, {MAP_IMPLICIT, ompt_target_map_flag_implicit},
      {MAP_ALWAYS, ompt_target_map_flag_always}, {MAP_PRESENT, ompt_target_map_flag_present},
      {MAP_CLOSE, ompt_target_map_flag_close}};
  unsigned flags = 0;
  for (size_t index = 0; index < sizeof pairs / sizeof pairs[0]; index++)
    flags |= item->type & pairs[index][0] ? pairs[index][1] : 0;
  if (!(item->type & (MAP_TO | MAP_FROM | MAP_DELETE)))
    flags |= is_exit ? ompt_target_map_flag_release : ompt_target_map_flag_alloc;
  return flags;
}

void report_maps(const struct maps *maps, bool is_exit) {
  size_t room = maps->items.count;
  if (!room || !tool_wants_maps())
    return;
  void **hosts = host_allocate(2 * room * sizeof *hosts), **devices = hosts + room;
  size_t *sizes = host_allocate(room * sizeof *sizes);
  unsigned *flags = host_allocate(room * sizeof *flags);
  unsigned count = 0;
  FOR_EACH_ITEM(item, maps) {
    if (item->role != ITEM_STORAGE)
      continue;
    bool is_shared = !item->mapping && maps->shares_host_memory;
    hosts[count] = item->begin;
    devices[count] = is_shared ? item->begin : (void *)storage_of_item(item).device;
    sizes[count] = item->size;
    flags[count++] = flags_of(item, is_exit) | (is_shared ? ompt_target_map_flag_shared : 0);
  }
  if (count)
    tool_maps(count, hosts, devices, sizes, flags);
  free(hosts);
  free(sizes);
  free(flags);
}

static bool is_copied(const struct item *item, enum copy_direction direction) {
  if (item->role == ITEM_PRIVATE)
    return direction == COPY_TO_DEVICE && item->size && (item->type & MAP_TO || item->pointer);
  return item->copies && item->type & (direction == COPY_TO_DEVICE ? MAP_TO : MAP_FROM);
}

// The items travel together, and their operations share one span. They go to the device during the
// last operation, when all have been allocated, and come back during the first.
static const struct item *carrier_of(const struct maps *maps, enum copy_direction direction) {
  const struct item *carrier = NULL;
  FOR_EACH_ITEM(item, maps) {
    if (is_copied(item, direction) && (!carrier || direction == COPY_TO_DEVICE))
      carrier = item;
  }
  return carrier;
}

// With `reported_claims`, each item's allocation is reported before its transfer.
static failure report_copies(struct maps *maps, enum copy_direction direction,
                             struct segments *segments, segment_copier *copy,
                             size_t *reported_claims) {
  ompt_target_data_op_t type = direction == COPY_TO_DEVICE ? ompt_target_data_transfer_to_device
                                                           : ompt_target_data_transfer_from_device;
  const struct item *carrier = carrier_of(maps, direction);
  struct span *span = carrier ? tool_span_create() : NULL;
  failure failed = NULL;
  FOR_EACH_ITEM(item, maps) {
    if (reported_claims)
      report_allocation(maps, item, reported_claims);
    if (!is_copied(item, direction))
      continue;
    struct tool_operation operation = describe(maps, type, storage_of_item(item));
    tool_operation_begin(&operation);
    if (item == carrier) {
      trace_open(span, maps->batch);
      failed = copy(maps->batch, direction, segments);
      trace_close(span);
    }
    tool_operation_end(&operation, span);
  }
  trace_submit(span);
  return carrier ? failed : copy(maps->batch, direction, segments);
}

failure report_transfer(struct maps *maps, enum copy_direction direction, struct segments *segments,
                        segment_copier *copy) {
  return report_copies(maps, direction, segments, copy, NULL);
}

failure report_filling(struct maps *maps) {
  size_t reported = 0;
  failure failed = report_copies(maps, COPY_TO_DEVICE, &maps->segments, transfer, &reported);
  report_new_mappings(maps, &reported, maps->claim_count);
  return failed;
}

#include "mapping/resolve.h"

#include "base/info.h"
#include "mapping/claim.h"

#include <stdlib.h>
#include <string.h>

struct attempt {
  struct maps *maps;
  struct table *table;
  struct obstacle obstacle;
  bool met_busy;
  bool merged; // items resolved so far may point at a mapping that is gone
};

static bool stopped(const struct attempt *attempt) {
  return attempt->met_busy || obstructed(attempt->obstacle);
}

// In a chain of regions that map the same block, the device still has what it is sending to the
// host. Carrying on with that copy saves the round trip.
static bool can_revive(const struct mapping *mapping, const struct item *item) {
  return mapping->mirrors_host && mapping->range.begin == (uintptr_t)item->begin &&
         mapping_size(mapping) == item->size;
}

static bool is_new(const struct mapping *mapping) {
  return mapping->provisional && !mapping->block;
}

// Items of one construct may overlap in any order, so new mappings that it meets are absorbed.
static struct mapping *create(struct attempt *attempt, const struct item *item) {
  uintptr_t begin = (uintptr_t)item->begin;
  uintptr_t end = begin + item->size;
  for (struct mapping *other; (other = table_overlap(attempt->table, item->begin, item->size));) {
    begin = smaller(begin, other->range.begin);
    end = larger(end, other->range.end);
    FOR_EACH_ITEM(earlier, attempt->maps) {
      if (earlier->mapping == other)
        earlier->mapping = NULL;
    }
    table_remove(attempt->table, other);
    attempt->merged = true;
  }
  struct mapping *mapping = table_add(attempt->table, begin, end, item->name);
  mapping->provisional = true;
  return mapping;
}

// The first mapping under the item that this construct did not make.
static struct mapping *find_older(struct attempt *attempt, const struct item *item,
                                  struct mapping *mapping) {
  uintptr_t end = (uintptr_t)item->begin + item->size;
  while (mapping && is_new(mapping))
    mapping =
        mapping->range.end < end
            ? (struct mapping *)range_tree_overlap(&attempt->table->tree, mapping->range.end, end)
            : NULL;
  return mapping;
}

static struct mapping *meet_older(struct attempt *attempt, const struct item *item,
                                  struct mapping *mapping) {
  if (mapping->busy) {
    attempt->met_busy = true;
  } else if (!mapping_present(mapping) && can_revive(mapping, item)) {
    mapping->provisional = true;
    return mapping;
  } else if (!mapping_present(mapping) || mapping->provisional) {
    attempt->obstacle.ticket = mapping->arrival;
  } else if (item->type & MAP_IMPLICIT) {
    return mapping; // only the part that is mapped
  } else {
    attempt->obstacle.failed = fail(
        "cannot map %s (%zu bytes at %p) on device %d: it overlaps %s (%zu bytes at %p), which is "
        "already mapped and cannot be extended",
        label_variable(item->name).text, item->size, (void *)item->begin,
        maps_device(attempt->maps)->number, label_variable(mapping->name).text,
        mapping_size(mapping), (void *)mapping->range.begin);
  }
  return NULL;
}

static struct mapping *resolve_storage(struct attempt *attempt, const struct item *item) {
  if (item->size > PTRDIFF_MAX || (uintptr_t)item->begin + item->size < item->size) {
    attempt->obstacle.failed =
        fail("cannot map %s: its length of %td bytes is negative or too large",
             label_variable(item->name).text, (ptrdiff_t)item->size);
    return NULL;
  }
  struct mapping *mapping = table_overlap(attempt->table, item->begin, item->size);
  bool found =
      mapping && mapping_present(mapping) && mapping_contains(mapping, item->begin, item->size);
  if (item->type & MAP_PRESENT && (!found || mapping->provisional)) {
    if (!attempt->maps->shares_host_memory)
      attempt->obstacle.failed = item_not_present(attempt->maps, item);
    return NULL;
  }
  if (found)
    return mapping;
  if ((mapping = find_older(attempt, item, mapping)))
    return meet_older(attempt, item, mapping);
  if (attempt->maps->shares_host_memory && !(item->type & MAP_CLOSE))
    return NULL;
  return create(attempt, item);
}

static void resolve_all_storage(struct attempt *attempt) {
  do {
    attempt->merged = false;
    FOR_EACH_ITEM(item, attempt->maps) {
      if (item->role == ITEM_STORAGE && !item->mapping && !stopped(attempt))
        item->mapping = resolve_storage(attempt, item);
    }
  } while (attempt->merged && !stopped(attempt));
}

// Clang names the pointer even if it is a local variable that a deferred construct outlives. So it
// is read only if it is mapped, and even then another variable may have taken its place. False if
// it no longer holds the base of what it pointed at.
static bool read_attached(const struct maps *maps, struct item *item) {
  memcpy(&item->base, item->pointer, sizeof item->base);
  bool has_pointee = false;
  for (const struct item *other = maps->items.items; maps->may_be_late && other < item; other++) {
    if (other->role == ITEM_ATTACH || other->begin != item->begin)
      continue;
    if (other->base == item->base)
      return true;
    has_pointee = true;
  }
  return !has_pointee;
}

static void resolve_pointers(struct attempt *attempt, struct item *item) {
  struct table *table = attempt->table;
  if (item->pointer && item->role != ITEM_PRIVATE) {
    struct mapping *holder = table_find_present(table, item->pointer, 1);
    if (holder && mapping_contains(holder, item->pointer, item->pointer_size))
      item->pointer_mapping = holder;
    if (item->role == ITEM_ATTACH && item->pointer_mapping && !read_attached(attempt->maps, item))
      item->pointer_mapping = NULL;
  }
  if (item->role == ITEM_POINTER)
    item->mapping = table_find_pointee(table, item->begin);
  else if (item->role == ITEM_LOOKUP)
    item->mapping = table_find_present(table, item->begin, item->size);
  else if (item->role == ITEM_ATTACH ? item->pointer_mapping != NULL
                                     : item->role == ITEM_PRIVATE && item->pointer)
    item->mapping = table_find_present(table, item->begin, 1);
  if (item->role == ITEM_POINTER && item->type & MAP_PRESENT && !item->mapping &&
      !attempt->maps->shares_host_memory)
    attempt->obstacle.failed = item_not_present(attempt->maps, item);
}

// The device copy of the base gets the alignment that it has on the host, as far as blocks allow.
static void claim_fresh(struct claim *claim, const struct item *item) {
  struct mapping *mapping = claim->mapping;
  uintptr_t base = (uintptr_t)item->base;
  size_t alignment = (size_t)1 << __builtin_ctzl(base | BLOCK_ALIGNMENT);
  claim->fresh = true;
  claim->name = mapping->name;
  claim->directions |= item->type & (MAP_TO | MAP_FROM);
  if (alignment > claim->alignment) {
    claim->alignment = alignment;
    claim->skew = mapping->range.begin % alignment;
  }
  if (base)
    mapping->lowest_base = smaller(mapping->lowest_base, base);
}

static void claim_item(struct maps *maps, struct item *item) {
  if (item->pointer_mapping)
    claim_on(maps, item->pointer_mapping);
  struct mapping *mapping = item->mapping;
  if (!mapping)
    return;
  struct claim *claim = claim_on(maps, mapping);
  if (item->role == ITEM_STORAGE ||
      (item->role == ITEM_POINTER && mapping_contains(mapping, item->begin, 1)))
    claim_count_item(claim, item);
  if (item->role == ITEM_STORAGE && is_new(mapping))
    claim_fresh(claim, item);
  claim->revived = mapping->provisional && !is_new(mapping);
}

static bool needs_attaching(const struct item *item) {
  if (!item->pointer_mapping || !item->mapping)
    return false;
  if (item->mapping->provisional || item->pointer_mapping->provisional)
    return true;
  if (item->role == ITEM_ATTACH)
    return item->type & MAP_ALWAYS;
  const struct attachment *old =
      attachments_find(&item->pointer_mapping->attachments, item->pointer);
  return !old || old->device_value != mapping_translate(item->mapping, item->base);
}

static void plan_write(struct attempt *attempt, struct mapping *mapping, const char *host,
                       size_t size) {
  mapping->claim->writes = true;
  if (!mapping->provisional && mapping_arrives_at(mapping, host, size))
    attempt->obstacle.ticket = mapping->arrival;
}

// Returns the staging memory that the item will need.
static size_t plan_copies(struct attempt *attempt, struct item *item) {
  struct mapping *mapping = item->mapping;
  if (item->role == ITEM_PRIVATE)
    return staging_cost(item->size, false);
  if ((item->attaches = needs_attaching(item)))
    plan_write(attempt, item->pointer_mapping, item->pointer, item->pointer_size);
  item->copies = item->role == ITEM_STORAGE && mapping && item->type & MAP_TO &&
                 (mapping->provisional ? is_new(mapping) : item->type & MAP_ALWAYS) &&
                 mapping_contains(mapping, item->begin, item->size);
  if (!item->copies)
    return 0;
  plan_write(attempt, mapping, item->begin, item->size);
  device_ticket writer = item_plan_upload(attempt->maps, item);
  if (writer)
    attempt->obstacle.ticket = writer;
  return staging_cost(item->size, item->pinned);
}

static void try_to_resolve(struct attempt *attempt) {
  struct maps *maps = attempt->maps;
  claims_begin(maps);
  resolve_all_storage(attempt);
  FOR_EACH_ITEM(item, maps) {
    if (!stopped(attempt))
      resolve_pointers(attempt, item);
    claim_item(maps, item);
  }
  attempt->met_busy |= claims_meet_busy(maps);
  if (stopped(attempt))
    return;
  FOR_EACH_CLAIM(claim, maps) {
    struct mapping *mapping = claim->mapping;
    batch_order_after(maps->batch, claim->revived ? mapping->arrival : mapping->filled);
  }
  size_t cost = 0;
  FOR_EACH_ITEM(item, maps) { cost += plan_copies(attempt, item); }
  if (!stopped(attempt) && cost > STAGING_LIMIT && maps_device(maps)->plugin->needs_staging)
    attempt->obstacle = bulk_obstacle(maps);
}

static void take_back(struct maps *maps) {
  FOR_EACH_CLAIM(claim, maps) {
    claim->mapping->provisional = false;
    claim_settle(maps, claim);
  }
  maps->claim_count = 0;
  FOR_EACH_ITEM(item, maps) {
    item->mapping = item->pointer_mapping = NULL;
    item->copies = item->attaches = false;
  }
}

struct obstacle resolve_items(struct maps *maps) {
  for (;;) {
    struct attempt attempt = {maps, maps_table(maps), .met_busy = false};
    try_to_resolve(&attempt);
    if (stopped(&attempt))
      take_back(maps);
    if (!attempt.met_busy)
      return attempt.obstacle;
    table_wait_while_busy(attempt.table);
  }
}

#include "mapping/table.h"
#include "tomte_checker.h"

#include <stdlib.h>

struct table *table_create(void) {
  struct table *table = host_allocate_aligned(CACHE_LINE, sizeof *table);
  *table = (struct table){.lock = LOCK_INITIALIZER, .owner_settled = PTHREAD_COND_INITIALIZER};
  return table;
}

void mapping_drop(struct mapping *mapping) {
  if (atomic_fetch_sub_explicit(&mapping->holders, 1, memory_order_acq_rel) != 1)
    return;
  block_drop(mapping->block);
  free(mapping->earlier_uses);
  attachments_release(&mapping->attachments);
  free(mapping);
}

struct mapping *table_find_present(struct table *table, const void *begin, size_t size) {
  if (size > UINTPTR_MAX - (uintptr_t)begin)
    return NULL;
  struct mapping *mapping = table_overlap(table, begin, size);
  while (mapping && !mapping_present(mapping))
    mapping = table_next_overlap(table, mapping, begin, size);
  return mapping;
}

struct mapping *table_find_pointee(struct table *table, const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  struct neighbours near = range_tree_neighbours(&table->tree, address);
  struct mapping *below = (struct mapping *)near.below;
  struct mapping *above = (struct mapping *)near.above;
  if (below && address < below->range.end && mapping_present(below))
    return below;
  return address && above && address >= above->lowest_base && mapping_present(above) ? above : NULL;
}

struct mapping *table_add(struct table *table, uintptr_t begin, uintptr_t end, const char *name) {
  struct mapping *mapping = host_allocate(sizeof *mapping);
  *mapping = (struct mapping){.range = {.begin = begin, .end = end},
                              .lowest_base = begin,
                              .name = name,
                              .state = MAPPING_NEW,
                              .holders = 1};
  range_tree_insert(&table->tree, &mapping->range);
  return mapping;
}

void table_remove(struct table *table, struct mapping *mapping) {
  assert(mapping->state != MAPPING_GONE && !mapping->owner);
  range_tree_remove(&table->tree, &mapping->range);
  mapping->state = MAPPING_GONE;
  if (mapping->kind != MAPPING_ALIAS)
    TELL_CHECKER(unmapped, mapping->device);
  mapping_drop(mapping);
}

static void sleep_on(void *argument) {
  struct table *table = argument;
  pthread_cond_wait(&table->owner_settled, &table->lock);
}

void table_wait_for_owners(struct table *table) {
  table->waiters++;
  tomte_link_block(sleep_on, table);
  table->waiters--;
}

void table_wake_waiters(struct table *table) {
  if (table->waiters)
    pthread_cond_broadcast(&table->owner_settled);
}

void mapping_add_use(struct mapping *mapping, device_ticket ticket) {
  if (!ticket || mapping->kind != MAPPING_COPY)
    return;
  device_ticket last = mapping->last_use;
  if (ticket_queue(last) == ticket_queue(ticket)) {
    mapping->last_use = larger(last, ticket);
    return;
  }
  if (!ticket_complete(last)) {
    if (!mapping->earlier_uses)
      mapping->earlier_uses = host_allocate_zeroed(1, sizeof *mapping->earlier_uses);
    ticket_set_add(mapping->earlier_uses, last);
  }
  mapping->last_use = ticket;
}

void mapping_order_after_uses(const struct mapping *mapping, struct batch *batch) {
  batch_order_after(batch, mapping->last_use);
  const struct ticket_set *earlier = mapping->earlier_uses;
  FOR_EACH_BIT(index, earlier ? earlier->queues : 0) {
    batch_order_after(batch, earlier->latest[index]);
  }
}

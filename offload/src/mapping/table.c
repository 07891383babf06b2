#include "mapping/table.h"
#include "tomte_checker.h"

#include <stdlib.h>

struct table *table_create(void) {
  struct table *table = host_allocate_aligned(CACHE_LINE, sizeof *table);
  *table = (struct table){.lock = LOCK_INITIALIZER, .owner_settled = PTHREAD_COND_INITIALIZER};
  return table;
}

// About 12 MiB.
enum { MOST_SPARES = 64 * KIB };

void mapping_destroy(struct mapping *mapping, struct mapping_destroyer *destroyer) {
  if (mapping->block != destroyer->block) {
    block_drop_shares(destroyer->block, destroyer->block_shares);
    destroyer->block = mapping->block;
    destroyer->block_shares = 0;
  }
  destroyer->block_shares++;
  if (mapping->earlier_uses)
    free(mapping->earlier_uses);
  if (mapping->attachments.recent)
    range_map_release(&mapping->attachments);
  if (destroyer->keeps_records && destroyer->record_count++ < MOST_SPARES) {
    mapping->next_spare = destroyer->records;
    destroyer->records = mapping;
  } else {
    free(mapping);
  }
}

void mapping_destroyer_finish(struct mapping_destroyer *destroyer) {
  block_drop_shares(destroyer->block, destroyer->block_shares);
  if (!destroyer->records)
    return;
  // The exchanges pair with each other, and bring the records.
  struct mapping *older = atomic_exchange_explicit(&destroyer->table->returned_spares,
                                                   destroyer->records, memory_order_acq_rel);
  for (struct mapping *next; older; older = next) {
    next = older->next_spare;
    free(older);
  }
}

void mapping_drop(struct mapping *mapping) {
  if (!mapping_let_go(mapping))
    return;
  struct mapping_destroyer destroyer = {0};
  mapping_destroy(mapping, &destroyer);
  mapping_destroyer_finish(&destroyer);
}

static struct mapping *take_record(struct table *table) {
  if (!table->spares && atomic_load_explicit(&table->returned_spares, memory_order_relaxed))
    table->spares = atomic_exchange_explicit(&table->returned_spares, NULL, memory_order_acquire);
  struct mapping *record = table->spares;
  if (!record)
    return host_allocate(sizeof *record);
  table->spares = record->next_spare;
  return record;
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
  struct mapping *next = table_overlap(table, pointer, UINTPTR_MAX - address);
  if (!next || !mapping_present(next))
    return NULL;
  return address >= next->range.begin || (address && address >= next->lowest_base) ? next : NULL;
}

struct mapping *table_add(struct table *table, uintptr_t begin, uintptr_t end, const char *name) {
  struct mapping *mapping = take_record(table);
  *mapping = (struct mapping){.range = {.begin = begin, .end = end},
                              .lowest_base = begin,
                              .name = name,
                              .state = MAPPING_NEW,
                              .holders = 1};
  range_map_insert(&table->mappings, (struct range_entry){begin, end, mapping});
  return mapping;
}

void table_unlist(struct table *table, struct mapping *mapping) {
  assert(mapping->state != MAPPING_GONE && !mapping->owner);
  range_map_remove(&table->mappings, mapping->range.end);
  mapping->state = MAPPING_GONE;
}

void table_remove(struct table *table, struct mapping *mapping) {
  table_unlist(table, mapping);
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

// Open addressing with linear probing, at most half full.
#include "support/table.h"

#include <stdbool.h>
#include <stdlib.h>

uint64_t table_hash(struct key key) {
  const uint64_t golden = 0x9e3779b97f4a7c15U;
  return ((key.first * golden + key.second) * golden + key.third) * golden;
}

static size_t home_of(const struct table *table, struct key key) {
  return table_hash(key) >> (64 - __builtin_ctzl(table->capacity));
}

static size_t after(const struct table *table, size_t index) {
  return (index + 1) & (table->capacity - 1);
}

static bool are_equal(struct key left, struct key right) {
  return left.first == right.first && left.second == right.second && left.third == right.third;
}

static inline struct table_entry *locate(const struct table *table, struct key key) {
  size_t index = home_of(table, key);
  while (table->entries[index].value && !are_equal(table->entries[index].key, key))
    index = after(table, index);
  return &table->entries[index];
}

static void enlarge(struct table *table) {
  struct table old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : 8;
  table->entries = allocate(table->capacity * sizeof *table->entries);
  FOR_EACH_ENTRY(entry, &old) { *locate(table, entry->key) = *entry; }
  free(old.entries);
}

// The entries that probed past a newly free one must stay within reach.
static void close_gap(struct table *table, size_t gap) {
  for (size_t index = after(table, gap); table->entries[index].value; index = after(table, index)) {
    struct table_entry moved = table->entries[index];
    table->entries[index].value = NULL;
    *locate(table, moved.key) = moved;
  }
}

void *table_get(const struct table *table, struct key key) {
  return table->count ? locate(table, key)->value : NULL;
}

void table_put(struct table *table, struct key key, void *value) {
  if (2 * table->count >= table->capacity)
    enlarge(table);
  struct table_entry *entry = locate(table, key);
  table->count += (value != NULL) - (entry->value != NULL);
  *entry = (struct table_entry){key, value};
  if (!value)
    close_gap(table, entry - table->entries);
}

void *table_get_or_make(struct table *table, struct key key, size_t size) {
  void *value = table_get(table, key);
  if (!value)
    table_put(table, key, value = allocate(size));
  return value;
}

void table_clear(struct table *table) {
  free(table->entries);
  *table = (struct table){0};
}

// FNV-1a.
uintptr_t table_hash_text(const char *text) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
  return hash;
}

// A hash table from three words to a pointer. A zeroed table is empty. It has no lock.
#pragma once

#include "support/basics.h"

struct key {
  uintptr_t first, second, third;
};

struct table_entry {
  struct key key;
  void *value; // NULL in a free entry
};

struct table {
  struct table_entry *entries;
  size_t count, capacity;
};

// NULL if absent.
void *table_get(const struct table *table, struct key key);
// Replaces any earlier value. NULL removes the key.
void table_put(struct table *table, struct key key, void *value);
// The value, which is made as `size` zero bytes if absent.
void *table_get_or_make(struct table *table, struct key key, size_t size);
// The values are left to the caller.
void table_clear(struct table *table);

// The top bits are the best.
uint64_t table_hash(struct key key);
// Stands for a text in a key. Texts whose 64-bit hashes are equal are taken to be equal.
uintptr_t table_hash_text(const char *text);

#define FOR_EACH_ENTRY(entry, table)                                                               \
  for (struct table_entry *entry = (table)->entries;                                               \
       entry && entry < (table)->entries + (table)->capacity; entry++)                             \
    if (entry->value)

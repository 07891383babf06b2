#include "abi/gcc/variables.h"

#include "base/list.h"
#include "base/range_tree.h"
#include "program/registry.h"

struct entry {
  struct range range;
  const struct variable *variable;
  const void *key; // of its library
};

// Under the registry's lock. Most programs have no entry, and then take no lock.
static struct range_tree entries;
static atomic_bool has_entries;

void gcc_variables_add(const struct library *library, bool all) {
  lock(&registry.lock);
  FOR_EACH(variable, &library->variables) {
    bool is_link = variable->kind == VARIABLE_REFERENCE;
    uintptr_t begin = (uintptr_t)(is_link ? variable->value : variable->host);
    uintptr_t end = begin + (is_link ? variable->linked_size : variable->size);
    if (!(is_link || all) || range_tree_overlap(&entries, begin, end))
      continue;
    struct entry entry = {{.begin = begin, .end = end}, variable, library->key};
    range_tree_insert(&entries, host_duplicate(&entry, sizeof entry));
    atomic_store_explicit(&has_entries, true, memory_order_relaxed);
  }
  unlock(&registry.lock);
}

void gcc_variables_remove(const void *key) {
  lock(&registry.lock);
  struct range *range;
  for (uintptr_t from = 0; (range = range_tree_first_from(&entries, from));) {
    from = range->end;
    if (CONTAINER_OF(range, struct entry, range)->key == key) {
      range_tree_remove(&entries, range);
      free(range);
    }
  }
  unlock(&registry.lock);
}

const struct variable *gcc_variables_find(const void *address) {
  if (!atomic_load_explicit(&has_entries, memory_order_relaxed))
    return NULL;
  lock(&registry.lock);
  struct range *range = range_tree_overlap(&entries, (uintptr_t)address, (uintptr_t)address + 1);
  const struct variable *found = range ? CONTAINER_OF(range, struct entry, range)->variable : NULL;
  unlock(&registry.lock);
  return found;
}

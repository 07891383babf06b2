#include "mapping/item.h"

bool items_join(struct items *items, struct item_joiner *joiner, uint32_t modifiers,
                const char *begin, size_t size, const char *name) {
  enum { RECENT = sizeof joiner->recent / sizeof *joiner->recent };
  if (modifiers & MAP_IMPLICIT || begin < joiner->array_begin || begin + size > joiner->array_end)
    return false;
  for (size_t index = 0; index < RECENT && joiner->recent[index]; index++) {
    struct item *earlier = &items->items[joiner->recent[index]];
    if (earlier->begin + earlier->size == begin && earlier->modifiers == modifiers &&
        (earlier->element_size ?: earlier->size) == size && earlier->name == name) {
      earlier->size += earlier->element_size = size;
      return items->has_joined = true;
    }
  }
  joiner->recent[joiner->oldest++ % RECENT] = items->count;
  return false;
}

void items_split(struct items *items, size_t index) {
  struct item *first = &items->items[index];
  const char *end = first->begin + first->size;
  first->size = first->element_size;
  first->element_size = 0;
  for (struct item next = *first; (next.begin += next.size) < end;) {
    next.base += next.size;
    *SMALL_LIST_APPEND(items) = next;
  }
}

const char *item_clause(const struct item *item) {
  static const char *const directions[] = {"alloc", "to", "from", "tofrom"};
  if (item->role == ITEM_PRIVATE || item->role == ITEM_LITERAL)
    return "firstprivate";
  if (item->role == ITEM_ATTACH)
    return "attach";
  if (item->result)
    return "use_address";
  return item->modifiers & MAP_DELETE ? "delete"
                                      : directions[item->modifiers & (MAP_TO | MAP_FROM)];
}

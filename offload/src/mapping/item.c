#include "mapping/item.h"

#include "mapping/strided.h"

#include <stdlib.h>
#include <string.h>

typedef void mapper_function(void *handle, void *base, void *begin, int64_t size, uint64_t type,
                             const char *name);

struct mapper_handle {
  struct items *items;
  size_t first;
  uint32_t inherited; // modifiers that clang's mappers do not pass on
  const char *name;
};

void items_init(struct items *items) {
  items->items = items->usual;
  items->count = 0;
  items->capacity = USUAL_ITEMS;
}

void items_release(struct items *items) {
  if (items->items != items->usual)
    free(items->items);
}

struct item *items_append(struct items *items) {
  if (items->items == items->usual && items->count == USUAL_ITEMS)
    items->items = memcpy(host_grow(NULL, &items->capacity, sizeof *items->items), items->usual,
                          sizeof items->usual);
  return APPEND(items);
}

static enum item_role role_of(uint32_t type, size_t size) {
  if (type & MAP_LITERAL) // with a pointer, a variable that a lambda captures
    return type & MAP_POINTER_AND_OBJECT ? ITEM_LOOKUP : ITEM_LITERAL;
  if (type & MAP_PRIVATE)
    return ITEM_PRIVATE;
  if (type & MAP_ATTACH)
    return ITEM_ATTACH;
  return size ? ITEM_STORAGE : ITEM_POINTER;
}

static struct item *add(struct items *items, char *base, char *begin, size_t size, uint32_t type,
                        const char *name) {
  struct item *item = items_append(items);
  *item = (struct item){base, begin, size, type, role_of(type, size), name, .argument = -1};
  if (type & (MAP_POINTER_AND_OBJECT | MAP_ATTACH) && base) {
    item->pointer = base;
    item->pointer_size = type & MAP_ATTACH ? larger(size, sizeof(void *)) : sizeof(void *);
    if (item->role == ITEM_LOOKUP)
      item->base = begin;
    else if (item->role != ITEM_ATTACH)
      memcpy(&item->base, base, sizeof item->base);
  }
  if (item->role == ITEM_ATTACH)
    item->size = 0;
  return item;
}

void items_add_component(void *handle, void *base, void *begin, size_t size, uint64_t type,
                         const char *name) {
  struct mapper_handle *mapper = handle;
  add(mapper->items, base, begin, size, (type & ~MAP_PARAMETER) | mapper->inherited,
      name ? name : mapper->name);
  mapper->inherited &= ~MAP_PRESENT;
}

size_t items_count_components(void *handle) {
  struct mapper_handle *mapper = handle;
  return mapper->items->count - mapper->first;
}

// A mapper may map only part of the object, so the object itself is merely looked up.
static void expand_mapper(struct items *items, mapper_function *mapper, void *base) {
  struct item whole = items->items[items->count - 1];
  items->items[items->count - 1].role = ITEM_LOOKUP;
  uint32_t inherited = whole.type & (MAP_ALWAYS | MAP_DELETE | MAP_CLOSE | MAP_PRESENT | MAP_HOLD);
  struct mapper_handle handle = {items, items->count, inherited, whole.name};
  mapper(&handle, base, whole.begin, (int64_t)whole.size, whole.type, whole.name);
}

failure items_decode(struct items *items, const struct map_arguments *arguments) {
  for (uint32_t index = 0; index < arguments->count; index++) {
    uint64_t type = arguments->types[index];
    void *base = arguments->bases[index];
    void *begin = arguments->begins[index];
    size_t size = arguments->sizes[index];
    const char *name = arguments->names ? arguments->names[index] : NULL;
    if (type & MAP_STRIDED) {
      failure failed = strided_expand(items, arguments, index);
      if (failed)
        return failed;
      continue;
    }
    struct item *item = add(items, base, begin, size, type, name);
    item->argument = (int32_t)index;
    if (arguments->mappers && arguments->mappers[index] && item->role == ITEM_STORAGE)
      expand_mapper(items, (mapper_function *)arguments->mappers[index], base);
  }
  return NULL;
}

bool items_have_mappers(const struct map_arguments *arguments) {
  for (uint32_t index = 0; arguments->mappers && index < arguments->count; index++)
    if (arguments->mappers[index])
      return true;
  return false;
}

const char *item_clause(const struct item *item) {
  static const char *const directions[] = {"alloc", "to", "from", "tofrom"};
  if (item->role == ITEM_PRIVATE || item->role == ITEM_LITERAL)
    return "firstprivate";
  if (item->role == ITEM_ATTACH)
    return "attach";
  if (item->type & MAP_RETURN)
    return "use_address";
  return item->type & MAP_DELETE ? "delete" : directions[item->type & (MAP_TO | MAP_FROM)];
}

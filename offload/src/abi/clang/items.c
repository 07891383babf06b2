#include "abi/clang/items.h"

#include "abi/clang/strided.h"
#include "abi/export.h"
#include "program/registry.h"

#include <stdlib.h>
#include <string.h>

typedef void mapper_function(void *handle, void *base, void *begin, int64_t size, uint64_t type,
                             const char *name);

struct mapper_handle {
  struct items *items;
  size_t first;
  uint32_t inherited; // modifiers that clang's mappers do not pass on
  const char *name;
  struct item_joiner joiner;
};

static uint32_t modifiers_of(uint32_t type) {
  return (type & TYPE_TO ? MAP_TO : 0) | (type & TYPE_FROM ? MAP_FROM : 0) |
         (type & TYPE_ALWAYS ? MAP_ALWAYS : 0) | (type & TYPE_DELETE ? MAP_DELETE : 0) |
         (type & TYPE_PARAMETER ? MAP_PARAMETER : 0) | (type & TYPE_IMPLICIT ? MAP_IMPLICIT : 0) |
         (type & TYPE_CLOSE ? MAP_CLOSE : 0) | (type & TYPE_PRESENT ? MAP_PRESENT : 0) |
         (type & TYPE_HOLD ? MAP_HOLD : 0);
}

static enum item_role role_of(uint32_t type, size_t size) {
  if (type & TYPE_LITERAL) // with a pointer, a variable that a lambda captures
    return type & TYPE_POINTER_AND_OBJECT ? ITEM_LOOKUP : ITEM_LITERAL;
  if (type & TYPE_PRIVATE)
    return ITEM_PRIVATE;
  if (type & TYPE_ATTACH)
    return ITEM_ATTACH;
  return size ? ITEM_STORAGE : ITEM_POINTER;
}

static inline struct item *add(struct items *items, char *base, char *begin, size_t size,
                               uint32_t type, const char *name) {
  struct item *item =
      items_add(items, role_of(type, size), modifiers_of(type), base, begin, size, name);
  if (type & (TYPE_POINTER_AND_OBJECT | TYPE_ATTACH) && base) {
    item->pointer = base;
    item->pointer_size = type & TYPE_ATTACH ? larger(size, sizeof(void *)) : sizeof(void *);
    if (item->role == ITEM_LOOKUP)
      item->base = begin;
    else if (item->role != ITEM_ATTACH)
      memcpy(&item->base, base, sizeof item->base);
  }
  if (item->role == ITEM_ATTACH)
    item->size = 0;
  return item;
}

EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size,
                                        uint64_t type, const char *name) {
  struct mapper_handle *mapper = handle;
  uint32_t bits = type & ~TYPE_PARAMETER, inherited = mapper->inherited;
  mapper->inherited &= ~MAP_PRESENT;
  name = name ? name : mapper->name;
  if (!(bits & TYPE_POINTER_AND_OBJECT) && role_of(bits, size) == ITEM_STORAGE &&
      items_join(mapper->items, &mapper->joiner, modifiers_of(bits) | inherited, begin, size, name))
    return;
  struct item *item = add(mapper->items, base, begin, size, bits, name);
  item->modifiers |= inherited;
  items_note_added(item, &mapper->joiner);
}

EXPORT int64_t __tgt_mapper_num_components(void *handle) {
  const struct mapper_handle *mapper = handle;
  return (int64_t)(mapper->items->count - mapper->first);
}

// A mapper may map only part of the object, so the object itself is merely looked up.
static void expand_mapper(struct items *items, struct item *whole,
                          const struct map_arguments *arguments, uint32_t index) {
  whole->role = ITEM_LOOKUP;
  uint32_t inherited =
      whole->modifiers & (MAP_ALWAYS | MAP_DELETE | MAP_CLOSE | MAP_PRESENT | MAP_HOLD);
  struct mapper_handle handle = {items, items->count, inherited, .name = whole->name};
  ((mapper_function *)arguments->mappers[index])(&handle, arguments->bases[index], whole->begin,
                                                 (int64_t)whole->size,
                                                 (uint32_t)arguments->types[index], whole->name);
}

// Clang names the pointer even if it is a local variable that a deferred construct outlives, and
// another variable may have taken its place. It held the base of the item that it pointed at.
static void expect_pointer_value(const struct map_arguments *arguments, uint32_t index,
                                 struct item *attachment) {
  while (index-- > 0)
    if (arguments->begins[index] == attachment->begin &&
        !(arguments->types[index] & (TYPE_ATTACH | TYPE_LITERAL))) {
      attachment->base = arguments->bases[index];
      attachment->modifiers |= MAP_IF_UNCHANGED;
      return;
    }
}

static failure decode(struct items *items, const void *source);

// Leaves the index at the group's last item, the array.
// NOLINTNEXTLINE(misc-no-recursion): the array is no descriptor
static failure decode_descriptor(struct items *items, const struct map_arguments *arguments,
                                 uint32_t *index) {
  void **words = arguments->begins[*index];
  size_t size = arguments->sizes[*index];
  uint64_t parameter = arguments->types[*index] & TYPE_PARAMETER;
  bool is_on_heap = arguments->types[*index] & TYPE_ON_HEAP;
  while (!(arguments->types[*index] & TYPE_POINTER_AND_OBJECT))
    ++*index;
  uint64_t type = (arguments->types[*index] & ~TYPE_POINTER_AND_OBJECT) | parameter;
  struct map_arguments array = *arguments;
  array.count = 1;
  array.bases = words;
  array.begins += *index;
  array.sizes += *index;
  array.types = &type;
  array.names += *index;
  array.mappers = array.mappers ? array.mappers + *index : NULL;
  TRY(decode(items, &array));
  if (!parameter) {
    // The descriptor may be on the device too, as a declare target variable or a component.
    add(items, (char *)words, *array.begins, size, TYPE_ATTACH | TYPE_ALWAYS, *array.names);
  } else if (!is_on_heap) {
    items_add(items, ITEM_LITERAL, MAP_PARAMETER | MAP_WORDS, NULL, (void *)(words + 1),
              size - sizeof *words, NULL);
  } else {
    for (size_t word = 1; word < size / sizeof *words; word++)
      items_add(items, ITEM_LITERAL, MAP_PARAMETER, words[word], words[word], 0, NULL);
    free((void *)words);
  }
  return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): see above
static failure decode(struct items *items, const void *source) {
  const struct map_arguments *arguments = source;
  for (uint32_t index = 0; index < arguments->count; index++) {
    uint64_t type = arguments->types[index];
    if (type & TYPE_DESCRIPTOR) {
      TRY(decode_descriptor(items, arguments, &index));
      continue;
    }
    const char *name = arguments->names ? arguments->names[index] : NULL;
    if (type & TYPE_STRIDED) {
      TRY(strided_decode(items, arguments, index, modifiers_of(type), name));
      continue;
    }
    struct item *item = add(items, arguments->bases[index], arguments->begins[index],
                            arguments->sizes[index], type, name);
    if (type & TYPE_RETURN)
      item->result = &arguments->bases[index];
    // With shared memory no look-up fails.
    if (type & TYPE_NULL_IF_ABSENT && !registry_requires(REQUIRES_SHARED_MEMORY))
      item->modifiers |= MAP_NULL_IF_ABSENT;
    if (item->role == ITEM_ATTACH && arguments->is_nowait)
      expect_pointer_value(arguments, index, item);
    if (arguments->mappers && arguments->mappers[index] && item->role == ITEM_STORAGE)
      expand_mapper(items, item, arguments, index);
  }
  return NULL;
}

static bool has_mappers(const struct map_arguments *arguments) {
  for (uint32_t index = 0; arguments->mappers && index < arguments->count; index++)
    if (arguments->mappers[index])
      return true;
  return false;
}

struct item_source items_source(const struct map_arguments *arguments) {
  return (struct item_source){decode, has_mappers(arguments)};
}

#include "abi/gcc/items.h"

#include "abi/gcc/variables.h"

#include <string.h>

// In place of a size, since gcc 16. The address leads to a count, and then to that many pairs of
// an address and a size.
#define ITERATED SIZE_MAX

struct decoder {
  struct gcc_items *decoded;
  const struct gcc_construct *construct;
  char *private_room;
  size_t index; // in the arrays
  // MAP_PARAMETER while the kernel still lacks the word for this index.
  uint32_t parameter;
  size_t descriptors_end; // the index after the latest descriptor's, or 0
};

static struct item *add(struct decoder *decoder, enum item_role role, uint32_t modifiers,
                        void *begin, size_t size) {
  modifiers |= decoder->parameter;
  decoder->parameter = 0;
  return items_add(&decoder->decoded->items, role, modifiers, begin, begin, size, NULL);
}

static bool enters(const struct decoder *decoder) {
  enum gcc_construct_kind kind = decoder->construct->kind;
  return kind != GCC_EXIT_DATA && kind != GCC_UPDATE;
}

// The device reaches a `link` variable through a pointer, which must follow its mapping. The host
// device runs the host's code, which uses the host's variables, so those are not copied.
static void add_storage(struct decoder *decoder, uint32_t modifiers, char *base, char *begin,
                        size_t size) {
  const struct variable *variable = size ? gcc_variables_find(begin) : NULL;
  bool is_link = variable && variable->kind == VARIABLE_REFERENCE;
  enum item_role role = !size ? ITEM_POINTER : variable && !is_link ? ITEM_LOOKUP : ITEM_STORAGE;
  add(decoder, role, modifiers, begin, size)->base = base;
  if (is_link && enters(decoder)) {
    struct item *link = add(decoder, ITEM_LOOKUP, 0, begin, size);
    link->base = variable->value;
    link->pointer = variable->host;
    link->pointer_size = sizeof(void *);
  }
}

// One allocation holds the members, each at its own offset. Since gcc 14 a pointer that is only
// to be attached is listed as an empty member.
static void add_struct(struct decoder *decoder, char *base, size_t member_count) {
  const struct gcc_maps *maps = &decoder->construct->maps;
  uintptr_t begin = UINTPTR_MAX;
  uintptr_t end = 0;
  for (size_t index = decoder->index + 1; index <= decoder->index + member_count; index++) {
    uintptr_t member = (uintptr_t)maps->addresses[index];
    if (member && maps->sizes[index] && maps->sizes[index] != ITERATED) {
      begin = smaller(begin, member);
      end = larger(end, member + maps->sizes[index]);
    }
  }
  if (end && enters(decoder))
    add_storage(decoder, 0, base, (char *)begin, end - begin);
  else if (member_count && decoder->parameter)
    add(decoder, ITEM_LOOKUP, 0, maps->addresses[decoder->index + 1], 0)->base = base;
}

// The size of the earlier descriptor that starts with the pointer, or 0.
static size_t descriptor_size(const struct decoder *decoder, const char *pointer) {
  const struct gcc_maps *maps = &decoder->construct->maps;
  for (size_t index = decoder->descriptors_end; index-- > 0;)
    if (maps->addresses[index] == pointer && gcc_map_kind(maps, index) == GCC_MAP_DESCRIPTOR)
      return maps->sizes[index];
  return 0;
}

// A descriptor's bounds go to the device with its address.
static failure add_attachment(struct decoder *decoder, uint32_t modifiers, char *pointer,
                              size_t bias) {
  char *value;
  memcpy(&value, pointer, sizeof value);
  const struct variable *holder = gcc_variables_find(pointer);
  if (holder && holder->kind != VARIABLE_REFERENCE)
    return !value || !enters(decoder)
               ? NULL
               : fail("cannot attach a pointer in the declare target variable %s: on the host "
                      "device gcc's code shares that with the host",
                      holder->symbol);
  struct item *item = add(decoder, ITEM_ATTACH, modifiers | MAP_IF_UNCHANGED | MAP_FOLLOWS_HOST,
                          (char *)((uintptr_t)value + (value ? bias : 0)), 0);
  item->base = value;
  item->pointer = pointer;
  item->pointer_size = larger(descriptor_size(decoder, pointer), sizeof value);
  return NULL;
}

static void add_private(struct decoder *decoder, char *address, size_t size) {
  size_t alignment = gcc_map_alignment(&decoder->construct->maps, decoder->index);
  decoder->decoded->private_bytes += size + alignment;
  if (decoder->private_room) {
    address = memcpy((char *)round_up((uintptr_t)decoder->private_room, alignment), address, size);
    decoder->private_room = address + size;
  }
  add(decoder, ITEM_PRIVATE, MAP_TO, address, size);
}

static struct item *parameter_at(struct items *items, size_t index) {
  struct item *item = items->items;
  while (!(item->modifiers & MAP_PARAMETER) || index-- > 0)
    item++;
  return item;
}

// A firstprivate array with a descriptor. The task has its own copies of the descriptor and the
// data, and those are mapped and attached like any other storage.
static failure attach_private_data(struct decoder *decoder, size_t descriptor_index, size_t word) {
  struct item *descriptor = parameter_at(&decoder->decoded->items, descriptor_index);
  struct item *data = parameter_at(&decoder->decoded->items, decoder->index - 1);
  if (data->role != ITEM_PRIVATE || !data->size)
    return NULL;
  decoder->decoded->needs_private_room = true;
  descriptor->role = data->role = ITEM_STORAGE;
  char *pointer = descriptor->begin + word * sizeof(void *);
  if (decoder->private_room)
    memcpy(pointer, &data->begin, sizeof data->begin);
  return add_attachment(decoder, 0, pointer, 0);
}

// The stack grows down, so an address above this frame may be in a caller's.
static void note_temporary(struct decoder *decoder, const void *address) {
  decoder->decoded->may_read_temporaries |= address > __builtin_frame_address(0);
}

static failure add_with_directions(struct decoder *decoder, enum gcc_map_kind kind, char *address,
                                   size_t size) {
  uint32_t modifiers = (kind & GCC_MAP_TO ? MAP_TO : 0) | (kind & GCC_MAP_FROM ? MAP_FROM : 0);
  switch (kind & ~(GCC_MAP_TO | GCC_MAP_FROM)) {
  case GCC_MAP_PLAIN:
    break;
  case GCC_MAP_IMPLICIT:
    modifiers |= MAP_IMPLICIT;
    break;
  case GCC_MAP_ALWAYS:
    modifiers |= MAP_ALWAYS;
    break;
  case GCC_MAP_ALWAYS_PRESENT:
    modifiers |= MAP_ALWAYS | MAP_PRESENT;
    break;
  default:
    return fail("a map clause has the kind %#x, which no OpenMP construct of gcc 12 to 16 uses",
                kind);
  }
  add_storage(decoder, modifiers, address, address, size);
  return NULL;
}

// `address` is not NULL.
static failure add_map(struct decoder *decoder, enum gcc_map_kind kind, char *address,
                       size_t size) {
  switch (kind) {
  case GCC_MAP_POINTER:
  case GCC_MAP_POINTER_TO_EMPTY_SECTION:
    note_temporary(decoder, address);
    if (!descriptor_size(decoder, address))
      add_storage(decoder, 0, address, address, sizeof(void *));
    return add_attachment(decoder, 0, address, size);
  case GCC_MAP_ALWAYS_POINTER:
    return add_attachment(decoder, MAP_ALWAYS, address, size);
  case GCC_MAP_ATTACH:
  case GCC_MAP_ATTACH_EMPTY_SECTION:
  case GCC_MAP_DETACH:
  case GCC_MAP_FORCE_DETACH:
    return add_attachment(decoder, 0, address, size);
  case GCC_MAP_DESCRIPTOR:
    note_temporary(decoder, address);
    decoder->descriptors_end = decoder->index + 1;
    add_storage(decoder, enters(decoder) ? MAP_TO : 0, address, address, size);
    return NULL;
  case GCC_MAP_PRESENT: // gcc drops the direction, which on exit can only have been `from`
    add_storage(decoder, MAP_PRESENT | (decoder->construct->kind == GCC_EXIT_DATA ? MAP_FROM : 0),
                address, address, size);
    return NULL;
  case GCC_MAP_DELETE:
  case GCC_MAP_RELEASE:
    add_storage(decoder, kind == GCC_MAP_DELETE ? MAP_DELETE : 0, address, address, size);
    return NULL;
  case GCC_MAP_EMPTY_SECTION:
  case GCC_MAP_DELETE_EMPTY_SECTION:
    add(decoder, ITEM_POINTER, kind == GCC_MAP_EMPTY_SECTION ? 0 : MAP_DELETE, address, 0);
    return NULL;
  case GCC_MAP_STRUCT:
  case GCC_MAP_UNORDERED_STRUCT:
    add_struct(decoder, address, size);
    return NULL;
  case GCC_MAP_FIRSTPRIVATE:
    add_private(decoder, address, size);
    return NULL;
  case GCC_MAP_USE_DEVICE_POINTER:
  case GCC_MAP_USE_DEVICE_POINTER_IF_PRESENT:
    add(decoder, ITEM_LOOKUP, 0, address, 0)->result =
        &decoder->construct->maps.addresses[decoder->index];
    return NULL;
  default:
    return add_with_directions(decoder, kind, address, size);
  }
}

static failure add_iterations(struct decoder *decoder, enum gcc_map_kind kind,
                              const size_t *words) {
  for (const size_t *pair = words + 1; pair < words + 1 + 2 * words[0]; pair += 2)
    if (pair[0])
      TRY(add_map(decoder, kind, (char *)pair[0], pair[1]));
  return NULL;
}

static failure add_index(struct decoder *decoder) {
  const struct gcc_maps *maps = &decoder->construct->maps;
  size_t index = decoder->index;
  enum gcc_map_kind kind = gcc_map_kind(maps, index);
  void *address = maps->addresses[index];
  if (kind == GCC_MAP_VALUE || !address)
    return NULL;
  size_t descriptor = gcc_map_private_descriptor(maps, index);
  if (descriptor != index)
    return attach_private_data(decoder, descriptor, maps->sizes[index]);
  return maps->sizes[index] == ITERATED ? add_iterations(decoder, kind, address)
                                        : add_map(decoder, kind, address, maps->sizes[index]);
}

failure gcc_items_decode(struct gcc_items *decoded, const struct gcc_construct *construct,
                         char *private_room) {
  SMALL_LIST_INIT(&decoded->items);
  decoded->private_bytes = 0;
  decoded->needs_private_room = decoded->may_read_temporaries = false;
  struct decoder decoder = {decoded, construct, .private_room = private_room};
  for (; decoder.index < construct->maps.count; decoder.index++) {
    decoder.parameter = construct->kind == GCC_TARGET ? MAP_PARAMETER : 0;
    TRY(add_index(&decoder));
    // The kernel has a word for each index. Where nothing is mapped, that is the host's word.
    if (decoder.parameter)
      add(&decoder, ITEM_LITERAL, 0, construct->maps.addresses[decoder.index], 0);
  }
  return NULL;
}

// The list items of a construct's map, to and from clauses, as the compiler passes them.
#pragma once

#include "base/basics.h"
#include "base/failure.h"

#include <stdbool.h>

enum map_type {
  MAP_TO = 0x1,
  MAP_FROM = 0x2,
  MAP_ALWAYS = 0x4,
  MAP_DELETE = 0x8,
  MAP_POINTER_AND_OBJECT = 0x10, // `base` is the address of a pointer to attach
  MAP_PARAMETER = 0x20,          // the kernel takes it
  MAP_RETURN = 0x40,             // use_device_ptr and use_device_addr
  MAP_PRIVATE = 0x80,
  MAP_LITERAL = 0x100,
  MAP_IMPLICIT = 0x200,
  MAP_CLOSE = 0x400,
  MAP_PRESENT = 0x1000,
  MAP_HOLD = 0x2000,
  MAP_ATTACH = 0x4000, // only attaches: `base` is the pointer's address and `size` its size
};
#define MAP_STRIDED ((uint64_t)1 << 44)

struct map_arguments {
  uint32_t count;
  void **bases, **begins;
  const int64_t *sizes;
  const uint64_t *types;
  const char *const *names; // may be NULL
  void *const *mappers;     // may be NULL
};

// What an item asks for, which the compiler spreads over several bits.
enum item_role {
  ITEM_STORAGE, // bytes to map or update
  ITEM_POINTER, // no bytes: whatever is mapped at `begin`
  ITEM_LOOKUP,  // only a device address, of whatever overlaps it
  ITEM_ATTACH,
  ITEM_PRIVATE,
  ITEM_LITERAL,
};

struct item {
  char *base; // the address from which device code reaches `begin`
  char *begin;
  size_t size;
  uint32_t type; // enum map_type
  enum item_role role;
  const char *name;
  int32_t argument; // the compiler's index, or -1 for a part of one

  // A pointer, or a Fortran descriptor that starts with one, to be set to `base` on the device.
  char *pointer;
  size_t pointer_size;

  // Filled in by mapping.
  struct mapping *mapping, *pointer_mapping;
  struct block *private_block;
  char *device_base;
  bool copies, attaches, pinned;
  bool exposed; // a later kernel may use the host's bytes in place
};

// Most constructs have no more, and then allocate nothing for their items and claims.
enum { USUAL_ITEMS = 8 };

// Points into itself, so it must stay where it is.
struct items {
  struct item *items;
  size_t count, capacity;
  struct item usual[USUAL_ITEMS];
};

void items_init(struct items *items);
void items_release(struct items *items);
// A new, uninitialised last item.
struct item *items_append(struct items *items);

// Runs the mappers, which are program code and read host memory.
failure items_decode(struct items *items, const struct map_arguments *arguments);
bool items_have_mappers(const struct map_arguments *arguments);

// For mappers, whose `handle` is ours.
void items_add_component(void *handle, void *base, void *begin, size_t size, uint64_t type,
                         const char *name);
size_t items_count_components(void *handle);

// Such as "tofrom" or "firstprivate".
const char *item_clause(const struct item *item);

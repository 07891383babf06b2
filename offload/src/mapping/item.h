// The list items of a construct's clauses, as a front end has decoded them for any compiler.
#pragma once

#include "base/list.h"

#include <stdbool.h>

enum item_role {
  ITEM_STORAGE, // bytes to map or update
  ITEM_POINTER, // no bytes: whatever is mapped at `begin`
  ITEM_LOOKUP,  // only a device address, of whatever overlaps it
  ITEM_ATTACH,  // no bytes: attaches `pointer` to whatever is mapped at `begin`
  ITEM_PRIVATE, // bytes of which the kernel gets a copy of its own
  ITEM_LITERAL, // `base` is a value for the kernel
};

enum map_modifier {
  MAP_TO = 1 << 0,
  MAP_FROM = 1 << 1,
  MAP_ALWAYS = 1 << 2,
  MAP_DELETE = 1 << 3,
  MAP_PARAMETER = 1 << 4, // the kernel takes its device address
  MAP_IMPLICIT = 1 << 5,
  MAP_CLOSE = 1 << 6,
  MAP_PRESENT = 1 << 7,
  MAP_HOLD = 1 << 8, // ompx_hold
  // An ITEM_ATTACH takes its `base` from its pointer, which is read only if it is mapped. With
  // this, it does nothing unless the pointer holds the `base` that the front end gave.
  MAP_IF_UNCHANGED = 1 << 9,
  // libgomp's rules for an ITEM_ATTACH. Its pointer is attached whenever it leads somewhere else
  // than before, keeps the host's value if nothing is mapped there, and is detached as that leaves.
  MAP_FOLLOWS_HOST = 1 << 10,
  MAP_NULL_IF_ABSENT = 1 << 11, // its `result` is NULL if nothing is mapped there
  // An ITEM_LITERAL of several words, which stay at `begin` until the kernel has been launched.
  MAP_WORDS = 1 << 12,
};

struct item {
  char *base; // the address from which device code reaches `begin`
  char *begin;
  size_t size;
  enum item_role role;
  uint32_t modifiers; // enum map_modifier
  const char *name;   // in the form of tomte_link.h, or NULL

  // A pointer, or a Fortran descriptor that starts with one, to be set to `base` on the device.
  // An ITEM_PRIVATE with one is a copy of that descriptor, whose data is at `begin`.
  char *pointer;
  size_t pointer_size;
  // If only some of the bytes are meant, which. For an update alone; the item owns it.
  struct section *section;
  // If not 0, it stands for as many items of this size as fill it; see items_join.
  size_t element_size;
  // Where the program wants its device address, for use_device_ptr and use_device_addr; or NULL.
  void **result;

  // Filled in by the transaction.
  struct mapping *mapping, *pointer_mapping;
  // Filled in as its plan is issued.
  struct block *private_block;
  char *private_copy;
};

// Most constructs have no more, and then allocate nothing for their records.
enum { USUAL_ITEMS = 8 };

struct items {
  bool has_joined;
  SMALL_LIST(struct item, USUAL_ITEMS);
};

// The item is valid until the next is added.
static inline struct item *items_add(struct items *items, enum item_role role, uint32_t modifiers,
                                     void *base, void *begin, size_t size, const char *name) {
  struct item *item = SMALL_LIST_APPEND(items);
  *item = (struct item){base, begin, size, role, modifiers, .name = name};
  return item;
}

// A mapper gives an item for a whole array, and then some for each element. Those that repeat from
// one element to the next are joined into one item, which is far cheaper to map.
struct item_joiner {
  char *array_begin, *array_end;
  size_t recent[4]; // the indexes of items that may grow; 0 for none
  unsigned oldest;  // of those
};

static inline bool item_may_be_array(const struct item *item) {
  return item->role == ITEM_STORAGE && item->modifiers & MAP_IMPLICIT;
}
// For an ITEM_STORAGE with no pointer, in place of adding it. False if it cannot be joined, and
// must be added next.
bool items_join(struct items *items, struct item_joiner *joiner, uint32_t modifiers,
                const char *begin, size_t size, const char *name);
// Starts afresh if the item that a mapper has just added is an array.
static inline void items_note_added(const struct item *item, struct item_joiner *joiner) {
  if (item_may_be_array(item))
    *joiner = (struct item_joiner){item->begin, .array_end = item->begin + item->size};
}
// Undoes the joining of one item. Its later elements are added at the end.
void items_split(struct items *items, size_t index);

// The host's bytes of an ITEM_PRIVATE.
static inline char *item_original(const struct item *item) {
  return item->pointer ? item->pointer : item->begin;
}

// Such as "tofrom" or "firstprivate".
const char *item_clause(const struct item *item);

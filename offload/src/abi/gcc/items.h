// Turns the arrays of a construct from gcc into items.
//
// The arrays lie on the caller's stack, and say where a pointer is but not what it holds. So they
// are decoded when the construct is met, even if it is deferred.
#pragma once

#include "base/failure.h"
#include "mapping/item.h"
#include "tomte_link.h"

struct gcc_items {
  struct items items;
  // What a task needs to keep its own copies of the firstprivate items.
  size_t private_bytes;
  // A firstprivate descriptor must lead to the copy of its data. The items are right only if they
  // were decoded with `private_room`.
  bool needs_private_room;
  // The items may include temporaries in the caller's frame, such as gfortran makes for the address
  // and the strides of a dummy array.
  bool may_read_temporaries;
};

// `private_room` is NULL, or has the private_bytes of an earlier call. The caller releases
// `decoded->items`, even after a failure.
failure gcc_items_decode(struct gcc_items *decoded, const struct gcc_construct *construct,
                         char *private_room);

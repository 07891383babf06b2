// A construct as a front end has decoded it, for any compiler.
#pragma once

#include "construct/grid.h"
#include "mapping/item.h"

enum construct_kind {
  CONSTRUCT_TARGET,
  CONSTRUCT_ENTER,
  CONSTRUCT_EXIT,
  CONSTRUCT_UPDATE,
  CONSTRUCT_ROUTINE, // an asynchronous copy or fill, whose arguments are a struct routine_copy
};

// The items are decoded only when the construct gets to them, since that reads the host's pointers.
struct item_source {
  failure (*decode)(struct items *items, const void *arguments);
  bool runs_program_code; // mappers, which may read anything that a predecessor brings back
};

struct construct_request {
  enum construct_kind kind;
  bool nowait;
  const char *location;
  // A task whose body does nothing but this construct, and which may be held; or NULL.
  struct target_task *task;
  // Copied if they are needed after the call. What they point at lasts as long as `task`.
  const void *arguments;
  size_t arguments_size;
  struct item_source items;
  const struct region *region; // NULL if it is not registered
  struct grid_request grid;
};

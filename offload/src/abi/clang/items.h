// Decodes the parallel arrays in which clang passes a construct's list items.
#pragma once

#include "abi/clang/compiler.h"
#include "construct/request.h"

struct map_arguments {
  uint32_t count;
  bool is_nowait; // so the function that met the construct may have returned
  void **bases, **begins;
  const int64_t *sizes;
  const uint64_t *types;
  const char *const *names; // may be NULL
  void *const *mappers;     // may be NULL
};

struct item_source items_source(const struct map_arguments *arguments);

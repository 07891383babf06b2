// The items of depend clauses, as both ABIs decode them.
#pragma once

#include <stddef.h>

enum dependence_kind {
  DEPEND_IN = 1,
  DEPEND_OUT, // and inout
  DEPEND_INOUTSET,
  DEPEND_MUTEXINOUTSET,
  DEPEND_ALL_MEMORY,
};

struct dependence {
  const void *address;
  enum dependence_kind kind;
};

struct dependence_list {
  const struct dependence *items;
  size_t count;
};

// Room to translate a compiler's dependences into: on the stack, unless there are very many.
#pragma once

#include "base/heap.h"
#include "task/dependence_table.h"

#include <stdlib.h>

struct dependence_buffer {
  struct dependence *items;
  struct dependence few[16];
};

static inline struct dependence *dependence_buffer_open(struct dependence_buffer *buffer,
                                                        size_t count) {
  return buffer->items =
             count <= sizeof buffer->few / sizeof buffer->few[0]
                 ? buffer->few
                 : heap_allocate(count * sizeof(struct dependence), _Alignof(struct dependence));
}

static inline void dependence_buffer_close(struct dependence_buffer *buffer) {
  if (buffer->items != buffer->few)
    free(buffer->items);
}

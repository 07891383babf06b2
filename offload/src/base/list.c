#include "base/list.h"

#include <string.h>

void *small_list_grow(void *items, const void *usual, size_t *capacity, size_t size) {
  size_t bytes = *capacity * size;
  return items == usual ? memcpy(host_grow(NULL, capacity, size), usual, bytes)
                        : host_grow(items, capacity, size);
}

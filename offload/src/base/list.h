// More for the growing arrays of basics.h: loops over them, and a kind that starts in place.
#pragma once

#include "base/basics.h"

#include <stdlib.h>

// The list must not grow meanwhile.
#define FOR_EACH_FROM(element, list, first)                                                        \
  for (__typeof__(*(list)->items) *element = (list)->items + (first),                              \
                                  *element##_end = (list)->items + (list)->count;                  \
       element != element##_end; element++)
// This one also takes a list with no array yet.
#define FOR_EACH(element, list)                                                                    \
  for (__typeof__(*(list)->items) *element = (list)->items,                                        \
                                  *element##_end = (list)->count ? element + (list)->count         \
                                                                 : element;                        \
       element != element##_end; element++)

// One that allocates nothing until it has more than the usual count. It points into itself, so it
// must stay where it is.
#define SMALL_LIST(type, usual_count)                                                              \
  LIST_FIELDS(type);                                                                               \
  type usual[usual_count]

#define SMALL_LIST_INIT(list)                                                                      \
  ((list)->items = (list)->usual, (list)->count = 0,                                               \
   (list)->capacity = sizeof(list)->usual / sizeof *(list)->usual)

// A new, uninitialised last element.
#define SMALL_LIST_APPEND(list)                                                                    \
  (__builtin_expect((list)->count == (list)->capacity, 0)                                          \
       ? (list)->items = small_list_grow((list)->items, (list)->usual, &(list)->capacity,          \
                                         sizeof *(list)->items)                                    \
       : 0,                                                                                        \
   &(list)->items[(list)->count++])

#define SMALL_LIST_RELEASE(list)                                                                   \
  ((list)->items != (list)->usual                                                                  \
       ? scratch_give((list)->items, (list)->capacity * sizeof *(list)->items)                     \
       : (void)0)

// Memory for a short time. A few large arrays are kept for the next use, since the heap would give
// their pages back to the system, and faulting them in again takes longer than filling them.
// The size is rounded up to what the array has.
__attribute__((returns_nonnull)) void *scratch_take(size_t *size);
void scratch_give(void *array, size_t size);

__attribute__((returns_nonnull)) void *small_list_grow(void *items, const void *usual,
                                                       size_t *capacity, size_t size);

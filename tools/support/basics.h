// Memory, lists, the clock and messages, for the tomte command and its tools.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// The status of a command that failed before or after the program, as with env and timeout.
enum { EXIT_TOOL_FAILED = 125 };

PRINTF_LIKE(1) void say(const char *format, ...);
PRINTF_LIKE(1) _Noreturn void give_up(const char *format, ...);

// These give up when memory runs out. New memory is zero, except in `grow`.
__attribute__((returns_nonnull)) void *allocate(size_t size);
__attribute__((returns_nonnull)) void *grow(void *array, size_t *capacity, size_t item_size);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *new_text(const char *format, ...);
#define NEW(type) ((type *)allocate(sizeof(type)))

#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

// The address of a new, uninitialised last item.
#define APPEND(list)                                                                               \
  ((list)->count == (list)->capacity                                                               \
       ? (list)->items = grow((list)->items, &(list)->capacity, sizeof *(list)->items)             \
       : 0,                                                                                        \
   &(list)->items[(list)->count++])

#define FOR_EACH(item, list)                                                                       \
  for (__auto_type item = (list)->items; item && item < (list)->items + (list)->count; item++)

#define SORT(list, compare)                                                                        \
  ((list)->count ? qsort((list)->items, (list)->count, sizeof *(list)->items, compare) : (void)0)

static inline int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int compare_numbers(int64_t left, int64_t right) {
  return (left > right) - (left < right);
}

// The rest of the text, or NULL if it does not start with the prefix.
static inline const char *after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline bool has_suffix(const char *text, const char *suffix) {
  size_t length = strlen(text);
  return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

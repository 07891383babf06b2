// Memory for the records of one translation, which all go at once.
#pragma once

#include "base/basics.h"
#include "ptx/token.h"

#include <stdarg.h>
#include <stdio.h>

// It starts as zero.
struct arena {
  LIST(void *) blocks;
  // For arena_print.
  FILE *stream;
  char *text;
  size_t length;
};

void arena_free(struct arena *arena);
// The memory is zero.
__attribute__((returns_nonnull)) void *arena_allocate(struct arena *arena, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, sizeof(type)))
__attribute__((returns_nonnull)) char *arena_copy(struct arena *arena, struct ptx_token token);
__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_format(struct arena *arena,
                                                                          const char *format, ...);
__attribute__((returns_nonnull, format(printf, 2, 0))) char *
arena_format_list(struct arena *arena, const char *format, va_list arguments);

// Text that is printed piece by piece. An arena has one such at a time.
__attribute__((format(printf, 2, 3))) void arena_print(struct arena *arena, const char *format,
                                                       ...);
__attribute__((returns_nonnull)) char *arena_finish(struct arena *arena);

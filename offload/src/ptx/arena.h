// Memory for the records of one translation, which all go at once.
#pragma once

#include "base/basics.h"
#include "ptx/token.h"

#include <stdarg.h>
#include <stdio.h>

// An arena that is all zeros is empty and ready for use.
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

// Builds a string piece by piece, until arena_finish returns it. An arena builds one at a time.
__attribute__((format(printf, 2, 3))) void arena_print(struct arena *arena, const char *format,
                                                       ...);
__attribute__((returns_nonnull)) char *arena_finish(struct arena *arena);

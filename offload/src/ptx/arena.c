#include "ptx/arena.h"

#include "base/basics.h"

#include <stdlib.h>

#define obstack_chunk_alloc host_allocate
#define obstack_chunk_free free

void arena_init(struct arena *arena) { obstack_begin(&arena->stack, 64 * KIB); }

void arena_free(struct arena *arena) { obstack_free(&arena->stack, NULL); }

void *arena_allocate(struct arena *arena, size_t size) {
  return memset(obstack_alloc(&arena->stack, size), 0, size);
}

char *arena_copy(struct arena *arena, struct ptx_token token) {
  return obstack_copy0(&arena->stack, token.text, token.length);
}

char *arena_finish(struct arena *arena) {
  obstack_1grow(&arena->stack, '\0');
  return obstack_finish(&arena->stack);
}

char *arena_format_list(struct arena *arena, const char *format, va_list arguments) {
  obstack_vprintf(&arena->stack, format, arguments);
  return arena_finish(arena);
}

char *arena_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = arena_format_list(arena, format, arguments);
  va_end(arguments);
  return text;
}

void arena_print(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  obstack_vprintf(&arena->stack, format, arguments);
  va_end(arguments);
}

#include "ptx/arena.h"

#include "base/list.h"

static void *adopt(struct arena *arena, void *memory) {
  if (!memory)
    host_out_of_memory(BUFSIZ);
  return *APPEND(&arena->blocks) = memory;
}

void arena_free(struct arena *arena) {
  FOR_EACH(block, &arena->blocks) { free(*block); }
  free((void *)arena->blocks.items);
}

void *arena_allocate(struct arena *arena, size_t size) {
  return adopt(arena, host_allocate_zeroed(1, size));
}

char *arena_copy(struct arena *arena, struct ptx_token token) {
  return adopt(arena, strndup(token.text, token.length));
}

char *arena_format_list(struct arena *arena, const char *format, va_list arguments) {
  char *text;
  return adopt(arena, vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *arena_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = arena_format_list(arena, format, arguments);
  va_end(arguments);
  return text;
}

void arena_print(struct arena *arena, const char *format, ...) {
  if (!arena->stream && !(arena->stream = open_memstream(&arena->text, &arena->length)))
    host_out_of_memory(BUFSIZ);
  va_list arguments;
  va_start(arguments, format);
  if (vfprintf(arena->stream, format, arguments) < 0)
    host_out_of_memory(BUFSIZ);
  va_end(arguments);
}

char *arena_finish(struct arena *arena) {
  bool is_complete = fclose(arena->stream) == 0;
  arena->stream = NULL;
  return adopt(arena, is_complete ? arena->text : NULL);
}

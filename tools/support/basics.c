#include "support/basics.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// One write, so that the lines of several ranks do not mix.
static void print_message(const char *format, va_list arguments) {
  char text[4096];
  (void)vsnprintf(text, sizeof text, format, arguments);
  (void)dprintf(STDERR_FILENO, "tomte: %s\n", text);
}

void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
}

void give_up(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(format, arguments);
  va_end(arguments);
  _exit(EXIT_TOOL_FAILED);
}

static void *checked(void *memory) {
  if (!memory)
    give_up("out of memory");
  return memory;
}

void *allocate(size_t size) { return checked(calloc(1, size)); }

void *grow(void *array, size_t *capacity, size_t item_size) {
  *capacity = *capacity ? 2 * *capacity : 8;
  return checked(reallocarray(array, *capacity, item_size));
}

char *new_text(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text);
}

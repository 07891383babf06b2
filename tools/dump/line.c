#include "dump/line.h"

#include "support/source.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *output;

// Sharing the program's stdout keeps its own lines in order with the events.
void line_open_output(void) {
  const char *path = getenv("TOMTE_DUMP_FILE");
  output = path ? fopen(path, "ae") : stdout;
  if (!output)
    give_up("cannot write the dump to %s: %s", path, strerror(errno));
}

uint64_t line_thread_number(void) {
  static _Atomic uint64_t threads;
  static _Thread_local uint64_t number;
  if (!number)
    number = atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed) + 1;
  return number;
}

uint64_t line_new_number(enum numbered kind) {
  static _Atomic uint64_t counts[NUMBERED_OPERATION + 1];
  return atomic_fetch_add_explicit(&counts[kind], 1, memory_order_relaxed) + 1;
}

void line_print(const void *code, const char *format, ...) {
  int programs_errno = errno;
  const struct source *source = source_of_call(code);
  va_list arguments;
  va_start(arguments, format);
  flockfile(output);
  fprintf(output, "T%lu ", line_thread_number());
  vfprintf(output, format, arguments);
  if (source != &source_unknown)
    fprintf(output, " at %s", source->label);
  fputc('\n', output);
  fflush(output);
  funlockfile(output);
  va_end(arguments);
  errno = programs_errno;
}

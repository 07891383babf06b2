#include "check/finding.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_LINE = 1024 };

static void print(const char *before, const char *format, va_list arguments, const char *after,
                  const char *last) {
  char text[LONGEST_LINE];
  (void)vsnprintf(text, sizeof text, format, arguments);
  (void)dprintf(STDERR_FILENO, "%s%s%s%s\n", before, text, after, last);
}

#define PRINT(before, after, last)                                                                 \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  print(before, format, arguments, after, last);                                                   \
  va_end(arguments)

const char *finding_phrase(const char *format, ...) {
  static struct phrase {
    struct phrase *earlier;
    char text[LONGEST_LINE];
  } *_Atomic latest;
  struct phrase *phrase = allocate(sizeof *phrase);
  phrase->earlier = atomic_exchange(&latest, phrase);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(phrase->text, sizeof phrase->text, format, arguments);
  va_end(arguments);
  return phrase->text;
}

void finding_begin(const char *format, ...) {
  static atomic_flag begun = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&begun))
    pause();
  if (ftrylockfile(stdout) == 0)
    (void)fflush(stdout);
  PRINT("tomte: check: error: ", "", "");
}

void finding_add(const char *format, ...) { PRINT("  ", "", ""); }

void finding_add_at(const struct source *source, const char *format, ...) {
  enum { LONGEST_QUOTE = 100 };
  PRINT("  ", " at ", source->label);
  char *line = source_read_line(source);
  if (line)
    (void)dprintf(STDERR_FILENO, "    %5d | %.*s\n", source->line, LONGEST_QUOTE, line);
  free(line);
}

// Exit handlers do not run: other threads are still using what they would destroy.
void finding_end(void) { _exit(EXIT_FAULT_FOUND); }

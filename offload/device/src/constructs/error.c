// The error directive, at execution time.
#include "base/fault.h"
#include "libc/print.h"
#include "team/team.h"

enum { SEVERITY_WARNING = 1, PLACE_SIZE = 256 };

// Copies the field that starts at `field`, and returns where the next one starts.
INLINE const char *copy_field(const char *field, char **to, const char *end) {
  for (; *field && *field != ';'; field++)
    if (*to < end)
      *(*to)++ = *field;
  return *field ? field + 1 : field;
}

// Writes "file:line".
INLINE void describe_place(const struct ident *place, char text[PLACE_SIZE]) {
  char *at = text;
  const char *function = copy_field(place->source + 1, &at, text + PLACE_SIZE - 16);
  const char *line = copy_field(function, &at, at);
  *at++ = ':';
  copy_field(line, &at, text + PLACE_SIZE - 1);
  *at = '\0';
}

static NOINLINE void report_error(const struct ident *place, bool is_fatal, const char *message) {
  char where[PLACE_SIZE];
  describe_place(place, where);
  const char *texts[] = {where, message ? message : "no message"};
  if (is_fatal)
    tomte_write_fault("%s: error directive: %s", 0, texts[0], texts[1], "");
  else
    tomte_print("tomte: warning: %s: error directive: %s\n", (const void *)texts);
}

ALWAYS_INLINE void __kmpc_error(const struct ident *place, int32_t severity, const char *message) {
  // In a kernel turned SPMD every thread runs the team's code.
  if (thread_level() == LEVEL_TEAM && !thread_is_main())
    return;
  report_error(place, severity != SEVERITY_WARNING, message);
  if (severity != SEVERITY_WARNING)
    __builtin_trap();
}

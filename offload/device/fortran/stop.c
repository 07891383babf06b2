// STOP, ERROR STOP and run-time errors, with the messages of flang's library.
#include "fortran/platform.h"

struct message {
  int length;
  char text[200];
};

static void append(struct message *message, const char *text, size_t limit) {
  for (size_t index = 0; index < limit && text[index]; index++)
    if (message->length < (int)sizeof message->text - 1)
      message->text[message->length++] = text[index];
  message->text[message->length] = '\0';
}

static void append_integer(struct message *message, int64_t number) {
  append(message, "-", number < 0);
  number = number < 0 ? -number : number;
  int64_t unit = 1;
  while (number / unit >= 10)
    unit *= 10;
  for (; unit; unit /= 10)
    append(message, &"0123456789"[number / unit % 10], 1);
}

// It returns, since a GPU's trap belongs to the caller: see base/fault.h.
static NOINLINE const char *describe(struct message *message, bool is_error, int code,
                                     const char *text, size_t length) {
  message->length = 0;
  append(message, is_error ? "Fortran ERROR STOP" : "Fortran STOP", SIZE_MAX);
  append(message, text ? ": " : ": code ", text || code ? SIZE_MAX : 0);
  if (text)
    append(message, text, length);
  else if (code)
    append_integer(message, code);
  return message->text;
}

// A plain STOP says nothing.
ALWAYS_INLINE void _FortranAStopStatement(int code, bool is_error, bool is_quiet) {
  struct message message;
  stop_with_status(
      code, is_quiet || (!code && !is_error) ? "" : describe(&message, is_error, code, NULL, 0));
}

ALWAYS_INLINE void _FortranAStopStatementText(const char *text, size_t length, bool is_error,
                                              bool is_quiet) {
  struct message message;
  stop_with_status(is_error, is_quiet ? "" : describe(&message, is_error, 0, text, length));
}

ALWAYS_INLINE void _FortranAReportFatalUserError(const char *text, const char *file, int line) {
  fail_with_text(text);
}

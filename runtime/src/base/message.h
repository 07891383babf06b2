// The one way to report. `location` is the compiler's ";file;function;line;column;;" string, or
// NULL. A message names the construct, the value and the limit, and has no final full stop.
//
// Describe an errno value with strerrordesc_np. strerror looks for a translation, and may take the
// loader's lock to convert it.
#pragma once

#include "base/compiler.h"

#include <stdarg.h>
#include <stdbool.h>

#define MESSAGE_FORMAT __attribute__((cold, format(printf, 2, 3)))

// Printed once for each pair of location and format.
MESSAGE_FORMAT void message_warn(const char *location, const char *format, ...);
// Printed every time: for callers that report each cause once by themselves.
MESSAGE_FORMAT void message_warn_always(const char *location, const char *format, ...);
// For a construct that can be abandoned. Returns only if the program has an error handler.
MESSAGE_FORMAT void message_error(const char *location, const char *format, ...);
MESSAGE_FORMAT _Noreturn void message_fatal(const char *location, const char *format, ...);

void message_warn_list(const char *location, const char *format, va_list arguments);
void message_error_list(const char *location, const char *format, va_list arguments);
_Noreturn void message_fatal_list(const char *location, const char *format, va_list arguments);

// The body of a variadic function that hands its arguments to one of the three above.
#define MESSAGE_FORWARD(function, location, format)                                                \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  function(location, format, arguments);                                                           \
  va_end(arguments)

typedef void message_handler(const char *text, void *argument);
void message_set_handler(message_handler *handler, void *argument);
bool message_has_handler(void);
// The calling thread's latest error, or NULL.
const char *message_last_error(void);
void message_forget_last_error(void);
// For KMP_WARNINGS.
void message_enable_warnings(bool enabled);

#include "plugin.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

plugin_error plugin_fail(const char *format, ...) {
  static _Thread_local char message[2048];
  // An argument may be the previous message.
  char text[sizeof message];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return strcpy(message, text);
}

#include "base/info.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

_Atomic uint32_t info_mask;

void info_print(int device, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  (void)fprintf(stderr, "tomte: device %d: %s\n", device, text);
}

struct label label_variable(const char *name) {
  struct label label;
  if (!name || sscanf(name, ";%199[^;]", label.text) != 1 || strcmp(label.text, "unknown") == 0)
    return (struct label){"an unnamed item"};
  return label;
}

struct label label_location(const char *location) {
  char file[180];
  char line[12];
  if (!location || sscanf(location, ";%179[^;];%*[^;];%11[0-9]", file, line) != 2 ||
      strcmp(line, "0") == 0)
    return (struct label){"an unknown line"};
  struct label label;
  (void)snprintf(label.text, sizeof label.text, "%s:%s", file, line);
  return label;
}

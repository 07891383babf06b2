// Builds a pretend /proc or /sys under the test's folder.
#pragma once

#include "check.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

__attribute__((format(printf, 2, 3))) static void put_file(const char *text,
                                                           const char *path_format, ...) {
  char path[PATH_MAX];
  va_list arguments;
  va_start(arguments, path_format);
  vsnprintf(path, sizeof path, path_format, arguments);
  va_end(arguments);
  for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  FILE *file = fopen(path, "w");
  CHECK(file);
  fprintf(file, "%s\n", text);
  fclose(file);
}

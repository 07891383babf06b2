#include "os/kernel_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool kernel_file_read_path(char *text, size_t size, const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  ssize_t length = read(file, text, size - 1);
  close(file);
  if (length <= 0)
    return false;
  text[length] = '\0';
  return true;
}

bool kernel_file_read(char *text, size_t size, const char *path_format, ...) {
  char path[PATH_MAX];
  va_list arguments;
  va_start(arguments, path_format);
  vsnprintf(path, sizeof path, path_format, arguments);
  va_end(arguments);
  return kernel_file_read_path(text, size, path);
}

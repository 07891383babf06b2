#include "os/kernel_file.h"

#include "os/keep_errno.h"
#include "os/keep_running.h"

#include <assert.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static int open_path(const char *path) { return open(path, O_RDONLY | O_CLOEXEC); }

static int open_formatted(const char *path_format, va_list arguments) {
  char path[256];
  int length = vsnprintf(path, sizeof path, path_format, arguments);
  return length < (int)sizeof path ? open_path(path) : -1;
}

static bool read_and_close(int file, char *text, size_t size) {
  assert(size > 1);
  if (file < 0)
    return false;
  ssize_t length = read(file, text, size - 1);
  close(file);
  if (length <= 0)
    return false;
  text[length] = '\0';
  return true;
}

bool kernel_file_read_path(char *text, size_t size, const char *path) {
  KEEP_ERRNO;
  KEEP_RUNNING;
  return read_and_close(open_path(path), text, size);
}

bool kernel_file_read(char *text, size_t size, const char *path_format, ...) {
  KEEP_ERRNO;
  KEEP_RUNNING;
  va_list arguments;
  va_start(arguments, path_format);
  int file = open_formatted(path_format, arguments);
  va_end(arguments);
  return read_and_close(file, text, size);
}

bool kernel_file_scan(character_taker *take, void *state, const char *path_format, ...) {
  KEEP_ERRNO;
  KEEP_RUNNING;
  va_list arguments;
  va_start(arguments, path_format);
  int file = open_formatted(path_format, arguments);
  va_end(arguments);
  if (file < 0)
    return false;
  char piece[256];
  bool has_text = false;
  for (ssize_t length; (length = read(file, piece, sizeof piece)) > 0; has_text = true)
    for (ssize_t at = 0; at < length; at++)
      take(piece[at], state);
  close(file);
  return has_text;
}

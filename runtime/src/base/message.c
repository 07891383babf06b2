#include "base/message.h"

#include "os/keep_errno.h"
#include "os/keep_running.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { TEXT_BYTES = 4096, REMEMBERED_WARNINGS = 1024 };

static message_handler *_Atomic error_handler;
static void *_Atomic error_handler_argument;
static atomic_bool silenced;
// On the heap: the whole library's thread-local data has to fit glibc's small static reserve.
static FAST_THREAD_LOCAL char *last_error;

// Writes "file:line:column: " if the program was compiled with line tables.
static int format_location(char *text, const char *location) {
  if (!location || location[0] != ';')
    return 0;
  const char *file = location + 1;
  const char *function = strchr(file, ';');
  const char *numbers = function ? strchr(function + 1, ';') : NULL;
  if (!numbers)
    return 0;
  char *end = NULL;
  long line = strtol(numbers + 1, &end, 10);
  if (line <= 0 || *end != ';' || function - file > TEXT_BYTES / 2)
    return 0;
  return snprintf(text, TEXT_BYTES, "%.*s:%ld:%ld: ", (int)(function - file), file, line,
                  strtol(end + 1, NULL, 10));
}

static void format_text(char *text, const char *location, const char *format, va_list arguments) {
  int length = format_location(text, location);
  (void)vsnprintf(text + length, TEXT_BYTES - length, format, arguments);
}

// Straight to the descriptor: nothing waits in a buffer when the process ends. Unlike dprintf, this
// needs no malloc and little stack.
static void print(const char *heading, const char *text) {
  struct iovec parts[] = {
      {(void *)heading, strlen(heading)}, {(void *)text, strlen(text)}, {"\n", 1}};
  while (writev(STDERR_FILENO, parts, 3) < 0 && errno == EINTR) {
  }
}

static bool is_first_time(const char *location, const char *format) {
  SELDOM_USED static _Atomic uint64_t seen[REMEMBERED_WARNINGS];
  uint64_t key = ((uintptr_t)location * 0x9e3779b97f4a7c15U ^ (uintptr_t)format) << 1 | 1;
  for (size_t probe = 0; probe < REMEMBERED_WARNINGS; probe++) {
    uint64_t found = 0;
    if (atomic_compare_exchange_strong_explicit(&seen[(key / 2 + probe) % REMEMBERED_WARNINGS],
                                                &found, key, memory_order_relaxed,
                                                memory_order_relaxed))
      return true;
    if (found == key)
      return false;
  }
  return false;
}

static void warn(const char *location, const char *format, va_list arguments) {
  if (atomic_load_explicit(&silenced, memory_order_relaxed))
    return;
  KEEP_ERRNO;
  KEEP_RUNNING;
  char text[TEXT_BYTES];
  format_text(text, location, format, arguments);
  print("tomte: warning: ", text);
}

static bool offer_to_handler(const char *text) {
  message_handler *handler = atomic_load_explicit(&error_handler, memory_order_acquire);
  if (!handler)
    return false;
  free(last_error);
  // Not strdup: under RTLD_DEEPBIND, libc's calls of malloc may go to another allocator than ours.
  last_error = malloc(strlen(text) + 1);
  if (last_error)
    strcpy(last_error, text);
  handler(text, atomic_load_explicit(&error_handler_argument, memory_order_relaxed));
  return true;
}

// Exit handlers do not run: other threads may still be using what they would destroy.
static _Noreturn void end_process(const char *text) {
  static atomic_flag ending = ATOMIC_FLAG_INIT;
  thread_cancellation_disable();
  while (atomic_flag_test_and_set_explicit(&ending, memory_order_relaxed))
    pause();
  print("tomte: error: ", text);
  if (ftrylockfile(stdout) == 0)
    (void)fflush(stdout);
  _exit(EXIT_FAILURE);
}

void message_warn_list(const char *location, const char *format, va_list arguments) {
  if (is_first_time(location, format))
    warn(location, format, arguments);
}

void message_error_list(const char *location, const char *format, va_list arguments) {
  KEEP_ERRNO;
  char text[TEXT_BYTES];
  format_text(text, location, format, arguments);
  if (!offer_to_handler(text))
    end_process(text);
}

void message_fatal_list(const char *location, const char *format, va_list arguments) {
  char text[TEXT_BYTES];
  format_text(text, location, format, arguments);
  offer_to_handler(text);
  end_process(text);
}

void message_warn(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(message_warn_list, location, format);
}

void message_warn_always(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(warn, location, format);
}

void message_error(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(message_error_list, location, format);
}

void message_fatal(const char *location, const char *format, ...) {
  MESSAGE_FORWARD(message_fatal_list, location, format);
}

bool message_has_handler(void) {
  return atomic_load_explicit(&error_handler, memory_order_relaxed) != NULL;
}

void message_set_handler(message_handler *handler, void *argument) {
  atomic_store_explicit(&error_handler_argument, argument, memory_order_relaxed);
  // Pairs with the load in offer_to_handler.
  atomic_store_explicit(&error_handler, handler, memory_order_release);
}

const char *message_last_error(void) { return last_error; }

void message_forget_last_error(void) {
  free(last_error);
  last_error = NULL;
}

void message_enable_warnings(bool enabled) {
  atomic_store_explicit(&silenced, !enabled, memory_order_relaxed);
}

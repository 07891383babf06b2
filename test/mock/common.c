#include "common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pthread_mutex_t mock_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
int mock_failures;

void breach(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s mock: ", mock_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

const char *mock_setting(const char *name) {
  char variable[64];
  snprintf(variable, sizeof variable, "%s_MOCK_%s", mock_name, name);
  return getenv(variable);
}

void mock_unlock(const int *unused) {
  (void)unused;
  pthread_mutex_unlock(&mock_lock);
}

bool call_is_to_fail(const char *function) {
  static long calls;
  const char *setting = mock_setting("FAIL");
  if (!setting || ++calls != atol(setting))
    return false;
  fprintf(stderr, "%s mock fails %s\n", mock_name, function);
  mock_failures++;
  return true;
}

bool fault_is_due(const char *kind) {
  static long occasions;
  const char *setting = mock_setting("FAULT");
  size_t length = strlen(kind);
  return setting && strncmp(setting, kind, length) == 0 && setting[length] == ':' &&
         ++occasions == atol(setting + length + 1);
}

void *new_record(size_t size) {
  // The chain keeps records reachable, for leak checkers.
  struct link {
    struct link *next;
    _Alignas(64) char record[];
  };
  static struct link *records;
  size_t whole = sizeof *records + (size + 63) / 64 * 64;
  struct link *link = aligned_alloc(_Alignof(struct link), whole);
  REQUIRE(link, "out of memory");
  memset(link, 0, whole);
  link->next = records;
  records = link;
  return link->record;
}

#include "state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mock_state mock = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

void breach(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("HSA mock: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

static bool is_destroyed;

static void destroy(void) {
  pthread_mutex_lock(&mock.lock);
  is_destroyed = true;
  pthread_mutex_unlock(&mock.lock);
}

// ROCm's library has static C++ objects, whose destructors are registered as it is loaded.
__attribute__((constructor)) static void construct(void) { atexit(destroy); }

int enter_call(const char *function) {
  pthread_mutex_lock(&mock.lock);
  REQUIRE(!is_destroyed, "%s is called after the library's static destructors", function);
  REQUIRE(mock.references > 0 || strcmp(function, "hsa_init") == 0 ||
              strncmp(function, "hsa_mock_", strlen("hsa_mock_")) == 0,
          "%s is called before hsa_init or after the last hsa_shut_down", function);
  return 0;
}

void leave_call(const int *unused) {
  (void)unused;
  pthread_mutex_unlock(&mock.lock);
}

bool call_is_to_fail(const char *function) {
  static long calls;
  const char *setting = getenv("HSA_MOCK_FAIL");
  if (!setting || ++calls != atol(setting))
    return false;
  fprintf(stderr, "HSA mock fails %s\n", function);
  mock.counts.failures++;
  return true;
}

bool fault_is_due(const char *kind) {
  static long occasions;
  const char *setting = getenv("HSA_MOCK_FAULT");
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

struct hsa_mock_counts hsa_mock_counts(void) {
  ENTER();
  return mock.counts;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string) {
  ENTER();
  switch ((int)status) {
#define NAME(name)                                                                                 \
  case name:                                                                                       \
    *status_string = #name;                                                                        \
    return HSA_STATUS_SUCCESS
    NAME(HSA_STATUS_ERROR);
    NAME(HSA_STATUS_ERROR_EXCEPTION);
    NAME(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
    NAME(HSA_STATUS_ERROR_INVALID_ARGUMENT);
    NAME(HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
    NAME(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
    NAME(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
#undef NAME
  }
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

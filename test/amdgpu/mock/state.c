#include "state.h"

#include "worker.h"

#include <stdlib.h>
#include <string.h>

const char mock_name[] = "HSA";
struct mock_state mock;

static bool is_destroyed;

static void destroy(void) {
  pthread_mutex_lock(&mock_lock);
  is_destroyed = true;
  pthread_mutex_unlock(&mock_lock);
}

// ROCm's library has static C++ objects, whose destructors are registered as it is loaded.
__attribute__((constructor)) static void construct(void) { atexit(destroy); }

void check_call(const char *function) {
  REQUIRE(!is_destroyed, "%s is called after the library's static destructors", function);
  REQUIRE(mock.references > 0 || strcmp(function, "hsa_init") == 0 ||
              strncmp(function, "hsa_mock_", strlen("hsa_mock_")) == 0,
          "%s is called before hsa_init or after the last hsa_shut_down", function);
}

struct hsa_mock_counts hsa_mock_counts(void) {
  ENTER();
  mock.counts.failures = mock_failures;
  mock.counts.overtakings = worker_overtakings();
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

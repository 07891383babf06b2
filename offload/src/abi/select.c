#include "abi/select.h"

#include "program/discovery.h"

#include <omp.h>

// omp_invalid_device in clang's headers and in gcc's.
static bool is_invalid_constant(int64_t number) { return number == -2 || number == -4; }

enum { GCC_DEFAULT_DEVICE = -5 };

int select_resolve_default(int number) {
  return number == GCC_DEFAULT_DEVICE ? omp_get_default_device() : number;
}

static bool is_mandatory(void) { return tomte_link_settings()->policy == OFFLOAD_MANDATORY; }

static failure no_such_device(int64_t number, int count) {
  if (is_invalid_constant(number))
    return "the device number is omp_invalid_device";
  return fail("there is no device %ld: the program has %d, and the host is number %d", number,
              count, count);
}

static bool fall_back_to_host(const char *location) {
  static atomic_bool has_fallen_back;
  if (!is_mandatory() && atomic_load_explicit(&has_fallen_back, memory_order_relaxed))
    return true;
  bool mismatch;
  failure reason = discovery_explain(&mismatch);
  if (is_mandatory()) {
    tomte_link_error(location, "OMP_TARGET_OFFLOAD is mandatory, but %s",
                     reason ? reason : "the program has no image for a known kind of device");
    return false;
  }
  // One message says it all, however many constructs the program has.
  if (!atomic_exchange_explicit(&has_fallen_back, true, memory_order_relaxed) && mismatch)
    tomte_link_warn(location, "running on the host, since %s", reason);
  return true;
}

bool select_for_construct(const char *location, int64_t number, struct device **device) {
  int count = discovery_count_devices();
  bool by_default = number == -1 || number == GCC_DEFAULT_DEVICE;
  if (by_default)
    number = omp_get_default_device();
  *device = number >= 0 && number < count ? device_at((int)number) : NULL;
  if (*device || number == omp_initial_device || (number == count && (count || !by_default)))
    return true;
  if (!count && (by_default || !is_invalid_constant(number)))
    return fall_back_to_host(location);
  tomte_link_error(location, "%s", no_such_device(number, count));
  return false;
}

bool routine_succeeded(const char *routine, failure failed) {
  if (failed)
    tomte_link_warn(NULL, "%s: %s", routine, failed);
  return !failed;
}

bool select_for_routine(const char *routine, int number, struct device **device) {
  int count = discovery_count_devices();
  number = select_resolve_default(number);
  *device = number >= 0 && number < count ? device_at(number) : NULL;
  if (*device)
    return routine_succeeded(routine, discovery_open(*device));
  if (number == count || number == omp_initial_device)
    return true;
  if (is_invalid_constant(number) || is_mandatory())
    tomte_link_error(NULL, "%s: %s", routine, no_such_device(number, count));
  return false;
}

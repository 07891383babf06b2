// Routines that describe devices and pause them.
#include "abi/api/devices.h"

#include "base/message.h"
#include "os/offload_library.h"

#include <string.h>

bool device_check(int device, const char *routine) {
  if (device_exists(device))
    return true;
  if (device_is_invalid_constant(device))
    message_error(NULL, "%s: the device number is omp_invalid_device", routine);
  else if (loaded_settings()->offload.policy == OFFLOAD_MANDATORY)
    message_error(NULL, "%s: there is no device %d, and OMP_TARGET_OFFLOAD is mandatory", routine,
                  device);
  return false;
}

static atomic_bool default_was_set;

bool device_default_was_chosen(void) {
  return atomic_load_explicit(&default_was_set, memory_order_relaxed) ||
         getenv("OMP_DEFAULT_DEVICE");
}

EXPORT void omp_set_default_device(int device_num) {
  if (device_num == DEFAULT_DEVICE_OF_GCC)
    return;
  current_icvs()->default_device = device_num;
  if (!atomic_load_explicit(&default_was_set, memory_order_relaxed))
    atomic_store_explicit(&default_was_set, true, memory_order_relaxed);
}

EXPORT int omp_get_default_device(void) { return current_icvs()->default_device; }
EXPORT int omp_get_num_devices(void) { return devices_count(); }
EXPORT int omp_get_initial_device(void) { return devices_count(); }
EXPORT int omp_get_device_num(void) { return devices_current(thread_current()); }
EXPORT int omp_is_initial_device(void) { return current_team()->contention_group->device < 0; }

EXPORT int omp_get_max_progress_width(int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_get_max_progress_width, device_num);
  if (!device_is_host(device_num))
    message_error(NULL, "omp_get_max_progress_width: not known for device %d", device_num);
  return 1;
}

EXPORT const char *omp_get_uid_from_device(int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_get_uid_from_device, device_num);
  return device_is_host(device_num) ? HOST_UID : NULL;
}

// An unknown identifier gives omp_invalid_device, for which each compiler has its own value.
EXPORT int omp_get_device_from_uid(const char *uid) {
  DEFER_TO_OFFLOAD(omp_get_device_from_uid, uid);
  return uid && strcmp(uid, HOST_UID) == 0 ? devices_count() : INVALID_DEVICE_OF_LLVM;
}

static const char host_uid_of_gcc[] = "OMP_INITIAL_DEVICE";

const char *gomp_get_uid_from_device(int device_num) {
  const char *uid = omp_get_uid_from_device(device_num);
  return uid && strcmp(uid, HOST_UID) == 0 ? host_uid_of_gcc : uid;
}

int gomp_get_device_from_uid(const char *uid) {
  int device = omp_get_device_from_uid(uid && strcmp(uid, host_uid_of_gcc) == 0 ? HOST_UID : uid);
  return device == INVALID_DEVICE_OF_LLVM ? INVALID_DEVICE_OF_GCC : device;
}

enum { PAUSE_FAILED = 1 };

EXPORT int omp_pause_resource(omp_pause_resource_t kind, int device_num) {
  device_num = device_resolve(device_num);
  if (kind < omp_pause_soft || kind > omp_pause_hard || !device_exists(device_num))
    return PAUSE_FAILED;
  bool hard = kind == omp_pause_hard;
  if (device_is_host(device_num))
    return lifecycle_pause(thread_current(), hard) ? 0 : PAUSE_FAILED;
  const struct offload_hooks *hooks = devices_hooks();
  return hooks ? hooks->pause(device_num, hard) : PAUSE_FAILED;
}

EXPORT int omp_pause_resource_all(omp_pause_resource_t kind) {
  if (omp_get_level() > 0)
    return PAUSE_FAILED;
  // LLVM's libomptarget has no way to pause a device, and that must not fail the host's pause.
  int device_count = devices_hooks() ? devices_count() : 0;
  omp_pause_resource_t each = kind == omp_pause_stop_tool ? omp_pause_hard : kind;
  bool failed = false;
  for (int device = 0; device < device_count; device++)
    failed |= omp_pause_resource(each, device) != 0;
  failed |= omp_pause_resource(each, omp_initial_device) != 0;
  if (kind == omp_pause_stop_tool && !failed)
    lifecycle_stop_tool();
  return failed ? PAUSE_FAILED : 0;
}

// Routines that identify and describe devices, and LLVM's switches for information.
#include "abi/export.h"
#include "abi/select.h"
#include "base/info.h"
#include "mapping/query.h"
#include "program/discovery.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

EXPORT const char *omp_get_uid_from_device(int device_num) {
  int count = discovery_count_devices();
  device_num = select_resolve_default(device_num);
  if (device_num == count || device_num == omp_initial_device)
    return HOST_UID;
  return device_num >= 0 && device_num < count ? device_at(device_num)->properties.uid : NULL;
}

EXPORT int omp_get_device_from_uid(const char *uid) {
  int count = discovery_count_devices();
  for (int number = 0; uid && number <= count; number++)
    if (strcmp(uid, omp_get_uid_from_device(number)) == 0)
      return number;
  return -2; // omp_invalid_device, for the programs that link to this library
}

EXPORT void __tgt_set_info_flag(uint32_t mask) {
  atomic_store_explicit(&info_mask, mask, memory_order_relaxed);
}

// True if it has printed.
EXPORT int __tgt_print_device_info(int64_t number) {
  if (number < 0 || number >= discovery_count_devices())
    return false;
  const struct device *device = device_at((int)number);
  const struct device_properties *properties = &device->properties;
  return printf("device %d: %s (%s), %u processors, %zu MiB\n", device->number, properties->name,
                properties->architecture, properties->multiprocessors,
                properties->memory_bytes / MIB) > 0;
}

EXPORT void ompx_dump_mapping_tables(void) {
  for (int number = 0; number < discovery_count_devices(); number++)
    query_print_table(device_at(number));
}

// The threads of a warp move together.
EXPORT int omp_get_max_progress_width(int device_num) {
  device_num = select_resolve_default(device_num);
  bool is_device = device_num >= 0 && device_num < discovery_count_devices();
  return is_device ? (int)device_at(device_num)->properties.warp_size : 1;
}

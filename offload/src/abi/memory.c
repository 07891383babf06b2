// The routines that allocate device memory and ask about it.
#include "device/memory.h"
#include "abi/export.h"
#include "abi/select.h"
#include "device/privacy.h"
#include "mapping/query.h"
#include "program/loader.h"
#include "tomte_checker.h"
#include "tool/targets.h"

#include <omp.h>
#include <stdlib.h>

static HOOK void report(ompt_target_data_op_t type, struct device *device, const void *host,
                        const void *address, size_t size) {
  int number = device ? device->number : device_count();
  tool_routine_instant(
      device,
      type == ompt_target_data_delete
          ? (struct tool_operation){type, address, number, host, device_count(), .bytes = size}
          : (struct tool_operation){type, host, device_count(), address, number, .bytes = size});
}

static void *allocate(const char *routine, enum memory_kind kind, size_t size, int number) {
  struct device *device;
  void *address = NULL;
  if (!select_for_routine(routine, number, &device) || size == 0 || size > PTRDIFF_MAX)
    return NULL;
  if (device)
    privacy_end();
  if (!device)
    address = malloc(size);
  else
    routine_succeeded(routine, memory_allocate_for_program(device, kind, size, &address));
  if (address)
    OBSERVE(report(ompt_target_data_alloc, device, NULL, address, size));
  TELL_CHECKER(target_allocated, routine, address, size, device ? device->number : -1);
  return address;
}

// Under unified_shared_memory programs use omp_target_alloc's memory on the host too, so it is
// managed memory. On a GPU that can reach all host memory it stays device memory, since the routine
// is then the program's only way to place data on the GPU.
static enum memory_kind usual_kind(int number) {
  number = select_resolve_default(number);
  bool is_managed = registry_requires(REQUIRES_SHARED_MEMORY) && number >= 0 &&
                    number < discovery_count_devices() &&
                    !device_at(number)->properties.reads_host_memory;
  return is_managed ? MEMORY_SHARED : MEMORY_DEVICE;
}

static void release(const char *routine, void *address, int number) {
  struct device *device;
  if (!address || !select_for_routine(routine, number, &device))
    return;
  TELL_CHECKER(target_freeing, routine, address, device ? device->number : -1);
  OBSERVE(report(ompt_target_data_delete, device, NULL, address, 0));
  if (!device)
    free(address);
  else if (!memory_free_for_program(device, address))
    tomte_link_error(NULL, "%s: %p was not allocated on device %d, or has already been freed",
                     routine, address, device->number);
}

#define ALLOCATOR(allocate_name, free_name, kind)                                                  \
  EXPORT void *allocate_name(size_t size, int device_num) {                                        \
    ENTRY_SCOPE();                                                                                 \
    return allocate(__func__, kind, size, device_num);                                             \
  }                                                                                                \
  EXPORT void free_name(void *ptr, int device_num) {                                               \
    ENTRY_SCOPE();                                                                                 \
    release(__func__, ptr, device_num);                                                            \
  }

ALLOCATOR(omp_target_alloc, omp_target_free, usual_kind(device_num))
ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, MEMORY_DEVICE)
ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, MEMORY_PINNED)
ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, MEMORY_SHARED)

EXPORT void *llvm_omp_target_lock_mem(void *ptr, size_t size, int device_num) {
  struct device *device;
  if (!ptr || !size || !select_for_routine(__func__, device_num, &device))
    return NULL;
  privacy_end();
  failure failed =
      device && device->plugin->pin ? device->plugin->pin(device->handle, ptr, size) : NULL;
  return routine_succeeded(__func__, failed) ? ptr : NULL;
}

EXPORT void llvm_omp_target_unlock_mem(void *ptr, int device_num) {
  struct device *device;
  if (ptr && select_for_routine(__func__, device_num, &device) && device && device->plugin->unpin)
    device->plugin->unpin(device->handle, ptr);
}

static bool select_with_table(const char *routine, int number, struct device **device) {
  return select_for_routine(routine, number, device) &&
         (!*device || routine_succeeded(routine, loader_prepare(*device)));
}

static void *find_mapped(const char *routine, const void *host, int number) {
  struct device *device;
  if (!select_with_table(routine, number, &device))
    return NULL;
  return device ? query_device_address(device, host) : (void *)host;
}

EXPORT int omp_target_is_present(const void *ptr, int device_num) {
  return find_mapped(__func__, ptr, device_num) != NULL;
}

EXPORT void *omp_get_mapped_ptr(const void *ptr, int device_num) {
  privacy_end();
  TELL_CHECKER(giving_address);
  return find_mapped(__func__, ptr, device_num);
}

EXPORT int omp_target_is_accessible(const void *ptr, size_t size, int device_num) {
  struct device *device;
  if (!select_for_routine(__func__, device_num, &device) || !ptr)
    return false;
  TELL_CHECKER(asked_for_access);
  return !device || device->properties.reads_host_memory || memory_is_programs(device, ptr, size) ||
         device->plugin->is_pinned(device->handle, ptr, larger(size, 1));
}

EXPORT int omp_target_associate_ptr(const void *host_ptr, const void *device_ptr, size_t size,
                                    size_t device_offset, int device_num) {
  ENTRY_SCOPE();
  struct device *device;
  privacy_end();
  bool done = select_with_table(__func__, device_num, &device) && device && host_ptr &&
              device_ptr && size <= UINTPTR_MAX - (uintptr_t)host_ptr &&
              query_associate(device, host_ptr, (char *)device_ptr + device_offset, size);
  if (done)
    OBSERVE(report(ompt_target_data_associate, device, host_ptr, (char *)device_ptr + device_offset,
                   size));
  return done ? 0 : -1;
}

EXPORT int omp_target_disassociate_ptr(const void *ptr, int device_num) {
  ENTRY_SCOPE();
  struct device *device;
  if (!select_with_table(__func__, device_num, &device) || !device)
    return -1;
  void *address = OBSERVED ? query_device_address(device, ptr) : NULL;
  if (!query_disassociate(device, ptr))
    return -1;
  OBSERVE(report(ompt_target_data_disassociate, device, ptr, address, 0));
  return 0;
}

// Routines for allocators and memory spaces.
#include "abi/api/current.h"
#include "abi/api/devices.h"
#include "abi/entry.h"
#include "memory/allocation.h"
#include "memory/allocator.h"
#include "tomte_checker.h"

EXPORT omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t memspace, int ntraits,
                                                 const omp_alloctrait_t traits[]) {
  return allocator_create(memspace, ntraits, traits);
}

EXPORT void omp_destroy_allocator(omp_allocator_handle_t allocator) {
  allocator_destroy(allocator);
}

EXPORT void omp_set_default_allocator(omp_allocator_handle_t allocator) {
  current_icvs()->default_allocator = allocator ? allocator : omp_default_mem_alloc;
}

EXPORT omp_allocator_handle_t omp_get_default_allocator(void) {
  return current_icvs()->default_allocator;
}

EXPORT void *omp_aligned_alloc(size_t alignment, size_t size, omp_allocator_handle_t allocator) {
  const struct icvs *icvs = current_icvs();
  ENTRY_SCOPE();
  return allocation_create(
      icvs, &(struct allocation_request){allocator, size, alignment, .zeroed = false});
}

EXPORT void *omp_aligned_calloc(size_t alignment, size_t nmemb, size_t size,
                                omp_allocator_handle_t allocator) {
  size_t bytes;
  if (__builtin_mul_overflow(nmemb, size, &bytes))
    bytes = SIZE_MAX; // fails in the way that the allocator's fallback says
  const struct icvs *icvs = current_icvs();
  ENTRY_SCOPE();
  return allocation_create(
      icvs, &(struct allocation_request){allocator, bytes, alignment, .zeroed = true});
}

EXPORT void *omp_alloc(size_t size, omp_allocator_handle_t allocator) {
  return omp_aligned_alloc(0, size, allocator);
}

EXPORT void *omp_calloc(size_t nmemb, size_t size, omp_allocator_handle_t allocator) {
  return omp_aligned_calloc(0, nmemb, size, allocator);
}

EXPORT void *omp_realloc(void *ptr, size_t size, omp_allocator_handle_t allocator,
                         UNUSED omp_allocator_handle_t free_allocator) {
  ENTRY_SCOPE();
  return allocation_resize(current_icvs(), ptr, size, allocator);
}

EXPORT void omp_free(void *ptr, omp_allocator_handle_t allocator) {
  TELL_CHECKER(naming_allocator, ptr, allocator);
  ENTRY(allocation_free(ptr));
}

static bool is_space(omp_memspace_handle_t space) {
  enum memory_kind kind;
  return allocator_kind_of_space(space, &kind);
}

// In gcc's numbering the default space and omp_null_mem_space are both 0.
static omp_memspace_handle_t as_result(omp_memspace_handle_t space) {
  return space == omp_null_mem_space ? DEFAULT_SPACE_OF_LLVM : space;
}

// Shared memory is what every device can reach, and the host too.
EXPORT omp_memspace_handle_t omp_get_devices_memspace(int ndevs, const int *devs,
                                                      omp_memspace_handle_t memspace) {
  if (ndevs < 1 || !is_space(memspace))
    return omp_null_mem_space;
  for (int index = 0; index < ndevs; index++) {
    int device = device_resolve(devs[index]);
    if (!device_exists(device))
      return omp_null_mem_space;
    if (!device_is_host(device))
      memspace = llvm_omp_target_shared_mem_space;
  }
  return as_result(memspace);
}

EXPORT omp_memspace_handle_t omp_get_device_memspace(int dev, omp_memspace_handle_t memspace) {
  return omp_get_devices_memspace(1, &dev, memspace);
}

// Device 0 is the host if there is no other.
EXPORT omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t memspace) {
  return omp_get_device_memspace(0, memspace);
}

EXPORT omp_allocator_handle_t omp_get_devices_allocator(int ndevs, const int *devs,
                                                        omp_memspace_handle_t memspace) {
  omp_memspace_handle_t space = omp_get_devices_memspace(ndevs, devs, memspace);
  return space == omp_null_mem_space ? omp_null_allocator : allocator_of_space(space);
}

EXPORT omp_allocator_handle_t omp_get_device_allocator(int dev, omp_memspace_handle_t memspace) {
  return omp_get_devices_allocator(1, &dev, memspace);
}

EXPORT omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t memspace) {
  return omp_get_device_allocator(0, memspace);
}

EXPORT int omp_get_memspace_num_resources(omp_memspace_handle_t memspace) {
  return is_space(memspace);
}

EXPORT size_t omp_get_memspace_pagesize(omp_memspace_handle_t memspace) {
  return is_space(memspace) ? pages_size() : 0;
}

EXPORT omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t memspace, int num_resources,
                                                 const int *resources) {
  bool is_all_of_it = is_space(memspace) && num_resources == 1 && resources[0] == 0;
  return is_all_of_it ? as_result(memspace) : omp_null_mem_space;
}

// The device memory routines, which gcc's programs expect of the host runtime. With a
// libomptarget in the process they are its business. Without one, the host is the only device.
#include "abi/api/device_memory.h"

#include "abi/api/devices.h"
#include "os/gcc_images.h"
#include "os/offload_library.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static bool is_usable(int device, const char *routine) {
  return device_check(device, routine) && device_is_host(device);
}

#define IS_USABLE(device) is_usable(device, __func__)

EXPORT void *omp_target_alloc(size_t size, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_target_alloc, size, device_num);
  return IS_USABLE(device_num) && size > 0 ? malloc(size) : NULL;
}

EXPORT void omp_target_free(void *device_ptr, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_target_free, device_ptr, device_num);
  if (device_ptr && IS_USABLE(device_num))
    free(device_ptr);
}

EXPORT int omp_target_is_present(const void *ptr, int device_num) {
  device_num = device_resolve(device_num);
  // libgomp takes NULL to be present everywhere.
  if (!ptr && gcc_images_front_end())
    return device_check(device_num, __func__);
  DEFER_TO_OFFLOAD(omp_target_is_present, ptr, device_num);
  return IS_USABLE(device_num);
}

EXPORT int omp_target_is_accessible(const void *ptr, size_t size, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_target_is_accessible, ptr, size, device_num);
  return IS_USABLE(device_num);
}

EXPORT void *omp_get_mapped_ptr(const void *ptr, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_get_mapped_ptr, ptr, device_num);
  return IS_USABLE(device_num) ? (void *)ptr : NULL;
}

// The host's memory is its own mapping, which cannot be changed.
EXPORT int omp_target_associate_ptr(const void *host_ptr, const void *device_ptr, size_t size,
                                    size_t device_offset, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_target_associate_ptr, host_ptr, device_ptr, size, device_offset, device_num);
  device_check(device_num, __func__);
  return EINVAL;
}

EXPORT int omp_target_disassociate_ptr(const void *ptr, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_target_disassociate_ptr, ptr, device_num);
  device_check(device_num, __func__);
  return EINVAL;
}

EXPORT void *omp_target_memset(void *ptr, int val, size_t count, int device_num) {
  device_num = device_resolve(device_num);
  DEFER_TO_OFFLOAD(omp_target_memset, ptr, val, count, device_num);
  return IS_USABLE(device_num) && count > 0 ? memset(ptr, val, count) : ptr;
}

EXPORT int omp_target_memcpy(void *dst, const void *src, size_t length, size_t dst_offset,
                             size_t src_offset, int dst_device_num, int src_device_num) {
  dst_device_num = device_resolve(dst_device_num);
  src_device_num = device_resolve(src_device_num);
  DEFER_TO_OFFLOAD(omp_target_memcpy, dst, src, length, dst_offset, src_offset, dst_device_num,
                   src_device_num);
  if (!IS_USABLE(dst_device_num) || !IS_USABLE(src_device_num) || (length > 0 && (!dst || !src)))
    return EINVAL;
  if (length > 0)
    memmove((char *)dst + dst_offset, (const char *)src + src_offset, length);
  return 0;
}

bool array_part_fits(struct array_part part, const size_t *volume, int dimension_count,
                     size_t bytes) {
  if (!volume || !part.offsets || !part.dimensions)
    return false;
  for (int axis = 0; axis < dimension_count; axis++)
    if (volume[axis] > part.dimensions[axis] ||
        part.offsets[axis] > part.dimensions[axis] - volume[axis] ||
        __builtin_mul_overflow(bytes, part.dimensions[axis], &bytes))
      return false;
  return true;
}

// The element at which a row of the volume starts. Rows run along the last axis.
static size_t start_of_row(struct array_part part, const size_t *volume, int last_axis,
                           size_t row) {
  size_t element = part.offsets[last_axis];
  size_t stride = 1;
  for (int axis = last_axis - 1; axis >= 0; axis--) {
    stride *= part.dimensions[axis + 1];
    element += (part.offsets[axis] + row % volume[axis]) * stride;
    row /= volume[axis];
  }
  return element;
}

EXPORT int omp_target_memcpy_rect(void *dst, const void *src, size_t element_size, int num_dims,
                                  const size_t *volume, const size_t *dst_offsets,
                                  const size_t *src_offsets, const size_t *dst_dimensions,
                                  const size_t *src_dimensions, int dst_device_num,
                                  int src_device_num) {
  dst_device_num = device_resolve(dst_device_num);
  src_device_num = device_resolve(src_device_num);
  DEFER_TO_OFFLOAD(omp_target_memcpy_rect, dst, src, element_size, num_dims, volume, dst_offsets,
                   src_offsets, dst_dimensions, src_dimensions, dst_device_num, src_device_num);
  if (!dst && !src)
    return INT_MAX; // the question is how many dimensions there may be
  struct array_part to = {dst_offsets, dst_dimensions};
  struct array_part from = {src_offsets, src_dimensions};
  if (!IS_USABLE(dst_device_num) || !IS_USABLE(src_device_num) || !dst || !src || num_dims < 1 ||
      !array_part_fits(to, volume, num_dims, element_size) ||
      !array_part_fits(from, volume, num_dims, element_size))
    return EINVAL;

  int last_axis = num_dims - 1;
  size_t rows = 1;
  for (int axis = 0; axis < last_axis; axis++)
    rows *= volume[axis];
  for (size_t row = 0; row < rows; row++)
    memmove((char *)dst + start_of_row(to, volume, last_axis, row) * element_size,
            (const char *)src + start_of_row(from, volume, last_axis, row) * element_size,
            volume[last_axis] * element_size);
  return 0;
}

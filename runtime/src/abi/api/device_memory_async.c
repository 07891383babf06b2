// The asynchronous device memory routines: the others, called from a task.
//
// The two compilers' depend objects differ in size, and nothing says which a caller has. So a task
// with any depends on all memory, which orders it at least as strictly. libomptarget knows only
// clang's objects; libgomp's versions of these names therefore lead to the gomp_* functions.
#include "abi/api/devices.h"
#include "abi/entry.h"
#include "base/message.h"
#include "os/offload_library.h"
#include "task/submit.h"

#include <errno.h>
#include <string.h>

enum { RECTANGLE_ARRAYS = 5 };

struct transfer {
  void *dst;
  const void *src;
  size_t size;
  size_t dst_offset;
  size_t src_offset;
  int dst_device;
  int src_device;
  int value;
  int dimension_count; // of the arrays of omp_target_memcpy_rect, which follow
};

static struct transfer *create_task(void (*run)(void *), struct transfer transfer) {
  size_t bytes = sizeof transfer + sizeof(size_t) * RECTANGLE_ARRAYS * transfer.dimension_count;
  struct task *task = task_create(thread_self, 0, (union task_entry){.plain = run}, bytes,
                                  _Alignof(struct transfer));
  return memcpy(task->data, &transfer, sizeof transfer);
}

static void submit(struct transfer *transfer, int depobj_count) {
  static const struct dependence all_memory = {.kind = DEPEND_ALL_MEMORY};
  struct dependence_list dependences = {&all_memory, depobj_count > 0};
  submit_general(thread_self, task_of_data(transfer), dependences, false);
}

static void run_copy(void *data) {
  const struct transfer *copy = data;
  if (omp_target_memcpy(copy->dst, copy->src, copy->size, copy->dst_offset, copy->src_offset,
                        copy->dst_device, copy->src_device))
    message_error(NULL, "omp_target_memcpy_async: cannot copy %zu bytes from %p to %p", copy->size,
                  copy->src, copy->dst);
}

static void run_rectangle(void *data) {
  const struct transfer *copy = data;
  int count = copy->dimension_count;
  const size_t (*arrays)[count] = (const void *)(copy + 1);
  if (omp_target_memcpy_rect(copy->dst, copy->src, copy->size, count, arrays[0], arrays[1],
                             arrays[2], arrays[3], arrays[4], copy->dst_device, copy->src_device))
    message_error(NULL, "omp_target_memcpy_rect_async: cannot copy that volume from %p to %p",
                  copy->src, copy->dst);
}

static void run_fill(void *data) {
  const struct transfer *fill = data;
  omp_target_memset(fill->dst, fill->value, fill->size, fill->dst_device);
}

EXPORT int gomp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                                    size_t src_offset, int dst_device_num, int src_device_num,
                                    int depobj_count) {
  dst_device_num = device_resolve(dst_device_num);
  src_device_num = device_resolve(src_device_num);
  if (!device_check(dst_device_num, "omp_target_memcpy_async") ||
      !device_check(src_device_num, "omp_target_memcpy_async"))
    return EINVAL;
  thread_current();
  ENTRY_SCOPE();
  struct transfer copy = {
      dst, src, length, dst_offset, src_offset, dst_device_num, .src_device = src_device_num};
  submit(create_task(run_copy, copy), depobj_count);
  return 0;
}

EXPORT int gomp_target_memcpy_rect_async(void *dst, const void *src, size_t element_size,
                                         int num_dims, const size_t *volume,
                                         const size_t *dst_offsets, const size_t *src_offsets,
                                         const size_t *dst_dimensions, const size_t *src_dimensions,
                                         int dst_device_num, int src_device_num, int depobj_count) {
  if (!dst && !src)
    return omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, dst_device_num,
                                  src_device_num);
  dst_device_num = device_resolve(dst_device_num);
  src_device_num = device_resolve(src_device_num);
  if (!device_check(dst_device_num, "omp_target_memcpy_rect_async") ||
      !device_check(src_device_num, "omp_target_memcpy_rect_async") || num_dims < 1)
    return EINVAL;
  thread_current();
  ENTRY_SCOPE();
  struct transfer *copy = create_task(
      run_rectangle, (struct transfer){dst, src, element_size, .dst_device = dst_device_num,
                                       .src_device = src_device_num, .dimension_count = num_dims});
  const size_t *arrays[RECTANGLE_ARRAYS] = {volume, dst_offsets, src_offsets, dst_dimensions,
                                            src_dimensions};
  for (size_t array = 0; array < RECTANGLE_ARRAYS; array++)
    memcpy((size_t *)(copy + 1) + array * num_dims, arrays[array], num_dims * sizeof(size_t));
  submit(copy, depobj_count);
  return 0;
}

EXPORT void *gomp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                      int depobj_count) {
  thread_current();
  ENTRY_SCOPE();
  struct transfer fill = {
      .dst = ptr, .size = count, .dst_device = device_resolve(device_num), .value = val};
  submit(create_task(run_fill, fill), depobj_count);
  return ptr;
}

EXPORT int omp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                                   size_t src_offset, int dst_device_num, int src_device_num,
                                   int depobj_count, omp_depend_t *depobj_list) {
  DEFER_TO_OFFLOAD(omp_target_memcpy_async, dst, src, length, dst_offset, src_offset,
                   dst_device_num, src_device_num, depobj_count, depobj_list);
  return gomp_target_memcpy_async(dst, src, length, dst_offset, src_offset, dst_device_num,
                                  src_device_num, depobj_count);
}

EXPORT int omp_target_memcpy_rect_async(void *dst, const void *src, size_t element_size,
                                        int num_dims, const size_t *volume,
                                        const size_t *dst_offsets, const size_t *src_offsets,
                                        const size_t *dst_dimensions, const size_t *src_dimensions,
                                        int dst_device_num, int src_device_num, int depobj_count,
                                        omp_depend_t *depobj_list) {
  DEFER_TO_OFFLOAD(omp_target_memcpy_rect_async, dst, src, element_size, num_dims, volume,
                   dst_offsets, src_offsets, dst_dimensions, src_dimensions, dst_device_num,
                   src_device_num, depobj_count, depobj_list);
  return gomp_target_memcpy_rect_async(dst, src, element_size, num_dims, volume, dst_offsets,
                                       src_offsets, dst_dimensions, src_dimensions, dst_device_num,
                                       src_device_num, depobj_count);
}

EXPORT void *omp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                     int depobj_count, omp_depend_t *depobj_list) {
  DEFER_TO_OFFLOAD(omp_target_memset_async, ptr, val, count, device_num, depobj_count, depobj_list);
  return gomp_target_memset_async(ptr, val, count, device_num, depobj_count);
}

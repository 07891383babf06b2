// The asynchronous device memory routines, for both libraries. Each checks its arguments at once,
// and calls the plain routine from a task. For a GPU, libomptarget then holds that task.
//
// The two compilers' depend objects differ in size, and nothing says which kind a caller has. Calls
// that come through libomptarget are taken to have clang's. For any other call the objects are not
// read: the task depends on all memory instead, which orders it at least as strictly. That is what
// the gomp_* functions do, and libgomp's versions of these names lead to them. So do the default
// versions in a process with gcc's GPU code, since a gcc program linked against Tomte calls those.
#include "abi/api/device_memory.h"
#include "abi/api/devices.h"
#include "abi/dependence_buffer.h"
#include "abi/entry.h"
#include "abi/kmpc/dependence.h"
#include "base/message.h"
#include "os/gcc_images.h"
#include "os/offload_library.h"
#include "task/submit.h"
#include "task/target.h"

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
  int dimension_count; // the length of each of omp_target_memcpy_rect's arrays, which follow
};

struct depend_objects {
  int count;
  const struct kmpc_dependence *const *of_clang; // NULL if their layout is not known
};

static bool resolve_devices(struct transfer *transfer, const char *routine) {
  transfer->dst_device = device_resolve(transfer->dst_device);
  transfer->src_device = device_resolve(transfer->src_device);
  return device_check(transfer->dst_device, routine) && device_check(transfer->src_device, routine);
}

static struct transfer *create_task(void (*run)(void *), struct transfer transfer) {
  size_t bytes = sizeof transfer + sizeof(size_t) * RECTANGLE_ARRAYS * transfer.dimension_count;
  struct task *task = task_create(thread_current(), 0, (union task_entry){.plain = run}, bytes,
                                  _Alignof(struct transfer));
  return memcpy(task->data, &transfer, sizeof transfer);
}

static void make_target_task(struct task *task, const struct transfer *transfer) {
  bool goes_to_gpu = !device_is_host(transfer->dst_device) &&
                     devices_hooks()->may_be_asynchronous(transfer->dst_device);
  int device = goes_to_gpu ? transfer->dst_device : transfer->src_device;
  OBSERVE_TASK(task, tool_task_declare(task, ompt_task_target));
  target_mark(task, device_is_host(device) ? devices_count() : device, BODY_ONLY_SUBMITS);
}

static struct dependence_list decode(struct dependence_buffer *buffer,
                                     struct depend_objects objects) {
  if (!objects.of_clang) {
    *dependence_buffer_open(buffer, 1) = (struct dependence){.kind = DEPEND_ALL_MEMORY};
    return (struct dependence_list){buffer->items, objects.count > 0};
  }
  size_t count = 0;
  for (int i = 0; i < objects.count; i++)
    count += kmpc_depend_object_length(objects.of_clang[i]);
  struct dependence *next = dependence_buffer_open(buffer, count);
  for (int i = 0; i < objects.count; i++)
    for (size_t j = 0; j < kmpc_depend_object_length(objects.of_clang[i]); j++)
      *next++ = kmpc_decode_dependence(&objects.of_clang[i][j]);
  return (struct dependence_list){buffer->items, count};
}

static void submit(struct transfer *transfer, struct depend_objects objects) {
  struct task *task = task_of_data(transfer);
  if (devices_hooks())
    make_target_task(task, transfer);
  struct dependence_buffer buffer;
  submit_general(thread_self, task, decode(&buffer, objects), false);
  dependence_buffer_close(&buffer);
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
  if (omp_target_memset(fill->dst, fill->value, fill->size, fill->dst_device) != fill->dst)
    message_error(NULL, "omp_target_memset_async: cannot fill %zu bytes at %p", fill->size,
                  fill->dst);
}

int tomte_link_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                            size_t src_offset, int dst_device, int src_device, int depobj_count,
                            const void *depobj_list) {
  struct transfer copy = {
      dst, src, length, dst_offset, src_offset, dst_device, .src_device = src_device};
  if (!resolve_devices(&copy, "omp_target_memcpy_async") || depobj_count < 0 ||
      (length && (!dst || !src)))
    return EINVAL;
  submit(create_task(run_copy, copy), (struct depend_objects){depobj_count, depobj_list});
  return 0;
}

int tomte_link_memcpy_rect_async(void *dst, const void *src, size_t element_size, int num_dims,
                                 const size_t *volume, const size_t *dst_offsets,
                                 const size_t *src_offsets, const size_t *dst_dimensions,
                                 const size_t *src_dimensions, int dst_device, int src_device,
                                 int depobj_count, const void *depobj_list) {
  int most_dimensions = omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL,
                                               dst_device, src_device);
  if (!dst && !src)
    return most_dimensions;
  struct transfer transfer = {dst,
                              src,
                              element_size,
                              .dst_device = dst_device,
                              .src_device = src_device,
                              .dimension_count = num_dims};
  if (!resolve_devices(&transfer, "omp_target_memcpy_rect_async") || depobj_count < 0 || !dst ||
      !src || !element_size || num_dims < 1 || num_dims > most_dimensions ||
      !array_part_fits((struct array_part){dst_offsets, dst_dimensions}, volume, num_dims,
                       element_size) ||
      !array_part_fits((struct array_part){src_offsets, src_dimensions}, volume, num_dims,
                       element_size))
    return EINVAL;
  struct transfer *copy = create_task(run_rectangle, transfer);
  const size_t *arrays[RECTANGLE_ARRAYS] = {volume, dst_offsets, src_offsets, dst_dimensions,
                                            src_dimensions};
  for (size_t array = 0; array < RECTANGLE_ARRAYS; array++)
    memcpy((size_t *)(copy + 1) + array * num_dims, arrays[array], num_dims * sizeof(size_t));
  submit(copy, (struct depend_objects){depobj_count, depobj_list});
  return 0;
}

void *tomte_link_memset_async(void *ptr, int value, size_t count, int device, int depobj_count,
                              const void *depobj_list) {
  struct transfer fill = {
      .dst = ptr, .size = count, .dst_device = device, .src_device = device, .value = value};
  if (!resolve_devices(&fill, "omp_target_memset_async") || depobj_count < 0 || !ptr)
    return NULL;
  submit(create_task(run_fill, fill), (struct depend_objects){depobj_count, depobj_list});
  return ptr;
}

EXPORT int gomp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                                    size_t src_offset, int dst_device_num, int src_device_num,
                                    int depobj_count) {
  thread_current();
  ENTRY_SCOPE();
  return tomte_link_memcpy_async(dst, src, length, dst_offset, src_offset, dst_device_num,
                                 src_device_num, depobj_count, NULL);
}

EXPORT int gomp_target_memcpy_rect_async(void *dst, const void *src, size_t element_size,
                                         int num_dims, const size_t *volume,
                                         const size_t *dst_offsets, const size_t *src_offsets,
                                         const size_t *dst_dimensions, const size_t *src_dimensions,
                                         int dst_device_num, int src_device_num, int depobj_count) {
  thread_current();
  ENTRY_SCOPE();
  return tomte_link_memcpy_rect_async(dst, src, element_size, num_dims, volume, dst_offsets,
                                      src_offsets, dst_dimensions, src_dimensions, dst_device_num,
                                      src_device_num, depobj_count, NULL);
}

EXPORT void *gomp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                      int depobj_count) {
  thread_current();
  ENTRY_SCOPE();
  return tomte_link_memset_async(ptr, val, count, device_num, depobj_count, NULL);
}

EXPORT int omp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                                   size_t src_offset, int dst_device_num, int src_device_num,
                                   int depobj_count, omp_depend_t *depobj_list) {
  if (!gcc_images_front_end())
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
  if (!gcc_images_front_end())
    DEFER_TO_OFFLOAD(omp_target_memcpy_rect_async, dst, src, element_size, num_dims, volume,
                     dst_offsets, src_offsets, dst_dimensions, src_dimensions, dst_device_num,
                     src_device_num, depobj_count, depobj_list);
  return gomp_target_memcpy_rect_async(dst, src, element_size, num_dims, volume, dst_offsets,
                                       src_offsets, dst_dimensions, src_dimensions, dst_device_num,
                                       src_device_num, depobj_count);
}

EXPORT void *omp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                     int depobj_count, omp_depend_t *depobj_list) {
  if (!gcc_images_front_end())
    DEFER_TO_OFFLOAD(omp_target_memset_async, ptr, val, count, device_num, depobj_count,
                     depobj_list);
  return gomp_target_memset_async(ptr, val, count, device_num, depobj_count);
}

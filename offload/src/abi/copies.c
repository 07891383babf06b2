// The routines that copy and fill memory. libomp makes the task of an asynchronous one, and that
// calls the plain routine.
#include "abi/export.h"
#include "abi/select.h"
#include "construct/construct.h"
#include "construct/routine.h"
#include "device/memory.h"
#include "device/privacy.h"
#include "tool/hook.h"

#include <omp.h>

static bool is_asynchronous(const struct device *device) {
  return device && device->plugin->is_asynchronous;
}

static int perform(const struct routine_copy *request) {
  const struct copy *copy = &request->copy;
  if (copy->size && (copy->to_device || copy->from_device))
    privacy_end();
  struct device *device = is_asynchronous(copy->to_device) ? copy->to_device : copy->from_device;
  struct target_task *task = is_asynchronous(device) ? tomte_link_copy_task() : NULL;
  if (!task)
    return routine_succeeded(request->routine, routine_perform(request, NULL)) ? 0 : -1;
  construct_run(device, &(struct construct_request){CONSTRUCT_ROUTINE, .nowait = true, .task = task,
                                                    .arguments = request,
                                                    .arguments_size = sizeof *request});
  return 0;
}

// Programs pass a device address as the host's, since CUDA tells them apart by itself.
static void correct_side(struct device **side, struct device *other, const void *address) {
  if (!*side && other && address && memory_is_on_device(other, address))
    *side = other;
}

static bool describe_ends(struct routine_copy *operation, const char *routine, void *to,
                          const void *from, int to_number, int from_number) {
  struct copy *copy = &operation->copy;
  operation->routine = routine;
  copy->to = to;
  copy->from = from;
  copy->outer_count = 0;
  if (!select_for_routine(routine, to_number, &copy->to_device) ||
      !select_for_routine(routine, from_number, &copy->from_device))
    return false;
  correct_side(&copy->to_device, copy->from_device, to);
  correct_side(&copy->from_device, copy->to_device, from);
  return true;
}

static bool describe_bytes(struct copy *copy, size_t length, size_t to_offset, size_t from_offset) {
  copy->size = length;
  if (!copy->to || !copy->from)
    return length == 0;
  copy->to += to_offset;
  copy->from += from_offset;
  return true;
}

struct side {
  const size_t *offsets, *dimensions;
};

static bool lies_within(struct side side, int axis, size_t length) {
  return length <= side.dimensions[axis] && side.offsets[axis] <= side.dimensions[axis] - length;
}

// Inner dimensions that are whole on both sides are folded into the contiguous size.
static bool describe_box(struct copy *copy, size_t element_size, int rank, const size_t *volume,
                         struct side to, struct side from) {
  if (!copy->to || !copy->from || !element_size || rank < 1 || rank > COPY_MAX_DIMENSIONS ||
      !volume || !to.offsets || !to.dimensions || !from.offsets || !from.dimensions)
    return false;
  size_t to_pitch = element_size;
  size_t from_pitch = element_size;
  copy->size = element_size;
  for (int axis = rank - 1; axis >= 0; axis--) {
    if (!lies_within(to, axis, volume[axis]) || !lies_within(from, axis, volume[axis]))
      return false;
    copy->to += to.offsets[axis] * to_pitch;
    copy->from += from.offsets[axis] * from_pitch;
    if (!volume[axis] || (!copy->outer_count && to_pitch == copy->size && from_pitch == copy->size))
      copy->size *= volume[axis];
    else if (!copy->outer_count)
      copy->outer_count = axis + 1;
    copy->outer[axis] = (struct copy_dimension){volume[axis], to_pitch, from_pitch};
    to_pitch *= to.dimensions[axis];
    from_pitch *= from.dimensions[axis];
  }
  return true;
}

static bool describe_fill(struct routine_copy *operation, const char *routine, void *address,
                          int value, size_t count, int number) {
  operation->value = (uint8_t)value;
  operation->copy.size = count;
  return describe_ends(operation, routine, address, NULL, number, number) && address;
}

EXPORT int omp_target_memcpy(void *dst, const void *src, size_t length, size_t dst_offset,
                             size_t src_offset, int dst_device_num, int src_device_num) {
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  struct routine_copy operation;
  if (!describe_ends(&operation, __func__, dst, src, dst_device_num, src_device_num) ||
      !describe_bytes(&operation.copy, length, dst_offset, src_offset))
    return -1;
  return perform(&operation);
}

EXPORT int omp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                                   size_t src_offset, int dst_device_num, int src_device_num,
                                   int depobj_count, omp_depend_t *depobj_list) {
  ENTRY_SCOPE();
  return tomte_link_memcpy_async(dst, src, length, dst_offset, src_offset, dst_device_num,
                                 src_device_num, depobj_count, depobj_list);
}

EXPORT int omp_target_memcpy_rect(void *dst, const void *src, size_t element_size, int num_dims,
                                  const size_t *volume, const size_t *dst_offsets,
                                  const size_t *src_offsets, const size_t *dst_dimensions,
                                  const size_t *src_dimensions, int dst_device_num,
                                  int src_device_num) {
  if (!dst && !src)
    return COPY_MAX_DIMENSIONS;
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  struct routine_copy operation;
  if (!describe_ends(&operation, __func__, dst, src, dst_device_num, src_device_num) ||
      !describe_box(&operation.copy, element_size, num_dims, volume,
                    (struct side){dst_offsets, dst_dimensions},
                    (struct side){src_offsets, src_dimensions}))
    return -1;
  return perform(&operation);
}

EXPORT int omp_target_memcpy_rect_async(void *dst, const void *src, size_t element_size,
                                        int num_dims, const size_t *volume,
                                        const size_t *dst_offsets, const size_t *src_offsets,
                                        const size_t *dst_dimensions, const size_t *src_dimensions,
                                        int dst_device_num, int src_device_num, int depobj_count,
                                        omp_depend_t *depobj_list) {
  ENTRY_SCOPE();
  return tomte_link_memcpy_rect_async(dst, src, element_size, num_dims, volume, dst_offsets,
                                      src_offsets, dst_dimensions, src_dimensions, dst_device_num,
                                      src_device_num, depobj_count, depobj_list);
}

EXPORT void *omp_target_memset(void *ptr, int val, size_t count, int device_num) {
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  struct routine_copy operation;
  bool done =
      describe_fill(&operation, __func__, ptr, val, count, device_num) && perform(&operation) == 0;
  return done ? ptr : NULL;
}

EXPORT void *omp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                     int depobj_count, omp_depend_t *depobj_list) {
  ENTRY_SCOPE();
  return tomte_link_memset_async(ptr, val, count, device_num, depobj_count, depobj_list);
}

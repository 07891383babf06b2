// The routines that copy and fill memory. An asynchronous one checks its arguments at once, and
// does the work in a target task.
#include "abi/compiler.h"
#include "abi/select.h"
#include "device/copy.h"
#include "device/transfer.h"
#include "tomte_checker.h"
#include "tool/targets.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

// A copy with no source is a fill.
struct operation {
  const char *routine;
  uint8_t value;
  struct copy copy;
};

struct operation_task {
  struct compiler_task task;
  struct operation operation;
};

static failure copy_or_fill(const struct operation *operation) {
  const struct copy *copy = &operation->copy;
  if (copy->from || !copy->size)
    return copy_now(copy);
  if (copy->to_device)
    return transfer_fill_now(copy->to_device, copy->to, operation->value, copy->size);
  memset(copy->to, operation->value, copy->size);
  return NULL;
}

static int number_of(const struct device *device) {
  return device ? device->number : device_count();
}

// A copy between two devices counts as one from its source.
static HOOK failure perform_observed(const struct operation *operation) {
  const struct copy *copy = &operation->copy;
  size_t bytes = copy->size;
  for (int axis = 0; axis < copy->outer_count; axis++)
    bytes *= copy->outer[axis].count;
  bool leaves_device = copy->from && copy->from_device;
  ompt_target_data_op_t type = !copy->from     ? ompt_target_data_memset
                               : leaves_device ? ompt_target_data_transfer_from_device
                                               : ompt_target_data_transfer_to_device;
  struct tool_routine routine;
  tool_routine_begin(&routine, leaves_device ? copy->from_device : copy->to_device,
                     (struct tool_operation){type, copy->from, number_of(copy->from_device),
                                             copy->to, number_of(copy->to_device), .bytes = bytes});
  failure failed = copy_or_fill(operation);
  tool_routine_end(&routine);
  return failed;
}

static failure perform(const struct operation *operation) {
  TELL_CHECKER(begin_work, NULL, operation->copy.to_device || operation->copy.from_device);
  failure failed =
      OBSERVED && operation->copy.size ? perform_observed(operation) : copy_or_fill(operation);
  TELL_CHECKER(end_work);
  return failed;
}

static int perform_now(const struct operation *operation) {
  return routine_succeeded(operation->routine, perform(operation)) ? 0 : -1;
}

static int32_t perform_in_task(int32_t gtid, struct compiler_task *task) {
  (void)gtid;
  const struct operation *operation = &((struct operation_task *)task)->operation;
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  failure failed = perform(operation);
  if (failed)
    tomte_link_error(NULL, "%s: %s", operation->routine, failed);
  return 0;
}

static int perform_later(const struct operation *operation, int count, omp_depend_t *objects) {
  if (count < 0 || (count && !objects))
    return -1;
  struct {
    struct compiler_dependence *items;
    size_t count, capacity;
  } dependences = {0};
  // Only clang's programs come here, so the objects are clang's whoever compiled this file.
  struct compiler_dependence **lists = (struct compiler_dependence **)objects;
  for (int object = 0; object < count; object++)
    for (intptr_t index = 0; index < lists[object][-1].address; index++)
      *APPEND(&dependences) = lists[object][index];

  const struct copy *copy = &operation->copy;
  const struct device *device = copy->to_device ? copy->to_device : copy->from_device;
  int32_t gtid = __kmpc_global_thread_num(NULL);
  struct compiler_task *task = __kmpc_omp_target_task_alloc(
      NULL, gtid, TASK_TIED, sizeof(struct operation_task), 0, perform_in_task, number_of(device));
  ((struct operation_task *)task)->operation = *operation;
  __kmpc_omp_task_with_deps(NULL, gtid, task, (int32_t)dependences.count, dependences.items, 0,
                            NULL);
  free(dependences.items);
  return 0;
}

static bool describe_ends(struct operation *operation, const char *routine, void *to,
                          const void *from, int to_number, int from_number) {
  struct copy *copy = &operation->copy;
  operation->routine = routine;
  copy->to = to;
  copy->from = from;
  copy->outer_count = 0;
  return select_for_routine(routine, to_number, &copy->to_device) &&
         select_for_routine(routine, from_number, &copy->from_device);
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

static bool describe_fill(struct operation *operation, const char *routine, void *address,
                          int value, size_t count, int number) {
  operation->value = (uint8_t)value;
  operation->copy.size = count;
  return describe_ends(operation, routine, address, NULL, number, number) && address;
}

EXPORT int omp_target_memcpy(void *dst, const void *src, size_t length, size_t dst_offset,
                             size_t src_offset, int dst_device_num, int src_device_num) {
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  struct operation operation;
  if (!describe_ends(&operation, __func__, dst, src, dst_device_num, src_device_num) ||
      !describe_bytes(&operation.copy, length, dst_offset, src_offset))
    return -1;
  return perform_now(&operation);
}

EXPORT int omp_target_memcpy_async(void *dst, const void *src, size_t length, size_t dst_offset,
                                   size_t src_offset, int dst_device_num, int src_device_num,
                                   int depobj_count, omp_depend_t *depobj_list) {
  ENTRY_SCOPE();
  struct operation operation = {0};
  if (!describe_ends(&operation, __func__, dst, src, dst_device_num, src_device_num) ||
      !describe_bytes(&operation.copy, length, dst_offset, src_offset))
    return -1;
  return perform_later(&operation, depobj_count, depobj_list);
}

EXPORT int omp_target_memcpy_rect(void *dst, const void *src, size_t element_size, int num_dims,
                                  const size_t *volume, const size_t *dst_offsets,
                                  const size_t *src_offsets, const size_t *dst_dimensions,
                                  const size_t *src_dimensions, int dst_device_num,
                                  int src_device_num) {
  if (!dst && !src)
    return COPY_MAX_DIMENSIONS;
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  struct operation operation;
  if (!describe_ends(&operation, __func__, dst, src, dst_device_num, src_device_num) ||
      !describe_box(&operation.copy, element_size, num_dims, volume,
                    (struct side){dst_offsets, dst_dimensions},
                    (struct side){src_offsets, src_dimensions}))
    return -1;
  return perform_now(&operation);
}

EXPORT int omp_target_memcpy_rect_async(void *dst, const void *src, size_t element_size,
                                        int num_dims, const size_t *volume,
                                        const size_t *dst_offsets, const size_t *src_offsets,
                                        const size_t *dst_dimensions, const size_t *src_dimensions,
                                        int dst_device_num, int src_device_num, int depobj_count,
                                        omp_depend_t *depobj_list) {
  if (!dst && !src)
    return COPY_MAX_DIMENSIONS;
  ENTRY_SCOPE();
  struct operation operation = {0};
  if (!describe_ends(&operation, __func__, dst, src, dst_device_num, src_device_num) ||
      !describe_box(&operation.copy, element_size, num_dims, volume,
                    (struct side){dst_offsets, dst_dimensions},
                    (struct side){src_offsets, src_dimensions}))
    return -1;
  return perform_later(&operation, depobj_count, depobj_list);
}

EXPORT void *omp_target_memset(void *ptr, int val, size_t count, int device_num) {
  ENTRY_SCOPE(.state = ompt_state_wait_target_update);
  struct operation operation;
  bool done = describe_fill(&operation, __func__, ptr, val, count, device_num) &&
              perform_now(&operation) == 0;
  return done ? ptr : NULL;
}

EXPORT void *omp_target_memset_async(void *ptr, int val, size_t count, int device_num,
                                     int depobj_count, omp_depend_t *depobj_list) {
  ENTRY_SCOPE();
  struct operation operation = {0};
  bool started = describe_fill(&operation, __func__, ptr, val, count, device_num) &&
                 perform_later(&operation, depobj_count, depobj_list) == 0;
  return started ? ptr : NULL;
}

#include "construct/routine.h"

#include "device/transfer.h"
#include "tomte_checker.h"
#include "tool/targets.h"

#include <string.h>

static failure copy_or_fill(const struct routine_copy *request) {
  const struct copy *copy = &request->copy;
  if (copy->from)
    return copy_now(copy);
  if (copy->to_device)
    return transfer_fill_now(copy->to_device, copy->to, request->value, copy->size);
  memset(copy->to, request->value, copy->size);
  return NULL;
}

static int number_of(const struct device *device) {
  return device ? device->number : device_count();
}

// A copy between two devices counts as one from its source.
static HOOK failure perform_observed(const struct routine_copy *request,
                                     const struct tool_context *context) {
  const struct copy *copy = &request->copy;
  size_t bytes = copy->size;
  for (int axis = 0; axis < copy->outer_count; axis++)
    bytes *= copy->outer[axis].count;
  bool leaves_device = copy->from && copy->from_device;
  ompt_target_data_op_t type = !copy->from     ? ompt_target_data_memset
                               : leaves_device ? ompt_target_data_transfer_from_device
                                               : ompt_target_data_transfer_to_device;
  struct tool_routine routine;
  tool_routine_begin(&routine, leaves_device ? copy->from_device : copy->to_device, context,
                     (struct tool_operation){type, copy->from, number_of(copy->from_device),
                                             copy->to, number_of(copy->to_device), .bytes = bytes});
  failure failed = copy_or_fill(request);
  tool_routine_end(&routine);
  return failed;
}

failure routine_perform(const struct routine_copy *request, const struct tool_context *context) {
  if (!request->copy.size)
    return NULL;
  TELL_CHECKER(begin_work, -1, NULL, request->copy.to_device || request->copy.from_device);
  failure failed = OBSERVED ? perform_observed(request, context) : copy_or_fill(request);
  TELL_CHECKER(end_work);
  return failed;
}

#include "issue/issue.h"

#include "base/info.h"
#include "issue/copies.h"
#include "issue/launch.h"
#include "issue/place.h"
#include "issue/report.h"
#include "program/image.h"
#include "tomte_checker.h"

static void attach_pointers(const struct plan *plan, const struct device *device) {
  FOR_EACH_UNISSUED(step, plan) {
    const struct item *item = step->item;
    if (step->kind != STEP_ATTACH)
      continue;
    attachments_set(&step->mapping->attachments, item->pointer, item->pointer_size,
                    item->mapping ? item_device_base(item) : NULL);
    TELL_CHECKER(attached, device->number, item->pointer, item->pointer_size);
  }
}

static failure issue_copies(struct plan *plan, struct batch *batch, enum copy_direction direction,
                            const struct block *pack) {
  const struct copies copies = {plan, batch, direction, pack};
  return OBSERVED ? report_copies(&copies) : copies_issue(&copies);
}

static failure issue_steps(struct plan *plan, struct batch *batch) {
  if (plan_has_unissued(plan, STEP_LAUNCH)) {
    // Before a tool is told of the grid.
    const struct kernel *kernel = plan->launch->kernel;
    if (kernel->front_end->fit_to_arguments)
      kernel->front_end->fit_to_arguments(kernel, &plan->items, &plan->launch->request);
    return OBSERVED ? report_launch(plan, batch) : launch_issue(plan, batch);
  }
  const struct block *pack = NULL;
  if (plan_has_unissued(plan, STEP_ALLOCATE))
    TRY(place_steps(plan, batch->device, &pack));
  if (plan_has_unissued(plan, STEP_ATTACH))
    attach_pointers(plan, batch->device);
  if (info_wanted(INFO_MAPPING_CHANGED | INFO_TRANSFER))
    report_print_steps(plan, batch->device);
  // A tool hears of each allocation among the uploads.
  if (plan_has_unissued(plan, STEP_ATTACH) || plan_has_unissued(plan, STEP_UPLOAD) || OBSERVED)
    TRY(issue_copies(plan, batch, COPY_TO_DEVICE, pack));
  return plan_has_unissued(plan, STEP_DOWNLOAD) ? issue_copies(plan, batch, COPY_TO_HOST, NULL)
                                                : NULL;
}

failure issue_plan(struct plan *plan, struct batch *batch) {
  assert(!plan_has_unissued(plan, STEP_LAUNCH) || plan->issued + 1 == plan->steps.count);
  if (!plan->unissued_kinds)
    return NULL;
  failure failed = issue_steps(plan, batch);
  plan_mark_issued(plan);
  return failed;
}

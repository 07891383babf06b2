#include "issue/issue.h"

#include "base/info.h"
#include "issue/copies.h"
#include "issue/launch.h"
#include "issue/place.h"
#include "issue/report.h"

#define KIND(kind) (1U << (kind))

static void attach_pointers(const struct plan *plan) {
  FOR_EACH_UNISSUED(step, plan) {
    const struct item *item = step->item;
    if (step->kind == STEP_ATTACH)
      attachments_set(&step->mapping->attachments, item->pointer, item->pointer_size,
                      item_device_base(item));
  }
}

static failure issue_copies(struct plan *plan, struct batch *batch, enum copy_direction direction,
                            const struct block *pack) {
  const struct copies copies = {plan, batch, direction, pack};
  return OBSERVED ? report_copies(&copies) : copies_issue(&copies);
}

static failure issue_steps(struct plan *plan, struct batch *batch) {
  unsigned kinds = 0;
  FOR_EACH_UNISSUED(step, plan) { kinds |= KIND(step->kind); }
  const struct block *pack = NULL;
  if (kinds & KIND(STEP_ALLOCATE))
    TRY(place_steps(plan, batch->device, &pack));
  if (kinds & KIND(STEP_ATTACH))
    attach_pointers(plan);
  if (info_wanted(INFO_MAPPING_CHANGED | INFO_TRANSFER))
    report_print_steps(plan, batch->device);
  if (kinds & (KIND(STEP_ALLOCATE) | KIND(STEP_REVIVE) | KIND(STEP_ATTACH) | KIND(STEP_UPLOAD)))
    TRY(issue_copies(plan, batch, COPY_TO_DEVICE, pack));
  if (kinds & KIND(STEP_LAUNCH))
    TRY(OBSERVED ? report_launch(plan, batch) : launch_issue(plan, batch));
  if (kinds & KIND(STEP_DOWNLOAD))
    TRY(issue_copies(plan, batch, COPY_TO_HOST, NULL));
  return NULL;
}

failure issue_plan(struct plan *plan, struct batch *batch) {
  if (plan->issued == plan->steps.count)
    return NULL;
  failure failed = issue_steps(plan, batch);
  plan->issued = plan->steps.count;
  return failed;
}

#include "mapping/rules.h"

#include "base/info.h"
#include "device/transfer.h"

struct obstacle rules_check_presence(const struct transaction *transaction, const struct item *item,
                                     const struct mapping *mapping) {
  assert(item->modifiers & MAP_PRESENT);
  if (transaction->memory_model == MEMORY_UNIFIED ||
      (mapping && mapping_contains(mapping, item->begin, item->size)))
    return NO_OBSTACLE;
  return obstacle_of_failure(
      fail("%s (%zu bytes at %p) has the present modifier but is not mapped on device %d",
           label_variable(item->name).text, item->size, (void *)item->begin,
           transaction->batch->device->number));
}

// A direct copy could overtake an earlier one that is waiting in staging memory.
static bool can_be_direct(struct device *device, const struct step *step, struct bytes extent) {
  const struct section *section = step->item->section;
  return !mapping_arrives_at(step->mapping, extent.begin, extent.size) &&
         transfer_is_direct(device, extent.begin, extent.size) &&
         (!section ||
          transfer_is_direct(device, extent.begin, smaller(section->run_size, extent.size)));
}

static size_t staging_bound(const struct device *device, const struct step *step,
                            struct bytes extent) {
  if (step->copy.route == ROUTE_DIRECT && !step->mapping->attachments.count)
    return 0;
  const struct section *section = step->item->section;
  if (!section)
    return staging_cost(extent.size, false);
  size_t run_size = smaller(section->run_size, extent.size);
  size_t runs = smaller(section->run_count, divide_up(extent.size, run_size) + 1);
  // The mapping's ends may each cut a run off the rest of its axis.
  size_t segments =
      step_goes_in_rows(step, device) ? smaller(runs, runs / section->axes[0].count + 4) : runs;
  return runs * run_size + segments * SEGMENT_MAX_GAP;
}

static __attribute__((noinline)) void
choose_route(struct transaction *transaction, enum copy_direction direction, struct step *step) {
  struct device *device = transaction->batch->device;
  struct bytes extent = step_extent(step);
  step->copy.route = can_be_direct(device, step, extent) ? ROUTE_DIRECT : ROUTE_STAGED;
  transaction->staging[direction] += staging_bound(device, step, extent);
}

static inline const struct step *add_copy(struct transaction *transaction,
                                          enum copy_direction direction, struct item *item,
                                          struct mapping *mapping) {
  assert(mapping->kind != MAPPING_ALIAS);
  struct step *step = plan_add(
      &transaction->plan, direction == COPY_TO_DEVICE ? STEP_UPLOAD : STEP_DOWNLOAD, item, mapping);
  // An entry owns the mapping already, and may be about to attach a pointer in it.
  step->copy.meets_pointers =
      mapping->attachments.count || claim_of(transaction, mapping)->access == ACCESS_OWNED;
  if (transaction->batch->device->plugin->has_separate_memory)
    choose_route(transaction, direction, step);
  return step;
}

// Whether kernels around a deferred copy may use the host's bytes in place. The device orders a
// direct copy with those kernels, but the host's half of a staged copy has no such order.
static bool is_exposed(const struct transaction *transaction, const struct step *step) {
  struct device *device = transaction->batch->device;
  struct bytes extent = step_extent(step);
  return transaction->memory_model == MEMORY_UNIFIED || step->copy.route == ROUTE_DIRECT ||
         device->plugin->is_pinned(device->handle, extent.begin, extent.size);
}

struct obstacle rules_plan_upload(struct transaction *transaction, struct item *item,
                                  struct mapping *mapping) {
  if (mapping_arrives_at(mapping, item->begin, item->size))
    return obstacle_of_ticket(mapping->arrival);
  const struct step *step = add_copy(transaction, COPY_TO_DEVICE, item, mapping);
  if (!transaction->batch->deferred || step->copy.route == ROUTE_DIRECT)
    return NO_OBSTACLE;
  device_ticket pending = batch_pending(transaction->batch);
  return obstacle_of_ticket(pending && is_exposed(transaction, step) ? pending : 0);
}

bool rules_plan_download(struct transaction *transaction, struct item *item,
                         struct mapping *mapping) {
  batch_order_after(transaction->batch, mapping->filled);
  batch_order_after(transaction->batch, mapping->arrival);
  const struct step *step = add_copy(transaction, COPY_TO_HOST, item, mapping);
  bool exposed = transaction->batch->deferred && is_exposed(transaction, step);
  if (exposed && step->copy.route == ROUTE_STAGED)
    transaction->successors = SUCCESSORS_AFTER_COMPLETION;
  return !exposed;
}

// What a construct has to do on its device, as a list of steps. A transaction writes them under the
// table's lock, and issue/ carries them out without it.
//
// A step names host bytes and a mapping, and no queue, ticket or staging memory. Those are chosen
// as it is issued. The mappings and items that it points at last until the construct retires.
#pragma once

#include "mapping/item.h"
#include "mapping/section.h"
#include "mapping/table.h"

// The steps of one transaction are in the order of their items, and are issued in this order.
enum step_kind {
  STEP_ALLOCATE, // device memory for a new mapping or a private item
  STEP_REVIVE,   // a leaving mapping is present again, with the memory and contents that it had
  STEP_ATTACH,   // sets the item's pointer, which lies in the mapping
  STEP_UPLOAD,
  STEP_LAUNCH,
  STEP_DOWNLOAD,
  STEP_RELEASE, // the mapping is no longer present; its memory goes with its last holder
};

enum route { ROUTE_STAGED, ROUTE_DIRECT };

struct step {
  uint8_t kind; // enum step_kind
  union {
    struct {
      uint8_t directions; // MAP_TO and MAP_FROM, of all the items that lie in it
      uint16_t alignment; // the device address agrees with the host's modulo this
    } allocation;
    struct {
      uint8_t route;       // enum route
      bool meets_pointers; // the mapping may have attachments, and the transaction owns it
    } copy;                // for an attachment too
  };
  struct item *item;       // NULL for a launch or a release
  struct mapping *mapping; // NULL for a launch or a private item
};

// A kernel with its grid. Its arguments are the items with MAP_PARAMETER.
struct planned_launch {
  struct kernel *kernel;
  struct plugin_launch request;
  const char *location;
  uint32_t requested_teams; // for tools
};

struct plan {
  size_t issued;           // how many of the steps
  unsigned unissued_kinds; // a bit for each step_kind among the rest
  enum {
    COPIES_QUEUED,  // in the construct's batch
    COPIES_AT_ONCE, // outside it, and complete on return
    COPIES_SERVED,  // already made, from a snapshot
  } copying;
  struct planned_launch *launch; // NULL unless the construct has one
  struct snapshot *snapshot;     // NULL, or more to be fetched with an update's downloads

  // Last, since they need no clearing.
  struct items items;
  struct {
    SMALL_LIST(struct step, 2 * USUAL_ITEMS);
  } steps;
};

#define FOR_EACH_UNISSUED(step, plan) FOR_EACH_FROM(step, &(plan)->steps, (plan)->issued)

static inline bool plan_has_unissued(const struct plan *plan, enum step_kind kind) {
  return plan->unissued_kinds >> kind & 1;
}

static inline void plan_mark_issued(struct plan *plan) {
  plan->issued = plan->steps.count;
  plan->unissued_kinds = 0;
}

// The step is valid until the next is added.
static inline struct step *plan_add(struct plan *plan, enum step_kind kind, struct item *item,
                                    struct mapping *mapping) {
  struct step *step = SMALL_LIST_APPEND(&plan->steps);
  plan->unissued_kinds |= 1U << kind;
  *step = (struct step){.kind = kind, .item = item, .mapping = mapping};
  return step;
}

// What stands for the item's `base` on the device, once the steps of its entry have been issued.
static inline char *item_device_base(const struct item *item) {
  if (item->role == ITEM_PRIVATE)
    return item->private_copy - (item->pointer ? 0 : item->begin - item->base);
  return item->mapping ? mapping_translate(item->mapping, item->base) : item->base;
}

// The host bytes that a copy spans: its item's, as far as they are in its mapping.
static inline struct bytes step_extent(const struct step *step) {
  const struct item *item = step->item;
  if (!step->mapping)
    return (struct bytes){item_original(item), item->size};
  uintptr_t begin = larger((uintptr_t)item->begin, step->mapping->range.begin);
  uintptr_t end = smaller((uintptr_t)item->begin + item->size, step->mapping->range.end);
  return (struct bytes){(char *)begin, end - begin};
}

// For the copy of a section: whether the runs along its innermost axis make one segment.
static inline bool step_goes_in_rows(const struct step *step, const struct device *device) {
  const struct section *section = step->item->section;
  return segment_takes_rows(device->plugin, section->run_size, section->axes[0].stride);
}

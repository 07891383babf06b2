#include "construct/launch.h"

#include "base/info.h"
#include "device/memory.h"
#include "device/transfer.h"
#include "tomte_checker.h"

#include <stdlib.h>

// A queue's scratch block is a launch environment and then the slots. Kernels on one queue do not
// overlap and leave the counters zero, so it is written only once.
enum { SLOTS_OFFSET = 512, SMALLEST_SCRATCH = 64 * KIB, USUAL_ARGUMENTS = 64 };
_Static_assert(sizeof(struct launch_environment) <= SLOTS_OFFSET, "the slots come after it");

static failure make_scratch(struct batch *batch, size_t size, struct block **scratch) {
  failure failed = memory_require(batch->device, MEMORY_DEVICE, larger(size, SMALLEST_SCRATCH),
                                  "a reduction across teams", scratch);
  if (failed)
    return failed;
  struct launch_environment environment = {.reduction_slots = (*scratch)->address + SLOTS_OFFSET};
  struct segment segment = {(char *)&environment, (*scratch)->address, .size = sizeof environment};
  failed = transfer(batch, COPY_TO_DEVICE, &(struct segments){&segment, 1, 1});
  if (failed)
    block_push(&batch->blocks, *scratch);
  return failed;
}

static bool has_scratch(const struct queue *queue, size_t size) {
  return queue->scratch && queue->scratch->size >= size;
}

// Begins a step, unless it fails. Allocating may wait, so it is done between steps.
static failure begin_step_with_scratch(struct batch *batch, size_t size) {
  batch_begin_step(batch);
  struct queue *queue = batch->queue;
  if (has_scratch(queue, size))
    return NULL;
  batch_end_step(batch);
  struct block *spare;
  failure failed = make_scratch(batch, size, &spare);
  if (failed)
    return failed;
  batch_begin_step(batch);
  if (!has_scratch(queue, size)) {
    struct block *outgrown = queue->scratch;
    queue->scratch = spare;
    spare = outgrown;
  }
  if (spare)
    block_push(&batch->blocks, spare);
  return NULL;
}

static failure submit(struct batch *batch, const struct kernel *kernel,
                      const struct plugin_launch *launch, const char *location) {
  if (kernel->environment.reduction_size > 0) {
    size_t slots = reduction_slots_size(&kernel->environment, launch->teams[0]);
    failure failed = begin_step_with_scratch(batch, SLOTS_OFFSET + slots);
    if (failed)
      return failed;
    launch->arguments[0] = batch->queue->scratch->address;
  } else {
    batch_begin_step(batch);
  }
  struct queue *queue = batch->queue;
  failure failed = batch->device->plugin->launch(queue ? queue->handle : NULL, launch);
  if (queue && !failed)
    fault_note_launch(queue, location, kernel->name, &batch->after);
  batch_end_step(batch);
  return failed ? fail("device %d refused to launch %u teams of %u threads: %s",
                       batch->device->number, launch->teams[0], launch->threads[0], failed)
                : NULL;
}

static void print_launch(const struct device *device, const struct kernel *kernel,
                         const struct plugin_launch *launch) {
  static const char *const modes[] = {"bare", "generic", "SPMD", "generic turned SPMD"};
  if (device->plugin->runs_host_code)
    info_print(device->number, "launching %s", kernel->name);
  else
    info_print(device->number, "launching %s with %u blocks of %u threads in %s mode", kernel->name,
               launch->teams[0], launch->threads[0], modes[kernel->environment.mode % 4]);
}

static void show_to_checker(const struct items *items) {
  for (size_t index = 0; index < items->count; index++) {
    const struct item *item = &items->items[index];
    if (item->type & MAP_PARAMETER)
      TELL_CHECKER(passing, item->name, item->device_base,
                   item->role == ITEM_POINTER && !item->mapping);
  }
}

failure launch_kernel(struct batch *batch, const struct kernel *kernel, struct plugin_launch launch,
                      const struct items *items, const char *location) {
  void *usual[USUAL_ARGUMENTS];
  size_t count = 1;
  for (size_t index = 0; index < items->count; index++)
    count += (items->items[index].type & MAP_PARAMETER) != 0;
  launch.arguments = count <= USUAL_ARGUMENTS ? usual : host_allocate(count * sizeof *usual);
  launch.arguments[launch.argument_count++] = NULL;
  for (const struct item *item = items->items; launch.argument_count < count; item++)
    // Clang does not translate a function pointer where the kernel calls it.
    if (item->type & MAP_PARAMETER)
      launch.arguments[launch.argument_count++] =
          image_translate_function(kernel->image, item->device_base);
  if (tomte_link_checker)
    show_to_checker(items);
  if (info_wanted(INFO_LAUNCH))
    print_launch(batch->device, kernel, &launch);
  failure failed = submit(batch, kernel, &launch, location);
  if (launch.arguments != usual)
    free(launch.arguments);
  return failed;
}

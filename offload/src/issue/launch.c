#include "issue/launch.h"

#include "base/info.h"
#include "construct/grid.h"
#include "device/memory.h"
#include "device/transfer.h"
#include "program/image.h"
#include "tomte_checker.h"

#include <string.h>

enum { SMALLEST_SCRATCH = 64 * KIB, USUAL_ARGUMENTS = 64 };

// A queue has one scratch block. Its kernels do not overlap and leave the header as they found it,
// so that is written only once.
static failure make_scratch(struct batch *batch, const struct kernel *kernel, size_t size,
                            struct block **scratch) {
  TRY(memory_require(batch->device, MEMORY_DEVICE, larger(size, SMALLEST_SCRATCH),
                     "a reduction across teams", scratch));
  char header[SCRATCH_HEADER_BYTES] = {0};
  kernel->front_end->write_scratch_header(header, (*scratch)->address + sizeof header);
  struct segment segment = {header, (*scratch)->address, .size = sizeof header};
  failure failed = transfer(batch, COPY_TO_DEVICE, &(struct segments){&segment, 1, 1});
  if (failed)
    block_push(&batch->blocks, *scratch);
  return failed;
}

static bool has_scratch(const struct queue *queue, size_t size) {
  return queue->scratch && queue->scratch->size >= size;
}

// Begins a step, unless it fails. Allocating may wait, so the queue is unlocked for that.
static failure begin_step_with_scratch(struct batch *batch, const struct kernel *kernel,
                                       size_t size) {
  batch_begin_launch(batch);
  struct queue *queue = batch->queue;
  if (has_scratch(queue, size))
    return NULL;
  batch_end_step(batch);
  struct block *spare;
  failure failed = make_scratch(batch, kernel, size, &spare);
  if (failed)
    return failed;
  batch_begin_launch(batch);
  block_keep_larger(&queue->scratch, spare, &batch->blocks);
  return NULL;
}

failure launch_submit(struct batch *batch, const struct kernel *kernel,
                      struct plugin_launch *launch, const char *location) {
  const struct kernel_traits *traits = &kernel->traits;
  if (traits->slot_bytes)
    TRY(begin_step_with_scratch(
        batch, kernel,
        SCRATCH_HEADER_BYTES + larger(launch->teams[0], traits->least_slots) * traits->slot_bytes));
  else
    batch_begin_launch(batch);
  if (kernel->front_end->add_hidden_arguments)
    kernel->front_end->add_hidden_arguments(
        kernel, launch, traits->slot_bytes ? batch->queue->scratch->address : NULL);
  struct queue *queue = batch->queue;
  failure failed = queue ? outbox_launch(queue, launch, batch->kinship)
                         : batch->device->plugin->launch(NULL, launch);
  if (queue && !failed)
    fault_note_launch(queue, location, kernel->name,
                      atomic_load_explicit(&kernel->announces_itself, memory_order_relaxed)
                          ? kernel->traits.identity
                          : NULL,
                      &batch->after);
  batch_end_step(batch);
  return failed ? fail("device %d refused to launch %u teams of %u threads: %s",
                       batch->device->number, launch->teams[0], launch->threads[0], failed)
                : NULL;
}

struct tool_kernel launch_describe(const struct plan *plan, const struct device *device) {
  static const char *const modes[] = {[STYLE_BARE] = "bare",
                                      [STYLE_GENERIC] = "generic",
                                      [STYLE_TURNED_SPMD] = "generic turned SPMD",
                                      [STYLE_SPMD] = "SPMD",
                                      [STYLE_NO_LOOP] = "no-loop SPMD",
                                      [STYLE_WARP_FOR_THREAD] = "warp-for-thread"};
  struct kernel *kernel = plan->launch->kernel;
  if (device->plugin->runs_host_code)
    return (struct tool_kernel){.name = kernel->name};
  struct plugin_launch flat = plan->launch->request;
  flat.threads[0] *= flat.threads[1] * flat.threads[2];
  return (struct tool_kernel){.name = kernel->name,
                              .mode = modes[kernel->traits.style],
                              .teams = flat.teams[0] * flat.teams[1] * flat.teams[2],
                              .threads = flat.threads[0],
                              .requested_teams = plan->launch->requested_teams,
                              .registers = kernel->properties.registers,
                              .local_bytes = kernel->properties.local_bytes,
                              .resident_teams = grid_resident_teams(kernel, &flat),
                              .device_threads = device->properties.multiprocessors *
                                                device->properties.threads_per_multiprocessor};
}

static void print_launch(const struct plan *plan, const struct device *device) {
  struct tool_kernel kernel = launch_describe(plan, device);
  if (kernel.mode)
    info_print(device->number, "launching %s with %u blocks of %u threads in %s mode", kernel.name,
               kernel.teams, kernel.threads, kernel.mode);
  else
    info_print(device->number, "launching %s", kernel.name);
}

failure launch_issue(const struct plan *plan, struct batch *batch) {
  const struct kernel *kernel = plan->launch->kernel;
  struct plugin_launch *launch = &plan->launch->request;
  void *usual[USUAL_ARGUMENTS];
  size_t room = plan->items.count + 2 * MOST_HIDDEN_ARGUMENTS;
  FOR_EACH(item, &plan->items) {
    room += item->modifiers & MAP_WORDS ? item->size / sizeof *usual : 0;
  }
  void **words = room <= USUAL_ARGUMENTS ? usual : host_allocate(room * sizeof *words);
  launch->arguments = words + MOST_HIDDEN_ARGUMENTS;
  launch->argument_count = 0;
  FOR_EACH(item, &plan->items) {
    if (!(item->modifiers & MAP_PARAMETER))
      continue;
    if (item->modifiers & MAP_WORDS) {
      memcpy((void *)(launch->arguments + launch->argument_count), item->begin, item->size);
      launch->argument_count += item->size / sizeof *words;
      continue;
    }
    void *value = item_device_base(item);
    TELL_CHECKER(passing, item->name, value, item->role == ITEM_POINTER,
                 item->mapping ? (void *)item->mapping->range.begin : NULL);
    // The kernel may call a function pointer without translating it.
    launch->arguments[launch->argument_count++] = image_translate_function(kernel->image, value);
  }
  if (info_wanted(INFO_LAUNCH))
    print_launch(plan, batch->device);
  failure failed =
      (kernel->front_end->launch ?: launch_submit)(batch, kernel, launch, plan->launch->location);
  if (words != usual)
    free(words);
  return failed;
}

// Loads and launches gcc's kernels.
//
// Kernels that run on gcc's device runtime take turns within an image, whichever queues they are
// on. That runtime keeps the number of teams and the ICVs in global variables, which each launch
// sets. Taking turns also lets them share one block of soft stacks, which is kept and only grows.
#include "abi/gcc/nvptx.h"

#include "abi/gcc/device_variables.h"
#include "base/info.h"
#include "base/list.h"
#include "construct/grid.h"
#include "device/memory.h"
#include "device/transfer.h"
#include "issue/launch.h"
#include "mapping/plan.h"
#include "ptx/soft_stack.h"
#include "ptx/translate.h"

#include <string.h>

enum {
  // Workers in FORM_TEAMS: by default, under a higher thread_limit, and if there is only one team.
  USUAL_WORKERS = 128,
  MORE_WORKERS = 256,
  LONE_TEAM_WORKERS = 512,
  // Threads of a team on gcc's runtime. It is libgomp's default, on which programs may rely.
  USUAL_THREADS = 8,
  // What libgomp gives from gcc 14 on, for omp_low_lat_mem_space.
  SHARED_POOL_BYTES = 8 * KIB,
  // Kernels with very large frames get fewer teams.
  MOST_STACK_BYTES = 1024 * MIB,
};

// An image's front_end_data.
struct gcc_image {
  pthread_mutex_t turn_lock;
  device_ticket last_turn;
  struct block *stacks;
  struct ptx_kernel kernels[]; // for each of the library's regions
};

static const char *ban_on_rewriting(const struct device *device) {
  if (tomte_link_settings()->gcc_keeps_kernels)
    return "TOMTE_GCC_KEEP_KERNELS is set";
  if (device->default_teams)
    return "OMP_NUM_TEAMS is set";
  bool is_old = strverscmp(device->properties.architecture, "sm_60") < 0;
  return is_old ? "the GPU is older than sm_60" : NULL;
}

static void translate_image(struct image *image) {
  const struct library *library = image->library;
  struct gcc_image *own = image->front_end_data =
      host_allocate_zeroed(1, sizeof *own + library->regions.count * sizeof *own->kernels);
  lock_init(&own->turn_lock);
  for (size_t index = 0; index < library->regions.count; index++)
    own->kernels[index].name = library->regions.items[index].name;
  const char **variables = host_allocate(library->variables.count * sizeof *variables);
  for (size_t index = 0; index < library->variables.count; index++)
    variables[index] = library->variables.items[index].symbol;
  struct ptx_translation translation = {.kernels = own->kernels,
                                        .kernel_count = library->regions.count,
                                        .variables = variables,
                                        .variable_count = library->variables.count,
                                        .ban = ban_on_rewriting(image->device),
                                        .multiprocessors =
                                            image->device->properties.multiprocessors};
  char *original = image->bytes;
  image->bytes = ptx_translate(original, &image->size, &translation);
  free(original);
  free(variables);
}

// One thread runs it, with the top of a soft stack for its argument.
static failure run_structors(struct image *image, const char *name) {
  struct device *device = image->device;
  struct plugin_kernel *kernel;
  TRY(device->plugin->find_kernel(device->handle, image->handle, name, &kernel,
                                  &(struct kernel_properties){0}));
  if (!kernel)
    return NULL;
  struct block *stack;
  TRY(memory_require(device, MEMORY_DEVICE, SOFT_STACK_FALLBACK_BYTES, "a soft stack", &stack));
  void *top = stack->address + SOFT_STACK_FALLBACK_BYTES;
  failure failed = image_run_alone(image, kernel, &top, 1);
  block_drop(stack);
  return failed;
}

static failure prepare_image(struct image *image) {
  TRY(gcc_fill_device_variables(image));
  return run_structors(image, "__do_global_ctors__entry__mgomp");
}

static failure finish_image(struct image *image) {
  struct gcc_image *own = image->front_end_data;
  lock(&own->turn_lock);
  if (own->stacks)
    block_push(&image->blocks, own->stacks);
  own->stacks = NULL;
  unlock(&own->turn_lock);
  return run_structors(image, "__do_global_dtors__entry__mgomp");
}

static failure describe_kernel(const struct image *image, const char *name,
                               struct kernel_traits *traits) {
  const struct gcc_image *own = image->front_end_data;
  const struct ptx_kernel *kernel = own->kernels;
  while (strcmp(kernel->name, name) != 0)
    kernel++;
  bool is_by_lanes = kernel->form == FORM_ONE_THREAD ||
                     (kernel->form == FORM_LOOP && kernel->share == SHARE_LANES);
  *traits = (struct kernel_traits){.style = kernel->form == FORM_TEAMS ? STYLE_GENERIC
                                            : is_by_lanes              ? STYLE_SPMD
                                                                       : STYLE_WARP_FOR_THREAD,
                                   .details = kernel};
  if (kernel->form == FORM_GCC)
    INFO(INFO_LAUNCH, image->device->number, "%s runs on gcc's device runtime, since %s", name,
         kernel->refusal);
  return NULL;
}

// The region loops over the teams that a block stands for, so any number of blocks is right.
static uint32_t choose_blocks(struct kernel *kernel, const struct grid_request *request,
                              const struct plugin_launch *launch) {
  uint32_t asked = request->teams[0] ?: (uint32_t)kernel->image->device->default_teams;
  return asked == NO_TEAMS ? 1 : smaller(grid_resident_teams(kernel, launch), asked ?: UINT32_MAX);
}

static void choose_for_gcc(struct kernel *kernel, const struct grid_request *request,
                           struct plugin_launch *launch) {
  const struct ptx_kernel *details = kernel->traits.details;
  uint32_t most_threads = larger(kernel->properties.max_threads / WARP_LANES, 1);
  uint32_t threads = smaller(launch->thread_limit ?: USUAL_THREADS, most_threads);
  launch->dynamic_shared_bytes = SHARED_POOL_BYTES;
  launch->threads[0] = WARP_LANES * threads;
  launch->teams[0] = smaller(choose_blocks(kernel, request, launch),
                             larger(MOST_STACK_BYTES / (threads * details->stack_bytes), 1));
  launch->threads[0] = WARP_LANES;
  launch->threads[1] = threads;
}

static void choose_for_teams(struct kernel *kernel, const struct grid_request *request,
                             struct plugin_launch *launch) {
  const struct ptx_kernel *details = kernel->traits.details;
  uint32_t workers = !details->has_workers                  ? 0
                     : !details->has_teams                  ? LONE_TEAM_WORKERS
                     : launch->thread_limit > USUAL_WORKERS ? MORE_WORKERS
                                                            : USUAL_WORKERS;
  // A thread of a `simd` loop is a warp, and there should be as many as on gcc's runtime.
  if (details->has_simd)
    workers = larger(workers, (size_t)WARP_LANES *
                                  smaller(launch->thread_limit ?: USUAL_THREADS, WARP_LANES));
  launch->threads[0] = smaller(WARP_LANES + workers, kernel->properties.max_threads & -WARP_LANES);
  launch->teams[0] = details->has_teams ? choose_blocks(kernel, request, launch) : 1;
}

static void choose_grid(struct kernel *kernel, const struct grid_request *request,
                        struct plugin_launch *launch) {
  enum ptx_form form = ((const struct ptx_kernel *)kernel->traits.details)->form;
  launch->thread_limit =
      request->threads[0] ?: (uint32_t)kernel->image->device->default_team_threads;
  if (form == FORM_GCC) {
    choose_for_gcc(kernel, request, launch);
  } else if (form == FORM_TEAMS) {
    choose_for_teams(kernel, request, launch);
  } else if (form == FORM_LOOP) {
    launch->threads[0] = FLAT_BLOCK;
    launch->teams[0] = grid_resident_teams(kernel, launch);
  } else if (form == FORM_ONE_WARP) {
    launch->threads[0] = WARP_LANES;
  }
}

static void fit_to_arguments(const struct kernel *kernel, const struct items *items,
                             struct plugin_launch *launch) {
  const struct ptx_kernel *details = kernel->traits.details;
  if (details->form != FORM_LOOP)
    return;
  void *word = NULL;
  uint32_t index = 0;
  FOR_EACH(item, items) {
    if (item->modifiers & MAP_PARAMETER && index++ == details->trips.word)
      word = item_device_base(item);
  }
  launch->teams[0] =
      ptx_choose_blocks(details, (uintptr_t)word, kernel->image->device->properties.multiprocessors,
                        launch->teams[0]);
}

static failure upload_arguments(struct batch *batch, const struct plugin_launch *launch,
                                void **address) {
  size_t size = launch->argument_count * sizeof *launch->arguments;
  if (!size)
    return NULL;
  struct block *block;
  TRY(memory_require(batch->device, MEMORY_DEVICE, size, "a kernel's arguments", &block));
  block_push(&batch->blocks, block);
  *address = block->address;
  struct segment segment = {(char *)launch->arguments, block->address, .size = size};
  return transfer(batch, COPY_TO_DEVICE, &(struct segments){&segment, 1, 1});
}

// Orders the batch after the image's previous kernel on gcc's runtime, and returns with `turn_lock`
// held unless it fails. Allocating the stacks may wait, so it is done without the lock.
static failure take_turn(struct batch *batch, struct gcc_image *own, size_t stack_bytes) {
  lock(&own->turn_lock);
  if (!own->stacks || own->stacks->size < stack_bytes) {
    unlock(&own->turn_lock);
    struct block *spare;
    TRY(memory_require(batch->device, MEMORY_DEVICE, stack_bytes, "soft stacks", &spare));
    lock(&own->turn_lock);
    block_keep_larger(&own->stacks, spare, &batch->blocks);
  }
  batch_order_after(batch, own->last_turn);
  return NULL;
}

static failure launch_on_runtime(struct batch *batch, const struct kernel *kernel,
                                 struct plugin_launch *request, const char *location) {
  struct gcc_image *own = kernel->image->front_end_data;
  size_t stack_bytes = ((const struct ptx_kernel *)kernel->traits.details)->stack_bytes;
  void *arguments = NULL;
  TRY(upload_arguments(batch, request, &arguments));
  TRY(take_turn(batch, own, stack_bytes * request->teams[0] * request->threads[1]));
  struct plugin_launch launch = *request;
  launch.arguments = (void *[]){arguments, own->stacks->address, (void *)stack_bytes};
  launch.argument_count = 3;
  failure failed = launch_submit(batch, kernel, &launch, location);
  own->last_turn = batch->ticket;
  unlock(&own->turn_lock);
  return failed;
}

static failure launch_kernel(struct batch *batch, const struct kernel *kernel,
                             struct plugin_launch *launch, const char *location) {
  const struct ptx_kernel *details = kernel->traits.details;
  if (details->form == FORM_GCC)
    return launch_on_runtime(batch, kernel, launch, location);
  if (launch->argument_count < details->word_count)
    return fail("kernel %s reads %u arguments, but was given %u", kernel->name, details->word_count,
                launch->argument_count);
  struct plugin_launch flat = *launch;
  flat.argument_count = details->word_count;
  if (details->form == FORM_TEAMS) {
    *--flat.arguments = (void *)(uintptr_t)flat.thread_limit;
    flat.argument_count++;
  }
  return launch_submit(batch, kernel, &flat, location);
}

const struct front_end nvptx_front_end = {.translate_image = translate_image,
                                          .prepare_image = prepare_image,
                                          .finish_image = finish_image,
                                          .describe_kernel = describe_kernel,
                                          .choose_grid = choose_grid,
                                          .fit_to_arguments = fit_to_arguments,
                                          .launch = launch_kernel};

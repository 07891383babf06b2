// gcc's target constructs, as libomp passes them on.
#include "abi/gcc/items.h"
#include "abi/gcc/libraries.h"
#include "abi/gcc/process_exit.h"
#include "abi/interop.h"
#include "abi/limits.h"
#include "abi/select.h"
#include "construct/construct.h"
#include "program/registry.h"
#include "tool/hook.h"

#include <string.h>

struct item_array {
  const struct item *items;
  size_t count;
};

static failure copy_items(struct items *items, const void *arguments) {
  const struct item_array *array = arguments;
  FOR_EACH(item, array) { *SMALL_LIST_APPEND(items) = *item; }
  return NULL;
}

// Moves the items to `room`.
static struct item_array keep_items(struct items *items, struct item *room) {
  struct item_array kept = {memcpy(room, items->items, items->count * sizeof *room), items->count};
  SMALL_LIST_RELEASE(items);
  return kept;
}

static struct construct_request request_for(enum construct_kind kind,
                                            const struct item_array *items) {
  return (struct construct_request){kind, .arguments = items, sizeof *items,
                                    .items.decode = copy_items};
}

// ---- target data -------------------------------------------------------------------------------

// The end of the construct has no arguments. Tasks from gcc stay on one thread and nest there, so
// each thread has one stack of these.
struct data_region {
  struct data_region *outer;
  struct device *device; // NULL for the host
  struct item_array kept;
  struct item items[];
};

static _Thread_local struct data_region *innermost_data;

static void begin_data(struct device *device, struct items *items) {
  struct data_region *region = host_allocate(sizeof *region + items->count * sizeof(struct item));
  *region = (struct data_region){innermost_data, device, keep_items(items, region->items)};
  innermost_data = region;
  const struct construct_request request = request_for(CONSTRUCT_ENTER, &region->kept);
  if (device)
    construct_run(device, &request);
}

// There is no record of a construct that began before the first image was registered.
static void end_data(void) {
  struct data_region *region = innermost_data;
  if (!region)
    return;
  innermost_data = region->outer;
  for (size_t index = 0; index < region->kept.count; index++)
    region->items[index].modifiers &= ~MAP_PRESENT;
  const struct construct_request request = request_for(CONSTRUCT_EXIT, &region->kept);
  if (region->device)
    construct_run(region->device, &request);
  free(region);
}

// ---- Target tasks ------------------------------------------------------------------------------

// The copies of the firstprivate variables follow the items.
struct task_data {
  struct device *device;
  struct construct_request request;
  atomic_bool *has_read_stack; // or NULL
  struct item_array kept;
  struct item items[];
};

static void run_task(void *argument) {
  ENTRY_SCOPE(.state = ompt_state_wait_target);
  struct task_data *data = argument;
  if (data->request.nowait && data->device->plugin->is_asynchronous)
    data->request.task = tomte_link_target_task();
  // With unified memory the kernel itself reads the stack.
  if (construct_run(data->device, &data->request) && data->has_read_stack &&
      !registry_requires(REQUIRES_SHARED_MEMORY))
    atomic_store_explicit(data->has_read_stack, true, memory_order_release);
}

static void submit_task(struct device *device, const struct construct_request *request,
                        const struct gcc_construct *construct, struct gcc_items *decoded) {
  size_t count = decoded->items.count;
  struct task_data *data = tomte_link_create_gcc_task(
      run_task, sizeof *data + count * sizeof(struct item) + decoded->private_bytes);
  if (decoded->private_bytes) {
    SMALL_LIST_RELEASE(&decoded->items);
    (void)gcc_items_decode(decoded, construct, (char *)(data->items + count));
    assert(decoded->items.count == count);
  }
  atomic_bool has_read_stack = false;
  *data = (struct task_data){
      device, *request, construct->nowait && decoded->may_read_temporaries ? &has_read_stack : NULL,
      keep_items(&decoded->items, data->items)};
  data->request.arguments = &data->kept;
  tomte_link_submit_gcc_task(data, device->number, construct, data->has_read_stack);
}

// ---- Every construct ---------------------------------------------------------------------------

static struct grid_request grid_of(const struct gcc_construct *construct) {
  uint32_t teams = construct->teams > 0 ? construct->teams : 0;
  return (struct grid_request){
      .teams = {construct->teams == GCC_NO_TEAMS_CONSTRUCT ? NO_TEAMS : teams},
      .threads = {construct->thread_limit > 0 ? construct->thread_limit : 0}};
}

static void run_on_device(struct device *device, const struct gcc_construct *construct,
                          const struct region *region, struct gcc_items *decoded) {
  static const enum construct_kind kinds[] = {[GCC_TARGET] = CONSTRUCT_TARGET,
                                              [GCC_ENTER_DATA] = CONSTRUCT_ENTER,
                                              [GCC_EXIT_DATA] = CONSTRUCT_EXIT,
                                              [GCC_UPDATE] = CONSTRUCT_UPDATE};
  const struct item_array items = {decoded->items.items, decoded->items.count};
  struct construct_request request = request_for(kinds[construct->kind], &items);
  request.nowait = construct->nowait;
  request.region = region;
  request.grid = grid_of(construct);
  if (construct->nowait || construct->depend || decoded->needs_private_room) {
    submit_task(device, &request, construct, decoded);
  } else {
    construct_run(device, &request);
    SMALL_LIST_RELEASE(&decoded->items);
  }
}

static bool is_mandatory(void) { return tomte_link_settings()->policy == OFFLOAD_MANDATORY; }

// Returns NULL if the device will do. `region` is NULL for a construct that has none.
static const char *explain_unfit_device(const struct device *device, void (*region)(void *)) {
  const char *reason = gcc_explain_missing_code(device);
  if (reason)
    return reason;
  if (region && !registry_find_region((void *)region))
    return "the region's program or library has no usable code for NVIDIA GPUs, or is running "
           "its constructors or destructors";
  // Registered memory (mapping/reach.h) serves only some of the programs that work on libgomp.
  if (registry_requires(REQUIRES_SHARED_MEMORY) && !device->properties.reads_host_memory &&
      !is_mandatory())
    return "the program requires unified_shared_memory, and the GPU cannot reach pageable host "
           "memory. With OMP_TARGET_OFFLOAD=mandatory it runs there all the same, and can use "
           "the memory that its constructs name";
  return NULL;
}

// As in select_for_construct. Like libgomp, this leaves to the host what the device cannot run, but
// it says so.
static bool select_device(int number, void (*region)(void *), struct device **device) {
  *device = NULL;
  if (number == GCC_HOST_DEVICE || gcc_exit_has_ended_devices())
    return true;
  if (!select_for_construct(NULL, number, device))
    return false;
  const char *reason = *device ? explain_unfit_device(*device, region) : NULL;
  if (!reason)
    return true;
  number = (*device)->number;
  *device = NULL;
  if (is_mandatory()) {
    tomte_link_error(
        NULL, "OMP_TARGET_OFFLOAD is mandatory, but a construct from gcc cannot use device %d: %s",
        number, reason);
    return false;
  }
  tomte_link_warn(NULL, "running a construct from gcc on the host instead of device %d: %s", number,
                  reason);
  return true;
}

static bool run(const struct gcc_construct *construct) {
  struct device *device;
  bool is_abandoned = !select_device(construct->device, construct->region, &device);
  const struct region *region = NULL;
  if (construct->kind == GCC_TARGET && !is_abandoned) {
    region = registry_find_region((void *)construct->region);
    if (limits_answer_probe(NULL, device, region))
      return true;
  }
  struct gcc_items decoded;
  SMALL_LIST_INIT(&decoded.items);
  failure failed = device ? gcc_items_decode(&decoded, construct, NULL) : NULL;
  if (construct->kind == GCC_DATA)
    begin_data(failed ? NULL : device, &decoded.items);
  else if (device && !failed)
    run_on_device(device, construct, region, &decoded);
  else
    SMALL_LIST_RELEASE(&decoded.items);
  if (failed)
    tomte_link_error(NULL, "%s", failed);
  return device || is_abandoned;
}

static void *create_interop(int number, bool with_queue) {
  struct device *device;
  return select_device(number, NULL, &device) && device ? interop_create(NULL, device, with_queue)
                                                        : NULL;
}

static void use_interop(void *object) { interop_use(NULL, object); }
static void destroy_interop(void *object) { interop_destroy(NULL, object); }

const struct gcc_front_end tomte_link_gcc_front_end = {
    gcc_expect_image, gcc_register_image, gcc_unregister_image, run,
    end_data,         create_interop,     use_interop,          destroy_interop};

// The entry points for target constructs.
#include "abi/clang/items.h"
#include "abi/clang/release.h"
#include "abi/export.h"
#include "abi/limits.h"
#include "abi/select.h"
#include "construct/construct.h"
#include "program/registry.h"
#include "program/task_bodies.h"
#include "tool/hook.h"

// Clang gives a target task a body of its own for each outcome of an `if` clause. So a body that
// has come here once comes here on every run, and does nothing else unless it is told to run the
// region on the host.
static struct target_task *task_to_hold(const struct device *device, bool nowait) {
  struct target_task *task =
      nowait && device->plugin->is_asynchronous ? tomte_link_target_task() : NULL;
  if (task)
    task_bodies_declare(tomte_link_target_task_body(task));
  return task;
}

static inline struct construct_request request_for(enum construct_kind kind,
                                                   const struct device *device,
                                                   const char *location,
                                                   const struct map_arguments *arguments) {
  return (struct construct_request){kind,
                                    arguments->is_nowait,
                                    location,
                                    task_to_hold(device, arguments->is_nowait),
                                    arguments,
                                    sizeof *arguments,
                                    .items = items_source(arguments)};
}

enum { DONE = 0, RUN_ON_HOST = -1 };

static void refuse_arguments(const char *location, uint32_t version) {
  if (release_of_argument_version(version))
    tomte_link_error(location,
                     "this target region's arguments have version %u, so it was compiled by one "
                     "release of clang and linked by another; use the same for both",
                     version);
  else
    tomte_link_error(
        location, "this target region's arguments have the unknown version %u; " USE_KNOWN_RELEASE,
        version);
}

// The teams and threads are in `arguments` too, in three dimensions.
EXPORT int __tgt_target_kernel(const struct ident *ident, int64_t number, int32_t teams,
                               int32_t threads, const void *region_id,
                               const struct kernel_arguments *arguments) {
  const char *location = location_of(ident);
  ENTRY_SCOPE(.location = location, .state = ompt_state_wait_target);
  const struct region *region = registry_find_region(region_id);
  const struct release *release = region ? release_of_library(region->library)
                                         : release_of_argument_version(arguments->version);
  if (!release || !release_has_argument_version(release, arguments->version)) {
    refuse_arguments(location, arguments->version);
    return DONE;
  }
  struct device *device;
  if (!select_for_construct(location, number, &device) ||
      limits_answer_probe(location, device, region))
    return DONE;
  if (!device)
    return RUN_ON_HOST;
  const struct map_arguments items = {arguments->count - release->hidden_items,
                                      arguments->flags & KERNEL_NOWAIT,
                                      arguments->bases,
                                      arguments->begins,
                                      arguments->sizes,
                                      arguments->types,
                                      arguments->names,
                                      arguments->mappers};
  struct construct_request request = request_for(CONSTRUCT_TARGET, device, location, &items);
  request.region = region;
  request.grid = (struct grid_request){
      .teams = {teams, arguments->teams[1], arguments->teams[2]},
      .threads = {threads > 0 ? threads : 0, arguments->threads[1], arguments->threads[2]},
      .dynamic_shared_bytes = arguments->dynamic_shared_bytes,
      .trip_count = arguments->trip_count};
  construct_run(device, &request);
  return DONE;
}

static void run_data_construct(enum construct_kind kind, const char *location, int64_t number,
                               const struct map_arguments *arguments) {
  struct device *device;
  if (!select_for_construct(location, number, &device) || !device)
    return;
  const struct construct_request request = request_for(kind, device, location, arguments);
  construct_run(device, &request);
}

static ompt_state_t state_in(enum construct_kind kind) {
  return kind == CONSTRUCT_UPDATE ? ompt_state_wait_target_update : ompt_state_wait_target_map;
}

// The nowait forms take four more arguments, for dependences, which clang leaves empty.
#define DATA_CONSTRUCT(name, kind, nowait)                                                         \
  EXPORT void name(const struct ident *ident, int64_t number, int32_t count, void **bases,         \
                   void **begins, const int64_t *sizes, const uint64_t *types,                     \
                   const char *const *names, void *const *mappers) {                               \
    ENTRY_SCOPE(.location = location_of(ident), .state = state_in(kind));                          \
    run_data_construct(                                                                            \
        kind, location_of(ident), number,                                                          \
        &(struct map_arguments){count, nowait, bases, begins, sizes, types, names, mappers});      \
  }

DATA_CONSTRUCT(__tgt_target_data_begin_mapper, CONSTRUCT_ENTER, false)
DATA_CONSTRUCT(__tgt_target_data_begin_nowait_mapper, CONSTRUCT_ENTER, true)
DATA_CONSTRUCT(__tgt_target_data_end_mapper, CONSTRUCT_EXIT, false)
DATA_CONSTRUCT(__tgt_target_data_end_nowait_mapper, CONSTRUCT_EXIT, true)
DATA_CONSTRUCT(__tgt_target_data_update_mapper, CONSTRUCT_UPDATE, false)
DATA_CONSTRUCT(__tgt_target_data_update_nowait_mapper, CONSTRUCT_UPDATE, true)

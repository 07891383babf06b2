// The entry points for target constructs, and for registering the code that holds them.
#include "abi/compiler.h"
#include "abi/limits.h"
#include "abi/select.h"
#include "construct/construct.h"
#include "program/lifecycle.h"

EXPORT void __tgt_register_lib(const struct library_descriptor *descriptor) {
  lifecycle_register(descriptor);
}

EXPORT void __tgt_unregister_lib(const struct library_descriptor *descriptor) {
  lifecycle_unregister(descriptor);
}

enum { DONE = 0, RUN_ON_HOST = -1 };

// The teams and threads are in `arguments` too, in three dimensions.
EXPORT int __tgt_target_kernel(const struct ident *ident, int64_t number, int32_t teams,
                               int32_t threads, const void *region_id,
                               const struct kernel_arguments *arguments) {
  const char *location = location_of(ident);
  ENTRY_SCOPE(.location = location, .state = ompt_state_wait_target);
  if (arguments->version != KERNEL_ARGUMENTS_VERSION) {
    tomte_link_error(location,
                     "this target region's arguments have version %u, but only version %d is "
                     "known; build the program with clang 19 or 22",
                     arguments->version, KERNEL_ARGUMENTS_VERSION);
    return DONE;
  }
  struct device *device;
  if (!select_for_construct(location, number, &device) ||
      limits_answer_probe(location, device, region_id))
    return DONE;
  if (!device)
    return RUN_ON_HOST;
  struct construct_request request = {
      .kind = CONSTRUCT_TARGET,
      .nowait = arguments->flags & KERNEL_NOWAIT,
      .location = location,
      .arguments = {arguments->count, arguments->bases, arguments->begins, arguments->sizes,
                    arguments->types, arguments->names, arguments->mappers},
      .region_id = region_id,
      .grid = {.teams = {teams, arguments->teams[1], arguments->teams[2]},
               .threads = {threads > 0 ? threads : 0, arguments->threads[1], arguments->threads[2]},
               .dynamic_shared_bytes = arguments->dynamic_shared_bytes,
               .trip_count = arguments->trip_count}};
  construct_run(device, &request);
  return DONE;
}

static void run_data_construct(enum construct_kind kind, bool nowait, const struct ident *ident,
                               int64_t number, struct map_arguments arguments) {
  struct construct_request request = {kind, nowait, location_of(ident), .arguments = arguments};
  struct device *device;
  if (select_for_construct(request.location, number, &device) && device)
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
        kind, nowait, ident, number,                                                               \
        (struct map_arguments){count, bases, begins, sizes, types, names, mappers});               \
  }

DATA_CONSTRUCT(__tgt_target_data_begin_mapper, CONSTRUCT_ENTER, false)
DATA_CONSTRUCT(__tgt_target_data_begin_nowait_mapper, CONSTRUCT_ENTER, true)
DATA_CONSTRUCT(__tgt_target_data_end_mapper, CONSTRUCT_EXIT, false)
DATA_CONSTRUCT(__tgt_target_data_end_nowait_mapper, CONSTRUCT_EXIT, true)
DATA_CONSTRUCT(__tgt_target_data_update_mapper, CONSTRUCT_UPDATE, false)
DATA_CONSTRUCT(__tgt_target_data_update_nowait_mapper, CONSTRUCT_UPDATE, true)

EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size,
                                        uint64_t type, const char *name) {
  items_add_component(handle, base, begin, size, type, name);
}

EXPORT int64_t __tgt_mapper_num_components(void *handle) {
  return (int64_t)items_count_components(handle);
}

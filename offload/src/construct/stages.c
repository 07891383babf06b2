#include "construct/stages.h"

#include "base/info.h"
#include "construct/launch.h"
#include "device/wait.h"
#include "mapping/query.h"
#include "mapping/report.h"
#include "program/loader.h"

// A program that is this far ahead of its device gains nothing by pinning more memory.
enum { MOST_STAGED_BYTES = 64 * MIB };

static void release(struct batch *batch) { maps_release(&((struct construct *)batch)->maps); }

void stages_init(struct construct *construct, struct device *device,
                 const struct construct_request *request, bool deferred) {
  batch_init(&construct->batch, device, deferred);
  construct->batch.on_retire = release;
  construct->batch.has_kernel = request->kind == CONSTRUCT_TARGET;
  struct maps *maps = &construct->maps;
  maps_init(maps, &construct->batch);
  maps->for_kernel = request->kind == CONSTRUCT_TARGET;
  maps->shares_host_memory = registry_requires(REQUIRES_SHARED_MEMORY);
  maps->may_block = !deferred;
  maps->may_be_late = request->nowait;
  construct->request = *request;
  construct->stage = STAGE_PREPARE;
  OBSERVE(tool_target_init(&construct->observed, device, deferred));
}

// A launch that cannot be met is refused here, before anything is mapped.
static failure prepare(struct construct *construct) {
  const struct construct_request *request = &construct->request;
  struct device *device = construct->batch.device;
  failure failed = loader_prepare(device);
  if (failed)
    return failed;
  if (construct->batch.deferred)
    wait_for_staging(device, MOST_STAGED_BYTES);
  if (request->kind != CONSTRUCT_TARGET)
    return NULL;
  failed = loader_find_kernel(device, request->region_id, &construct->kernel);
  return failed ? failed
                : grid_choose(construct->kernel, &request->grid, request->location,
                              &construct->launch);
}

static void print_items(const struct construct *construct) {
  static const char *const names[] = {"target", "enter data", "exit data", "update"};
  const struct items *items = &construct->maps.items;
  int number = construct->batch.device->number;
  info_print(number, "%s at %s with %u items", names[construct->request.kind],
             label_location(construct->request.location).text, construct->request.arguments.count);
  for (size_t index = 0; index < items->count; index++) {
    const struct item *item = &items->items[index];
    info_print(number, "  %s(%s), %zu bytes%s", item_clause(item), label_variable(item->name).text,
               item->size, item->type & MAP_IMPLICIT ? ", implicit" : "");
  }
}

static struct obstacle decode(struct construct *construct) {
  const struct map_arguments *arguments = &construct->request.arguments;
  // A mapper may read what a predecessor has yet to copy back.
  device_ticket pending = items_have_mappers(arguments) ? batch_pending(&construct->batch) : 0;
  if (pending)
    return (struct obstacle){.ticket = pending};
  failure failed = items_decode(&construct->maps.items, arguments);
  if (info_wanted(INFO_ARGUMENTS))
    print_items(construct);
  return (struct obstacle){.failed = failed};
}

static void return_addresses(struct construct *construct) {
  const struct items *items = &construct->maps.items;
  for (size_t index = 0; index < items->count; index++) {
    const struct item *item = &items->items[index];
    if (item->type & MAP_RETURN && item->argument >= 0)
      construct->request.arguments.bases[item->argument] = item->device_base;
  }
}

static failure launch(struct construct *construct) {
  return launch_kernel(&construct->batch, construct->kernel, construct->launch,
                       &construct->maps.items, construct->request.location);
}

// Without a teams construct there is one team, and without num_teams the request is 0.
static HOOK failure launch_observed(struct construct *construct) {
  uint32_t requested = construct->request.grid.teams[0];
  struct tool_operation kernel = {.requested_teams = requested == NO_TEAMS ? 1 : requested,
                                  .granted_teams = construct->launch.teams[0]};
  // Host code forks its own teams, as many as it asks for.
  if (construct->batch.device->plugin->runs_host_code)
    kernel.granted_teams = larger(kernel.requested_teams, 1);
  tool_operation_begin(&kernel);
  struct span *span = tool_span_create();
  trace_open(span, &construct->batch);
  failure failed = launch(construct);
  trace_close(span);
  tool_operation_end(&kernel, failed ? NULL : span);
  trace_submit(span);
  return failed;
}

static struct obstacle enter(struct construct *construct) {
  struct obstacle obstacle = maps_enter(&construct->maps);
  if (obstructed(obstacle))
    return obstacle;
  OBSERVE(report_maps(&construct->maps, false));
  if (info_wanted(INFO_TABLE))
    query_print_table(construct->batch.device);
  if (construct->request.kind == CONSTRUCT_ENTER) {
    return_addresses(construct);
    return obstacle;
  }
  obstacle.failed = OBSERVED ? launch_observed(construct) : launch(construct);
  if (obstacle.failed) {
    OBSERVE(report_deletions(&construct->maps, true));
    maps_withdraw(&construct->maps);
  }
  return obstacle;
}

static struct obstacle take_stage(struct construct *construct) {
  switch (construct->stage) {
  case STAGE_PREPARE:
    return (struct obstacle){.failed = prepare(construct)};
  case STAGE_DECODE:
    return decode(construct);
  case STAGE_ENTER:
    return enter(construct);
  case STAGE_EXIT:
    return maps_exit(&construct->maps);
  default:
    return maps_update(&construct->maps);
  }
}

static int next_stage(const struct construct *construct) {
  static const int after_decoding[] = {[CONSTRUCT_TARGET] = STAGE_ENTER,
                                       [CONSTRUCT_ENTER] = STAGE_ENTER,
                                       [CONSTRUCT_EXIT] = STAGE_EXIT,
                                       [CONSTRUCT_UPDATE] = STAGE_UPDATE};
  if (construct->stage == STAGE_PREPARE)
    return STAGE_DECODE;
  if (construct->stage == STAGE_DECODE)
    return after_decoding[construct->request.kind];
  return construct->stage == STAGE_ENTER && construct->maps.for_kernel ? STAGE_EXIT : STAGE_DONE;
}

static HOOK void report_stage(struct construct *construct) {
  static const ompt_target_t kinds[] = {[CONSTRUCT_TARGET] = ompt_target,
                                        [CONSTRUCT_ENTER] = ompt_target_enter_data,
                                        [CONSTRUCT_EXIT] = ompt_target_exit_data,
                                        [CONSTRUCT_UPDATE] = ompt_target_update};
  const struct construct_request *request = &construct->request;
  if (construct->stage == STAGE_PREPARE)
    tool_target_begin(&construct->observed,
                      kinds[request->kind] +
                          (request->nowait ? ompt_target_nowait - ompt_target : 0));
  if (construct->stage == STAGE_EXIT && request->kind == CONSTRUCT_EXIT)
    report_maps(&construct->maps, true);
  if (construct->stage == STAGE_EXIT)
    report_deletions(&construct->maps, false);
}

static struct obstacle advance(struct construct *construct) {
  for (; construct->stage != STAGE_DONE; construct->stage = next_stage(construct)) {
    struct obstacle obstacle = take_stage(construct);
    if (obstructed(obstacle))
      return obstacle;
    OBSERVE(report_stage(construct));
  }
  return (struct obstacle){0};
}

struct obstacle stages_advance(struct construct *construct) {
  struct tool_target *outer = OBSERVED ? tool_target_select(&construct->observed) : NULL;
  struct obstacle obstacle = advance(construct);
  OBSERVE(tool_target_select(outer));
  // After a kernel's fault the driver fails every call, which is no error of this construct.
  if (obstacle.failed && !construct->batch.device->lost_in_fork)
    fault_check(construct->batch.device);
  return obstacle;
}

device_ticket stages_seal(struct construct *construct, void (*finish)(struct completion *)) {
  device_ticket ticket = batch_begin_seal(&construct->batch);
  maps_publish(&construct->maps, ticket);
  batch_end_seal(&construct->batch, finish);
  return ticket;
}

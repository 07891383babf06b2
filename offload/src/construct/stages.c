#include "construct/stages.h"

#include "base/info.h"
#include "construct/ahead.h"
#include "construct/routine.h"
#include "device/lead.h"
#include "device/privacy.h"
#include "device/wait.h"
#include "issue/issue.h"
#include "issue/report.h"
#include "mapping/query.h"
#include "mapping/reach.h"
#include "program/loader.h"
#include "tomte_checker.h"

// A program that is this far ahead of its device gains nothing by pinning more memory.
enum { MOST_STAGED_BYTES = 64 * MIB };

struct stage {
  struct obstacle (*take)(struct construct *);
};

static HOOK void report_beginning(struct construct *construct) {
  static const ompt_target_t kinds[] = {[CONSTRUCT_TARGET] = ompt_target,
                                        [CONSTRUCT_ENTER] = ompt_target_enter_data,
                                        [CONSTRUCT_EXIT] = ompt_target_exit_data,
                                        [CONSTRUCT_UPDATE] = ompt_target_update};
  const struct construct_request *request = construct->request;
  tool_target_begin(&construct->observed,
                    kinds[request->kind] +
                        (request->nowait ? ompt_target_nowait - ompt_target : 0));
}

static failure choose_launch(struct construct *construct) {
  const struct construct_request *request = construct->request;
  struct planned_launch *launch = construct->transaction.plan.launch = &construct->launch;
  launch->location = request->location;
  // Without a teams construct there is one team, and without num_teams the request is 0.
  launch->requested_teams = request->grid.teams[0] == NO_TEAMS ? 1 : request->grid.teams[0];
  TRY(loader_find_kernel(construct->batch.device, request->region, &launch->kernel));
  return grid_choose(launch->kernel, &request->grid, request->location, &launch->request);
}

// A launch that cannot be met is refused here, before anything is mapped.
static struct obstacle prepare(struct construct *construct) {
  struct device *device = construct->batch.device;
  failure failed = loader_prepare(device);
  if (!failed && construct->batch.deferred)
    wait_for_staging(device, MOST_STAGED_BYTES);
  if (!failed && construct->request->kind == CONSTRUCT_TARGET)
    failed = choose_launch(construct);
  if (!failed)
    OBSERVE(report_beginning(construct));
  return obstacle_of_failure(failed);
}

static HOOK void print_items(const struct construct *construct) {
  static const char *const names[] = {"target", "enter data", "exit data", "update"};
  const struct items *items = &construct->transaction.plan.items;
  int number = construct->batch.device->number;
  info_print(number, "%s at %s with %zu items", names[construct->request->kind],
             label_location(construct->request->location).text, items->count);
  FOR_EACH(item, items) {
    info_print(number, "  %s(%s), %zu bytes%s", item_clause(item), label_variable(item->name).text,
               item->size, item->modifiers & MAP_IMPLICIT ? ", implicit" : "");
  }
}

static struct obstacle decode(struct construct *construct) {
  const struct construct_request *request = construct->request;
  const struct batch *batch = &construct->batch;
  if (batch->deferred)
    UNLESS_OBSTRUCTED(obstacle_of_ticket(
        request->items.runs_program_code ? batch_pending(batch) : batch_foreign_obstacle(batch)));
  failure failed = request->items.decode(&construct->transaction.plan.items, request->arguments);
  if (info_wanted(INFO_ARGUMENTS))
    print_items(construct);
  return obstacle_of_failure(failed);
}

static failure issue(struct construct *construct) {
  // Without a kinship any mark that is owed comes first, so that a thread which waits for earlier
  // work does not also wait for this copy.
  if (plan_has_unissued(&construct->transaction.plan, STEP_DOWNLOAD))
    construct->batch.kinship = 0;
  return issue_plan(&construct->transaction.plan, &construct->batch);
}

static bool needs_reach(const struct construct *construct) {
  return construct->transaction.memory_model == MEMORY_UNIFIED &&
         !construct->batch.device->properties.reads_host_memory;
}

static struct obstacle enter(struct construct *construct) {
  struct transaction *transaction = &construct->transaction;
  UNLESS_OBSTRUCTED(transaction_enter(transaction));
  failure failed = issue(construct);
  if (failed) {
    transaction_withdraw(transaction);
    return obstacle_of_failure(failed);
  }
  transaction_settle(transaction, construct->batch.ticket);
  OBSERVE(report_maps(transaction, false));
  if (info_wanted(INFO_TABLE))
    query_print_table(construct->batch.device);
  return NO_OBSTACLE;
}

static struct obstacle withdraw_if(struct construct *construct, failure failed) {
  if (failed) {
    transaction_withdraw(&construct->transaction);
    OBSERVE(report_deletions(&construct->transaction.plan, construct->batch.device));
  }
  return obstacle_of_failure(failed);
}

static struct obstacle finish_entry(struct construct *construct) {
  const struct items *items = &construct->transaction.plan.items;
  FOR_EACH(item, items) {
    if (!item->result)
      continue;
    privacy_end();
    // Another thread may have extended the lead since this construct began.
    batch_order_after(&construct->batch, lead_ticket(construct->batch.device));
    TELL_CHECKER(giving_address);
    *item->result =
        item->modifiers & MAP_NULL_IF_ABSENT && !item->mapping ? NULL : item_device_base(item);
  }
  return withdraw_if(construct,
                     needs_reach(construct) ? reach_keep(construct->batch.device, items) : NULL);
}

static failure issue_launch(void *argument) {
  struct construct *construct = argument;
  struct kernel *kernel = construct->launch.kernel;
  bool is_new = !atomic_load_explicit(&kernel->has_been_launched, memory_order_relaxed);
  // These launches are not held in the outbox. Output and STOP must not be delayed, and if the
  // driver refuses a kernel's first launch, that must be an error of this construct.
  if (is_new || kernel->properties.may_print || kernel->image->may_stop_program)
    construct->batch.kinship = 0;
  plan_add(&construct->transaction.plan, STEP_LAUNCH, NULL, NULL);
  TRY(issue(construct));
  if (is_new)
    atomic_store_explicit(&kernel->has_been_launched, true, memory_order_relaxed);
  return NULL;
}

static struct obstacle launch(struct construct *construct) {
  if (construct->may_run_ahead)
    UNLESS_OBSTRUCTED(ahead_before_launch(construct));
  return withdraw_if(construct, needs_reach(construct)
                                    ? reach_around_kernel(&construct->batch,
                                                          &construct->transaction.plan.items,
                                                          issue_launch, construct)
                                    : issue_launch(construct));
}

static struct obstacle leave(struct construct *construct) {
  struct transaction *transaction = &construct->transaction;
  UNLESS_OBSTRUCTED(transaction_exit(transaction));
  UNLESS_OBSTRUCTED(obstacle_of_failure(issue(construct)));
  if (construct->request->kind == CONSTRUCT_EXIT)
    OBSERVE(report_maps(transaction, true));
  OBSERVE(report_deletions(&transaction->plan, construct->batch.device));
  return NO_OBSTACLE;
}

// Predecessors may still be using the memory.
static struct obstacle end_reach(struct construct *construct) {
  if (!needs_reach(construct))
    return NO_OBSTACLE;
  UNLESS_OBSTRUCTED(obstacle_of_ticket(batch_pending(&construct->batch)));
  reach_let_go(&construct->transaction.plan.items);
  return NO_OBSTACLE;
}

static struct obstacle update(struct construct *construct) {
  UNLESS_OBSTRUCTED(transaction_update(&construct->transaction));
  if (construct->transaction.plan.copying == COPIES_SERVED)
    OBSERVE(report_served_items(&construct->transaction.plan, construct->batch.device));
  return obstacle_of_failure(issue(construct));
}

// Only a copy in which the host takes no part is queued, and not under a tool, which is given the
// host's times for it.
static struct obstacle copy(struct construct *construct) {
  const struct routine_copy *request = construct->request->arguments;
  struct batch *batch = &construct->batch;
  failure failed;
  if (!OBSERVED && request->copy.from && copy_stays_on_devices(&request->copy)) {
    UNLESS_OBSTRUCTED(obstacle_of_ticket(batch_foreign_obstacle(batch)));
    failed = copy_submit(batch, &request->copy);
  } else {
    UNLESS_OBSTRUCTED(transaction_await_turn(&construct->transaction));
    failed = routine_perform(request, &construct->observed.context);
  }
  return obstacle_of_failure(failed ? fail("%s: %s", request->routine, failed) : NULL);
}

// Each ends with NULL.
static const struct stage stages[][6] = {
    [CONSTRUCT_TARGET] = {{prepare}, {decode}, {enter}, {launch}, {leave}},
    [CONSTRUCT_ENTER] = {{prepare}, {decode}, {enter}, {finish_entry}},
    [CONSTRUCT_EXIT] = {{prepare}, {decode}, {end_reach}, {leave}},
    [CONSTRUCT_UPDATE] = {{prepare}, {decode}, {update}},
    [CONSTRUCT_ROUTINE] = {{copy}},
};

static void end_transaction(struct batch *batch) {
  transaction_end(&CONTAINER_OF(batch, struct construct, batch)->transaction);
}

void stages_init(struct construct *construct, struct device *device,
                 const struct construct_request *request, bool deferred) {
  construct->request = request;
  construct->stage = stages[request->kind];
  construct->may_run_ahead = false;
  batch_init(&construct->batch, device, deferred);
  construct->batch.on_retire = end_transaction;
  construct->batch.has_kernel = request->kind == CONSTRUCT_TARGET;
  transaction_init(&construct->transaction, &construct->batch,
                   registry_requires(REQUIRES_SHARED_MEMORY) ? MEMORY_UNIFIED : MEMORY_SEPARATE);
  if (construct->transaction.memory_model == MEMORY_UNIFIED)
    privacy_end();
  OBSERVE(tool_target_init(&construct->observed, device, deferred));
}

struct obstacle stages_advance(struct construct *construct) {
  struct tool_target *outer = OBSERVED ? tool_target_select(&construct->observed) : NULL;
  struct obstacle obstacle;
  do
    obstacle = construct->stage->take(construct);
  while (obstacle.kind == OBSTACLE_NONE && (++construct->stage)->take);
  OBSERVE(tool_target_select(outer));
  // After a kernel's fault the driver fails every call, which is no error of this construct.
  if (obstacle.kind == OBSTACLE_FAILURE && !construct->batch.device->lost_in_fork)
    fault_check(construct->batch.device);
  return obstacle;
}

device_ticket stages_seal(struct construct *construct, void (*finish)(struct completion *)) {
  device_ticket ticket = batch_begin_seal(&construct->batch);
  transaction_settle(&construct->transaction, ticket);
  batch_end_seal(&construct->batch, finish);
  return ticket;
}

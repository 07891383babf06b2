// A mapping is reported as allocated when it becomes present, and deleted when it stops being so.
// That the memory comes from a pool, is shared with others, or outlives the mapping does not show.
#include "issue/report.h"

#include "base/info.h"
#include "issue/launch.h"
#include "program/image.h"
#include "tool/targets.h"

// A copy of this size takes much longer than timing it does.
enum { ALWAYS_TIMED_BYTES = 4 * MIB };

struct storage {
  const void *host, *device;
  size_t size;
  const char *name;
};

static struct tool_operation describe(const struct device *on, ompt_target_data_op_t type,
                                      struct storage storage) {
  int device = on->number, host = device_count();
  struct tool_operation operation = {
      type, storage.host, host, storage.device, device, storage.size, .name = storage.name};
  if (type == ompt_target_data_transfer_from_device || type == ompt_target_data_delete) {
    operation.from = storage.device;
    operation.from_device = device;
    operation.to = storage.host;
    operation.to_device = host;
  }
  return operation;
}

static struct storage storage_of_mapping(const struct mapping *mapping) {
  return (struct storage){(void *)mapping->range.begin, mapping->device, mapping_size(mapping),
                          mapping->name};
}

static struct storage storage_of_private(const struct item *item) {
  return (struct storage){item_original(item), item->private_copy, item->size, item->name};
}

// What an allocation, a revival or a release is about.
static struct storage storage_of_step(const struct step *step) {
  return step->mapping ? storage_of_mapping(step->mapping) : storage_of_private(step->item);
}

static void report_instant(const struct device *device, ompt_target_data_op_t type,
                           struct storage storage) {
  if (storage.size)
    tool_operation_instant(describe(device, type, storage));
}

void report_deletions(const struct plan *plan, const struct device *device) {
  FOR_EACH(step, &plan->steps) {
    if (step->kind == STEP_RELEASE)
      report_instant(device, ompt_target_data_delete, storage_of_step(step));
  }
  FOR_EACH(item, &plan->items) {
    if (item->private_block)
      report_instant(device, ompt_target_data_delete, storage_of_private(item));
  }
}

static unsigned flags_of(const struct item *item, bool is_exit) {
  static const unsigned pairs[][2] = {
      {MAP_TO, ompt_target_map_flag_to},         {MAP_FROM, ompt_target_map_flag_from},
      {MAP_DELETE, ompt_target_map_flag_delete}, {MAP_IMPLICIT, ompt_target_map_flag_implicit},
      {MAP_ALWAYS, ompt_target_map_flag_always}, {MAP_PRESENT, ompt_target_map_flag_present},
      {MAP_CLOSE, ompt_target_map_flag_close}};
  unsigned flags = 0;
  for (size_t index = 0; index < sizeof pairs / sizeof pairs[0]; index++)
    flags |= item->modifiers & pairs[index][0] ? pairs[index][1] : 0;
  if (!(item->modifiers & (MAP_TO | MAP_FROM | MAP_DELETE)))
    flags |= is_exit ? ompt_target_map_flag_release : ompt_target_map_flag_alloc;
  return flags;
}

void report_maps(const struct transaction *transaction, bool is_exit) {
  size_t room = transaction->plan.items.count;
  if (!room || !tool_wants_maps())
    return;
  void **hosts = host_allocate(2 * room * sizeof *hosts), **devices = hosts + room;
  size_t *sizes = host_allocate(room * sizeof *sizes);
  unsigned *flags = host_allocate(room * sizeof *flags);
  unsigned count = 0;
  FOR_EACH(item, &transaction->plan.items) {
    if (item->role != ITEM_STORAGE)
      continue;
    bool is_shared = !item->mapping && transaction->memory_model == MEMORY_UNIFIED;
    hosts[count] = item->begin;
    devices[count] = item->mapping ? mapping_translate(item->mapping, item->begin)
                     : is_shared   ? item->begin
                                   : NULL;
    sizes[count] = item->size;
    flags[count++] = flags_of(item, is_exit) | (is_shared ? ompt_target_map_flag_shared : 0);
  }
  if (count)
    tool_maps(count, hosts, devices, sizes, flags);
  free(hosts);
  free(sizes);
  free(flags);
}

// The tool sees an operation for each copy, but the copies travel together, in one span. They are
// made during one of the operations, the `carrier`: for uploads the last, by when the tool has
// heard of every allocation, and for downloads the first.
struct reported_copies {
  const struct copies *copies;
  const struct step *step;
  size_t done, carrier; // count operations
  size_t bytes;
  struct span *span;
  failure failed;
};

static void visit_runs(const struct step *step, run_visitor *visit, void *argument) {
  if (step->item->section)
    section_visit(step->item->section, step_extent(step), visit, argument);
  else
    visit(step_extent(step), argument);
}

static void count_run(struct bytes run, void *count) {
  (void)run;
  ++*(size_t *)count;
}

static void open_span(const struct reported_copies *reported) {
  const struct copies *copies = reported->copies;
  if (reported->bytes > STAGING_LIMIT || copies->plan->copying != COPIES_QUEUED)
    trace_open_around(reported->span, copies->batch);
  else
    trace_open(reported->span, copies->batch,
               copies->direction == COPY_TO_DEVICE ? reported->bytes : 0);
}

static void report_run(struct bytes run, void *argument) {
  struct reported_copies *reported = argument;
  const struct copies *copies = reported->copies;
  const struct step *step = reported->step;
  struct storage storage = {run.begin,
                            step->mapping ? mapping_translate(step->mapping, run.begin)
                                          : step->item->private_copy,
                            run.size, step->item->name};
  struct tool_operation operation =
      describe(copies->batch->device,
               step->kind == STEP_UPLOAD ? ompt_target_data_transfer_to_device
                                         : ompt_target_data_transfer_from_device,
               storage);
  tool_operation_begin(&operation);
  if (reported->done++ == reported->carrier) {
    open_span(reported);
    reported->failed = copies_issue(copies);
    trace_close(reported->span);
  }
  tool_operation_end(&operation, reported->span);
}

// For trace_sample_span: work at one place, and of one magnitude.
static uint64_t kind_of(const void *place, unsigned magnitude) {
  return (uintptr_t)place << 16 | magnitude;
}

// Their trip was part of an earlier update's, and was timed with that. Samples of no time keep a
// profile from counting it again for each of these.
void report_served_items(const struct plan *plan, struct device *device) {
  enum { OWN_MAGNITUDE = UINT16_MAX };
  struct span *span = trace_sample_span(device, kind_of(tool_return_address(), OWN_MAGNITUDE));
  FOR_EACH(item, &plan->items) {
    struct storage storage = {item->begin, mapping_translate(item->mapping, item->begin),
                              item->size, item->name};
    struct tool_operation operation =
        describe(device, ompt_target_data_transfer_from_device, storage);
    tool_operation_begin(&operation);
    tool_operation_end(&operation, span);
  }
  trace_submit(span);
}

failure report_copies(const struct copies *copies) {
  bool is_upload = copies->direction == COPY_TO_DEVICE;
  enum step_kind kind = is_upload ? STEP_UPLOAD : STEP_DOWNLOAD;
  size_t runs = 0, bytes = 0;
  FOR_EACH_UNISSUED(step, copies->plan) {
    if (step->kind == kind) {
      visit_runs(step, count_run, &runs);
      bytes += step_extent(step).size;
    } else if (is_upload && step->kind == STEP_ATTACH) {
      bytes += step->item->pointer_size;
    }
  }
  uint64_t work = bytes >= ALWAYS_TIMED_BYTES
                      ? 0
                      : kind_of(tool_return_address(), 2 * __builtin_clzl(bytes | 1) + is_upload);
  struct reported_copies reported = {copies, .carrier = is_upload ? runs - 1 : 0, .bytes = bytes,
                                     .span = runs ? trace_sample_span(copies->batch->device, work)
                                                  : NULL};
  FOR_EACH_UNISSUED(step, copies->plan) {
    reported.step = step;
    if (step->kind == kind)
      visit_runs(step, report_run, &reported);
    else if (is_upload && (step->kind == STEP_ALLOCATE || step->kind == STEP_REVIVE))
      report_instant(copies->batch->device, ompt_target_data_alloc, storage_of_step(step));
  }
  trace_submit(reported.span);
  return runs ? reported.failed : copies_issue(copies);
}

failure report_launch(const struct plan *plan, struct batch *batch) {
  struct tool_kernel description = launch_describe(plan, batch->device);
  struct tool_operation kernel = {.kernel = &description,
                                  .requested_teams = plan->launch->requested_teams,
                                  .granted_teams = plan->launch->request.teams[0]};
  // Host code forks its own teams, as many as it asks for.
  if (batch->device->plugin->runs_host_code)
    kernel.granted_teams = larger(kernel.requested_teams, 1);
  tool_operation_begin(&kernel);
  struct span *span = trace_sample_span(
      batch->device,
      kind_of(plan->launch->kernel, durations_magnitude(&plan->items, description.teams)));
  trace_open(span, batch, 0);
  // A launch that is timed goes by itself, and not as a graph that may have to be built first.
  batch_kinship kinship = batch->kinship;
  batch->kinship = span ? 0 : kinship;
  failure failed = launch_issue(plan, batch);
  batch->kinship = kinship;
  trace_close(span);
  tool_operation_end(&kernel, failed ? NULL : span);
  trace_submit(span);
  return failed;
}

static void print_copy(const struct device *device, const struct step *step) {
  const struct section *section = step->item->section;
  size_t size = step_extent(step).size;
  INFO(INFO_TRANSFER, device->number, "copying %s to the %s: %zu bytes",
       label_variable(step->item->name).text, step->kind == STEP_UPLOAD ? "device" : "host",
       section ? smaller(size, section->run_count * section->run_size) : size);
}

void report_print_steps(const struct plan *plan, const struct device *device) {
  FOR_EACH_UNISSUED(step, plan) {
    const struct mapping *mapping = step->mapping;
    if (mapping && (step->kind == STEP_UPLOAD || step->kind == STEP_DOWNLOAD))
      print_copy(device, step);
    else if (mapping && step->kind == STEP_ATTACH)
      INFO(INFO_MAPPING_CHANGED, device->number, "set the pointer at %p in %s to %p",
           (void *)step->item->pointer, label_variable(mapping->name).text,
           (void *)item_device_base(step->item));
    else if (mapping && (step->kind == STEP_ALLOCATE || step->kind == STEP_RELEASE))
      INFO(INFO_MAPPING_CHANGED, device->number, "%s %s: host %p, device %p, %zu bytes",
           step->kind == STEP_ALLOCATE ? "mapped" : "unmapped", label_variable(mapping->name).text,
           (void *)mapping->range.begin, (void *)mapping->device, mapping_size(mapping));
  }
}

#include "dump/device_events.h"

#include "dump/line.h"
#include "dump/names.h"
#include "support/attach.h"

static void on_device_initialize(int device, const char *type, UNUSED ompt_device_t *handle,
                                 UNUSED ompt_function_lookup_t lookup,
                                 UNUSED const char *documentation) {
  line_print(NULL, "device_initialize device=%d type=\"%s\"", device, type ? type : "");
}

static void on_device_finalize(int device) {
  line_print(NULL, "device_finalize device=%d", device);
}

static void on_device_load(int device, UNUSED const char *file, UNUSED int64_t offset,
                           UNUSED void *file_address, size_t bytes, UNUSED void *host_address,
                           UNUSED void *device_address, uint64_t module) {
  line_print(NULL, "device_load device=%d module=%lu bytes=%zu", device, module, bytes);
}

static void on_device_unload(int device, uint64_t module) {
  line_print(NULL, "device_unload device=%d module=%lu", device, module);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                          const void *code) {
  if (endpoint != ompt_scope_end)
    target->value = line_new_number(NUMBERED_TARGET);
  line_print(code, "target_%s %s target=%lu device=%d task=%lu target_task=%lu",
             name_of_endpoint(endpoint), name_of_target(kind), target->value, device,
             number_in(task), number_in(target_task));
}

static uint64_t number_operation(ompt_scope_endpoint_t endpoint, ompt_id_t *operation) {
  if (operation && endpoint != ompt_scope_end)
    *operation = line_new_number(NUMBERED_OPERATION);
  return operation ? *operation : 0;
}

static void on_target_data_op_emi(ompt_scope_endpoint_t endpoint, UNUSED ompt_data_t *target_task,
                                  ompt_data_t *target, ompt_id_t *operation,
                                  ompt_target_data_op_t type, void *from, int from_device, void *to,
                                  int to_device, size_t bytes, const void *code) {
  line_print(code, "data_op_%s %s target=%lu op=%lu bytes=%zu from=%d:%#lx to=%d:%#lx",
             name_of_endpoint(endpoint), name_of_data_op(type), number_in(target),
             number_operation(endpoint, operation), bytes, from_device, (uintptr_t)from, to_device,
             (uintptr_t)to);
}

static void on_target_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target,
                                 ompt_id_t *operation, unsigned teams) {
  line_print(NULL, "submit_%s target=%lu op=%lu teams=%u", name_of_endpoint(endpoint),
             number_in(target), number_operation(endpoint, operation), teams);
}

static void on_target_map_emi(ompt_data_t *target, unsigned count, void **host, void **device,
                              size_t *bytes, unsigned *flags, const void *code) {
  for (unsigned item = 0; item < count; item++)
    line_print(code, "target_map %s target=%lu bytes=%zu host=%p device=%p",
               names_of_map_flags(flags[item]).text, number_in(target), bytes[item], host[item],
               device[item]);
}

void device_events_attach(void) {
  ATTACH(device_initialize);
  ATTACH(device_finalize);
  ATTACH(device_load);
  ATTACH(device_unload);
  ATTACH(target_emi);
  ATTACH(target_data_op_emi);
  ATTACH(target_submit_emi);
  ATTACH(target_map_emi);
}

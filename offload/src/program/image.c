#include "program/image.h"

#include "base/list.h"
#include "device/registration.h"
#include "device/transfer.h"
#include "device/wait.h"
#include "mapping/query.h"
#include "mapping/reach.h"
#include "program/registry.h"
#include "tool/devices.h"

#include <stdlib.h>
#include <string.h>

static int compare_calls(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct indirect_call *)left)->host;
  uintptr_t b = (uintptr_t)((const struct indirect_call *)right)->host;
  return (a > b) - (a < b);
}

void *image_translate_function(const struct image *image, void *host) {
  if (!image->indirect_calls.count)
    return host;
  struct indirect_call key = {.host = host};
  const struct indirect_call *call = bsearch(
      &key, image->indirect_calls.items, image->indirect_calls.count, sizeof key, compare_calls);
  return call ? call->device : host;
}

// A function has the size of a pointer. An object may point at any word of its vtable.
static failure bind_indirect(struct image *image, const struct variable *variable, void *address) {
  char *on_device;
  TRY(transfer_now(image->device, COPY_TO_HOST, (void *)&on_device, address, sizeof on_device));
  for (size_t offset = 0; offset < variable->size; offset += sizeof(void *))
    *APPEND(&image->indirect_calls) =
        (struct indirect_call){(char *)variable->host + offset, on_device + offset};
  return NULL;
}

static failure bind_variable(struct image *image, const struct variable *variable, void *address,
                             struct areas *areas) {
  struct device *device = image->device;
  if (variable->kind == VARIABLE_INDIRECT)
    return bind_indirect(image, variable, address);
  // An inline variable may already be declared by another library, whose copy then serves.
  (void)query_declare(device, variable->host, address, variable->size, variable->name);
  if (variable->kind != VARIABLE_REFERENCE || !registry_requires(REQUIRES_SHARED_MEMORY))
    return NULL;
  struct registration *registration = reach_variable(device, variable->value, areas);
  if (registration)
    *APPEND(&image->registrations) = registration;
  return transfer_now(device, COPY_TO_DEVICE, address, &variable->value, sizeof variable->value);
}

static failure bind_variables(struct image *image) {
  struct device *device = image->device;
  struct areas areas = {0};
  failure failed = NULL;
  for (size_t index = 0; index < image->library->variables.count && !failed; index++) {
    const struct variable *variable = &image->library->variables.items[index];
    // The image lacks a variable that only the host has, or that its linker found to be unused.
    void *address = device->plugin->find_global(device->handle, image->handle, variable->symbol);
    image->variables[index] = address;
    failed = address ? bind_variable(image, variable, address, &areas) : NULL;
  }
  areas_release(&areas);
  TRY(failed);
  if (image->indirect_calls.count)
    qsort(image->indirect_calls.items, image->indirect_calls.count, sizeof(struct indirect_call),
          compare_calls);
  return NULL;
}

failure image_run_alone(struct image *image, struct plugin_kernel *kernel, void **arguments,
                        uint32_t argument_count) {
  struct device *device = image->device;
  struct plugin_launch launch = {.kernel = kernel,
                                 .arguments = arguments,
                                 .argument_count = argument_count,
                                 .teams = {1, 1, 1},
                                 .threads = {1, 1, 1},
                                 .device_number = device->number};
  wait_for_device(device);
  struct batch batch;
  batch_init(&batch, device, false);
  failure failed = device->plugin->launch(batch_begin_step(&batch), &launch);
  batch_end_step(&batch);
  batch_seal(&batch);
  batch_wait(&batch);
  return failed;
}

static failure run_if_present(struct image *image, const char *name) {
  struct device *device = image->device;
  struct plugin_kernel *kernel = NULL;
  if (name)
    TRY(device->plugin->find_kernel(device->handle, image->handle, name, &kernel,
                                    &(struct kernel_properties){0}));
  return kernel ? image_run_alone(image, kernel, NULL, 0) : NULL;
}

failure image_load(struct device *device, const struct library *library, char *bytes, size_t size,
                   struct image **image) {
  struct image *loaded =
      host_allocate_zeroed(1, sizeof *loaded + library->regions.count * sizeof *loaded->kernels);
  loaded->device = device;
  loaded->library = library;
  loaded->variables = host_allocate_zeroed(library->variables.count, sizeof *loaded->variables);
  loaded->bytes = bytes;
  loaded->size = size;
  loaded->may_stop_program = memmem(bytes, size, DEVICE_STOP_PREFIX, strlen(DEVICE_STOP_PREFIX));
  if (library->front_end->translate_image)
    library->front_end->translate_image(loaded);
  failure failed =
      device->plugin->load_image(device->handle, loaded->bytes, loaded->size, &loaded->handle);
  if (failed)
    loaded->handle = NULL;
  else
    OBSERVE(tool_device_load(device, loaded->bytes, loaded->size));
  if (!failed)
    failed = bind_variables(loaded);
  if (!failed)
    failed = library->front_end->prepare_image(loaded);
  if (!failed)
    failed = run_if_present(loaded, device->plugin->constructor_kernel);
  loaded->constructed = !failed;
  *image = failed ? NULL : loaded;
  if (!failed)
    return NULL;
  failed = fail("cannot load the program onto device %d (%s): %s", device->number,
                device->properties.name, failed);
  image_unload(loaded);
  return failed;
}

void image_run_destructors(struct image *image) {
  if (!image->constructed)
    return;
  image->constructed = false;
  failure failed = run_if_present(image, image->device->plugin->destructor_kernel);
  if (!failed && image->library->front_end->finish_image)
    failed = image->library->front_end->finish_image(image);
  if (failed)
    tomte_link_warn(NULL, "the destructors on device %d did not run: %s", image->device->number,
                    failed);
}

void image_unload(struct image *image) {
  struct device *device = image->device;
  const struct library *library = image->library;
  wait_for_device(device);
  image_run_destructors(image);
  for (size_t index = 0; index < library->variables.count; index++)
    if (image->variables[index])
      query_undeclare(device, library->variables.items[index].host, image->variables[index]);
  for (size_t index = 0; index < library->regions.count; index++)
    free(atomic_load_explicit(&image->kernels[index], memory_order_relaxed));
  if (image->handle) {
    OBSERVE(tool_device_unload(device, image->bytes));
    queues_forget_launches(device);
    device->plugin->unload_image(device->handle, image->handle);
  }
  block_drop_list(image->blocks);
  FOR_EACH(registration, &image->registrations) { registration_release(*registration); }
  free(image->registrations.items);
  free(image->indirect_calls.items);
  free(image->variables);
  free(image->front_end_data);
  free(image->bytes);
  free(image);
}

static failure make_kernel(struct image *image, const char *name, struct kernel *kernel) {
  struct device *device = image->device;
  kernel->image = image;
  kernel->front_end = image->library->front_end;
  kernel->name = name;
  failure failed = device->plugin->find_kernel(device->handle, image->handle, name, &kernel->handle,
                                               &kernel->properties);
  if (!failed && !kernel->handle)
    failed = "the image does not contain it";
  if (!failed)
    failed = kernel->front_end->describe_kernel(image, name, &kernel->traits);
  return failed ? fail("cannot use kernel %s on device %d: %s", name, device->number, failed)
                : NULL;
}

failure image_find_kernel(struct image *image, const struct region *region,
                          struct kernel **kernel) {
  _Atomic(struct kernel *) *slot = &image->kernels[region - image->library->regions.items];
  if ((*kernel = atomic_load_explicit(slot, memory_order_acquire)))
    return NULL;
  struct kernel *made = host_allocate_zeroed(1, sizeof *made);
  failure failed = make_kernel(image, region->name, made);
  if (!failed && atomic_compare_exchange_strong_explicit(slot, kernel, made, memory_order_acq_rel,
                                                         memory_order_acquire))
    *kernel = made;
  else
    free(made);
  return failed;
}

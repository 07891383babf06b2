#include "abi/clang/environment.h"

#include "device/memory.h"
#include "device/transfer.h"
#include "device/warnings.h"
#include "device_abi.h"

#include <omp.h>
#include <string.h>

// What LLVM's own library gives its pool.
#define LLVM_POOL_DEFAULT_SIZE ((size_t)512 * MIB)

static size_t heap_size(size_t usual) {
  size_t asked = tomte_link_settings()->device_heap_bytes;
  return asked ? asked : usual;
}

static failure make_shared_parts(struct device *device) {
  size_t size = heap_size(DEVICE_HEAP_DEFAULT_SIZE);
  struct block *heap = NULL;
  struct block *fault = NULL;
  failure failed = memory_require(device, MEMORY_DEVICE, size,
                                  "the kernels' heap, which LIBOMPTARGET_HEAP_SIZE sets", &heap);
  if (!failed)
    failed = transfer_fill_now(device, heap->address, 0, size);
  if (!failed)
    failed = memory_require(device, MEMORY_PINNED, sizeof(struct device_fault), "kernels' errors",
                            &fault);
  lock(&device->open_lock);
  if (!failed && !device->heap) {
    memset(fault->address, 0, sizeof(struct device_fault));
    device->heap = block_share(heap);
    device->fault = block_share(fault);
  }
  unlock(&device->open_lock);
  block_drop(heap);
  block_drop(fault);
  return failed;
}

static failure describe_our_parts(struct device *device, struct device_environment *environment) {
  lock(&device->open_lock);
  bool made = device->heap != NULL;
  unlock(&device->open_lock);
  failure failed = made ? NULL : make_shared_parts(device);
  if (failed)
    return failed;
  TRY(warnings_prepare(device, &environment->warnings));
  environment->heap = device->heap->address;
  environment->heap_size = heap_size(DEVICE_HEAP_DEFAULT_SIZE);
  environment->fault = (struct device_fault *)device->fault->address;
  if (device->plugin->output_ring)
    environment->output = device->plugin->output_ring(device->handle);
  omp_sched_t schedule;
  omp_get_schedule(&schedule, &environment->schedule_chunk);
  environment->schedule_kind = schedule;
  environment->default_device = omp_get_default_device();
  environment->max_teams = device->default_teams;
  environment->teams_thread_limit = device->default_team_threads;
  environment->max_task_priority = omp_get_max_task_priority();
  return NULL;
}

static failure take_for_image(struct image *image, size_t size, const char *purpose,
                              void **address) {
  struct block *block;
  failure failed = memory_require(image->device, MEMORY_DEVICE, size, purpose, &block);
  if (!failed) {
    block_push(&image->blocks, block);
    *address = block->address;
  }
  return failed;
}

static failure upload_indirect_calls(struct image *image, struct device_environment *environment) {
  size_t size = image->indirect_calls.count * sizeof(struct indirect_call);
  void *table = NULL;
  failure failed = take_for_image(image, size, "indirect calls", &table);
  environment->indirect_calls = table;
  environment->indirect_call_count = image->indirect_calls.count;
  return failed ? failed
                : transfer_now(image->device, COPY_TO_DEVICE, table, image->indirect_calls.items,
                               size);
}

static size_t symbol_size(const struct elf_image *elf, const char *name) {
  struct elf_symbol symbol;
  return elf_find_symbol(elf, name, &symbol) ? symbol.size : 0;
}

static failure write_symbol(struct image *image, const char *name, const void *value, size_t size) {
  struct device *device = image->device;
  void *address = device->plugin->find_global(device->handle, image->handle, name);
  return address ? transfer_now(device, COPY_TO_DEVICE, address, value, size) : NULL;
}

// On NVIDIA the symbol is there but unused, since malloc is the driver's.
static failure write_llvm_pool(struct image *image, const struct elf_image *elf) {
  if (elf->header.e_machine == EM_CUDA || !symbol_size(elf, LLVM_MEMORY_POOL_SYMBOL))
    return NULL;
  struct llvm_memory_pool pool = {.size = heap_size(LLVM_POOL_DEFAULT_SIZE)};
  failure failed = take_for_image(image, pool.size, "the kernels' heap", &pool.memory);
  return failed ? failed : write_symbol(image, LLVM_MEMORY_POOL_SYMBOL, &pool, sizeof pool);
}

failure environment_write(struct image *image, const struct elf_image *elf) {
  struct device *device = image->device;
  const struct device_properties *properties = &device->properties;
  if (symbol_size(elf, UNREAD_ENVIRONMENT_SYMBOL))
    return NULL;
  size_t size = symbol_size(elf, DEVICE_ENVIRONMENT_SYMBOL);
  struct device_environment environment = {
      .device_count = device_count(),
      .device_number = device->number,
      .dynamic_shared_size = tomte_link_settings()->dynamic_shared_bytes,
      .clock_frequency = properties->clock_hertz,
      // No GPU holds more than twice its largest team on a multiprocessor.
      .hardware_parallelism =
          properties->multiprocessors * 2 * properties->max_threads / properties->warp_size};
  if (size > sizeof environment)
    return fail("its device runtime is newer than this library");
  failure failed = write_llvm_pool(image, elf);
  if (!failed && size && image->indirect_calls.count)
    failed = upload_indirect_calls(image, &environment);
  if (!failed && size > offsetof(struct device_environment, heap))
    failed = describe_our_parts(device, &environment);
  if (!failed && size)
    failed = write_symbol(image, DEVICE_ENVIRONMENT_SYMBOL, &environment, size);
  return failed;
}

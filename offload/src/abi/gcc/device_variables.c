// Which of these variables an image has depends on gcc's release, and on what its kernels use.
#include "abi/gcc/device_variables.h"

#include "abi/gcc/process_exit.h"
#include "base/list.h"
#include "device/memory.h"
#include "device/transfer.h"

static void *find(const struct image *image, const char *name) {
  return image->device->plugin->find_global(image->device->handle, image->handle, name);
}

static failure fill(const struct image *image, const char *name, const void *value, size_t size) {
  void *address = find(image, name);
  return address ? transfer_now(image->device, COPY_TO_DEVICE, address, value, size) : NULL;
}

static failure fill_clock_tick(const struct image *image) {
  static const char name[] = "__nvptx_clocktick";
  if (!find(image, name))
    return NULL;
  double hertz;
  TRY(image->device->plugin->cycle_rate(image->device->handle, &hertz));
  return fill(image, name, &(double){1 / hertz}, sizeof(double));
}

// The map is pairs of a host and a device address, and ends with a zero.
static failure fill_indirect_map(struct image *image, void *table, void **pairs) {
  struct device *device = image->device;
  size_t count = image->library->indirect_functions.count;
  size_t size = (2 * count + 1) * sizeof *pairs;
  TRY(transfer_now(device, COPY_TO_HOST, (void *)pairs, table, count * sizeof *pairs));
  for (size_t index = count; index-- > 0;) {
    pairs[2 * index + 1] = pairs[index];
    pairs[2 * index] = image->library->indirect_functions.items[index];
  }
  struct block *block;
  TRY(memory_require(device, MEMORY_DEVICE, size, "the indirect functions", &block));
  block_push(&image->blocks, block);
  TRY(transfer_now(device, COPY_TO_DEVICE, block->address, (void *)pairs, size));
  return fill(image, "__gomp_indirect_addr_map", (void *)&block->address, sizeof block->address);
}

failure gcc_fill_device_variables(struct image *image) {
  gcc_exit_prepare();
  const struct device *device = image->device;
  const int icvs[] = {device->number, tomte_link_default_device(device->number),
                      device->default_teams, device->default_team_threads};
  TRY(fill(image, "__gomp_device_num", &device->number, sizeof device->number));
  TRY(fill(image, "__gomp_additional_icvs", icvs, sizeof icvs));
  TRY(fill_clock_tick(image));

  size_t count = image->library->indirect_functions.count;
  void *table = count ? find(image, "$offload_ind_func_table") : NULL;
  if (!table)
    return NULL;
  void **pairs = (void **)host_allocate_zeroed(2 * count + 1, sizeof *pairs);
  failure failed = fill_indirect_map(image, table, pairs);
  free((void *)pairs);
  return failed;
}

#include "device/warnings.h"

#include "device/memory.h"

#include <string.h>

failure warnings_prepare(struct device *device, struct device_warnings **record) {
  struct block *block = atomic_load_explicit(&device->warnings, memory_order_acquire);
  if (!block) {
    struct block *made;
    TRY(memory_require(device, MEMORY_PINNED, sizeof **record, "kernels' warnings", &made));
    memset(made->address, 0, sizeof **record);
    // Pairs with the other loads of it, and brings the zeros.
    if (atomic_compare_exchange_strong_explicit(&device->warnings, &block, made,
                                                memory_order_acq_rel, memory_order_acquire))
      block = made;
    else
      block_drop(made);
  }
  *record = (struct device_warnings *)block->address;
  return NULL;
}

void warnings_print(struct device *device) {
  const struct block *block = atomic_load_explicit(&device->warnings, memory_order_acquire);
  if (!block)
    return;
  struct device_warnings *record = (struct device_warnings *)block->address;
  uint32_t count = __atomic_load_n(&record->count, __ATOMIC_RELAXED);
  for (uint32_t index = 0; index < smaller(count, DEVICE_MOST_WARNINGS); index++) {
    struct reduced_team *team = &record->reduced_teams[index];
    // Pairs with the kernel's fence. Of several threads, the one that clears it prints.
    uint32_t asked = __atomic_load_n(&team->asked, __ATOMIC_RELAXED)
                         ? __atomic_exchange_n(&team->asked, 0, __ATOMIC_ACQUIRE)
                         : 0;
    if (asked)
      tomte_link_warn(team->location,
                      "num_threads(%u) was asked for, but this kernel's teams have only %u threads "
                      "on device %d; thread_limit on the target construct sets that",
                      asked, team->granted, device->number);
  }
}

void warnings_release(struct device *device) {
  block_drop(atomic_exchange_explicit(&device->warnings, NULL, memory_order_relaxed));
}

#include "memory/allocator.h"

#include "base/heap.h"
#include "base/message.h"
#include "settings/settings.h"

#include <inttypes.h>
#include <pthread.h>

#define MAX_PREDEFINED_HANDLE 4095
// gcc's omp_atv_all is LLVM's omp_atv_device.
enum { LLVM_ATV_ALL = 19 };

bool allocator_kind_of_space(omp_memspace_handle_t space, enum memory_kind *kind) {
  // gcc's managed memory is what LLVM calls shared.
  if (space == ompx_gnu_managed_mem_space)
    space = llvm_omp_target_shared_mem_space;
  bool on_target =
      space >= llvm_omp_target_host_mem_space && space <= llvm_omp_target_device_mem_space;
  *kind =
      on_target ? MEMORY_TARGET_HOST + (space - llvm_omp_target_host_mem_space) : MEMORY_ORDINARY;
  return on_target || space <= omp_cgroup_mem_space || (uintptr_t)space == DEFAULT_SPACE_OF_LLVM;
}

omp_allocator_handle_t allocator_of_space(omp_memspace_handle_t space) {
  if ((uintptr_t)space == DEFAULT_SPACE_OF_LLVM)
    return omp_default_mem_alloc;
  if (space == ompx_gnu_managed_mem_space)
    return ompx_gnu_managed_mem_alloc;
  if (space <= omp_cgroup_mem_space)
    return omp_default_mem_alloc + (uintptr_t)space;
  return llvm_omp_target_host_mem_alloc + (space - llvm_omp_target_host_mem_space);
}

static bool within(uintptr_t value, uintptr_t first, uintptr_t last) {
  return value >= first && value <= last;
}

static bool apply_trait(struct allocator *allocator, omp_alloctrait_t trait) {
  uintptr_t value = trait.value;
  if (value == omp_atv_default)
    return within(trait.key, omp_atk_sync_hint, omp_atk_part_size);
  switch (trait.key) {
  case omp_atk_alignment:
    allocator->alignment = value;
    return value != 0 && (value & (value - 1)) == 0;
  case omp_atk_pool_size:
    allocator->pool_bytes = value;
    return value != 0;
  case omp_atk_fallback:
    allocator->fallback = FALLBACK_DEFAULT_MEMORY + (value - omp_atv_default_mem_fb);
    return within(value, omp_atv_default_mem_fb, omp_atv_allocator_fb);
  case omp_atk_fb_data:
    allocator->fallback_allocator = value;
    return true;
  case omp_atk_pinned:
    allocator->pinned = value == omp_atv_true;
    return value == omp_atv_true || value == omp_atv_false;
  case omp_atk_partition:
    allocator->layout = PAGES_ANYWHERE + (value - omp_atv_environment);
    return within(value, omp_atv_environment, omp_atv_interleaved);
  // Memory that any thread may use at any time meets all of the rest.
  case omp_atk_sync_hint:
    return within(value, omp_atv_contended, omp_atv_private);
  case omp_atk_access:
    return within(value, omp_atv_device, omp_atv_cgroup) || value == LLVM_ATV_ALL ||
           value == omp_atv_memspace;
  default:
    return within(trait.key, omp_atk_pin_device, omp_atk_part_size);
  }
}

static bool configure(struct allocator *allocator, omp_memspace_handle_t space, int trait_count,
                      const omp_alloctrait_t *traits) {
  if (!allocator_kind_of_space(space, &allocator->kind)) {
    message_warn(NULL, "omp_init_allocator: %" PRIuPTR " is not a memory space", (uintptr_t)space);
    return false;
  }
  for (int index = 0; index < trait_count; index++)
    if (!apply_trait(allocator, traits[index])) {
      message_warn(NULL,
                   "omp_init_allocator: trait %d, with key %d and value %" PRIuPTR ", is not valid",
                   index, (int)traits[index].key, traits[index].value);
      return false;
    }
  if (allocator->fallback == FALLBACK_ALLOCATOR && !allocator->fallback_allocator) {
    message_warn(NULL, "omp_init_allocator: the fallback allocator_fb needs the trait fb_data");
    return false;
  }
  if (allocator->layout != PAGES_ANYWHERE && !pages_have_several_nodes())
    allocator->layout = PAGES_ANYWHERE;
  return true;
}

omp_allocator_handle_t allocator_create(omp_memspace_handle_t space, int trait_count,
                                        const omp_alloctrait_t *traits) {
  struct allocator *allocator = HEAP_NEW(struct allocator);
  if (configure(allocator, space, trait_count, traits))
    return (uintptr_t)allocator;
  free(allocator);
  return omp_null_allocator;
}

void allocator_destroy(omp_allocator_handle_t handle) {
  if (handle > MAX_PREDEFINED_HANDLE)
    free((void *)handle);
}

static struct allocator environment_allocator;

static void configure_from_environment(void) {
  omp_alloctrait_t traits[ENVIRONMENT_TRAITS];
  for (int index = 0; index < ENVIRONMENT_TRAITS; index++)
    traits[index] = (omp_alloctrait_t){index + 1, settings.allocator.values[index]};
  configure(&environment_allocator, settings.allocator.space, ENVIRONMENT_TRAITS, traits);
}

struct allocator *allocator_of_handle(omp_allocator_handle_t handle) {
  static struct allocator ordinary = {.fallback = FALLBACK_NULL};
  static struct allocator pinned = {.fallback = FALLBACK_NULL, .pinned = true};
  static struct allocator managed = {.kind = MEMORY_TARGET_SHARED};
  static struct allocator on_target[] = {{.fallback = FALLBACK_NULL, .kind = MEMORY_TARGET_HOST},
                                         {.fallback = FALLBACK_NULL, .kind = MEMORY_TARGET_SHARED},
                                         {.fallback = FALLBACK_NULL, .kind = MEMORY_TARGET_DEVICE}};
  if (allocator_is_plain(handle))
    return &ordinary;
  if (handle > MAX_PREDEFINED_HANDLE)
    return (struct allocator *)handle;
  if (within(handle, llvm_omp_target_host_mem_alloc, llvm_omp_target_device_mem_alloc))
    return &on_target[handle - llvm_omp_target_host_mem_alloc];
  if (handle == ompx_gnu_pinned_mem_alloc)
    return &pinned;
  if (handle == ompx_gnu_managed_mem_alloc)
    return &managed;
  if ((uintptr_t)handle == ENVIRONMENT_ALLOCATOR) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_from_environment);
    return &environment_allocator;
  }
  message_error(NULL, "%" PRIuPTR " is not the handle of an allocator", (uintptr_t)handle);
  return NULL;
}

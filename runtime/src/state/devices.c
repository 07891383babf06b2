#include "state/devices.h"

#include "state/team.h"

#include <dlfcn.h>

static const struct offload_hooks *_Atomic offload_hooks;

void devices_set_hooks(const struct offload_hooks *hooks) {
  atomic_store_explicit(&offload_hooks, hooks, memory_order_release);
}

const struct offload_hooks *devices_hooks(void) {
  return atomic_load_explicit(&offload_hooks, memory_order_acquire);
}

// Asks the library that launches kernels, by name: the next omp_get_num_devices in the search
// order could be another host runtime's.
static int count_of_foreign_library(void) {
  Dl_info library;
  void *launch = dlsym(RTLD_DEFAULT, "__tgt_target_kernel");
  if (!launch || !dladdr(launch, &library))
    return 0;
  void *handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle)
    return 0;
  Dl_info definer;
  void *count = dlsym(handle, "omp_get_num_devices");
  bool is_its_own = count && dladdr(count, &definer) && definer.dli_fbase == library.dli_fbase;
  int devices = is_its_own ? ((int (*)(void))count)() : 0;
  dlclose(handle);
  return devices;
}

int devices_count(void) {
  const struct offload_hooks *hooks = devices_hooks();
  return hooks ? hooks->device_count() : count_of_foreign_library();
}

int devices_current(const struct thread *thread) {
  int device = thread->member->team->contention_group->device;
  return device >= 0 ? device : devices_count();
}

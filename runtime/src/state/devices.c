#include "state/devices.h"

#include "os/keep_errno.h"
#include "os/offload_library.h"
#include "state/team.h"

#include <omp.h>

static const struct offload_hooks *_Atomic offload_hooks;
_Atomic int devices_team_watchers;

void devices_set_hooks(const struct offload_hooks *hooks) {
  offload_library_is_at(hooks);
  atomic_store_explicit(&offload_hooks, hooks, memory_order_release);
}

const struct offload_hooks *devices_hooks(void) {
  return atomic_load_explicit(&offload_hooks, memory_order_acquire);
}

// Code in a target region may be the very work that would be waited for.
void devices_catch_up(void) {
  const struct offload_hooks *hooks = devices_hooks();
  if (!hooks || (thread_self && thread_self->member->team->contention_group->device >= 0))
    return;
  KEEP_ERRNO;
  hooks->catch_up();
}

int devices_count(void) {
  const struct offload_hooks *hooks = devices_hooks();
  if (hooks)
    return hooks->device_count();
  DEFER_TO_OFFLOAD(omp_get_num_devices);
  // The search for a library may have loaded Tomte's.
  hooks = devices_hooks();
  return hooks ? hooks->device_count() : 0;
}

int devices_current(const struct thread *thread) {
  int device = thread->member->team->contention_group->device;
  return device >= 0 ? device : devices_count();
}

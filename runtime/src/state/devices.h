// What the host runtime knows about devices: only what an offload library tells it.
#pragma once

#include "base/compiler.h"
#include "tomte_link.h"

#include <stdatomic.h>

void devices_set_hooks(const struct offload_hooks *hooks);
// NULL unless Tomte's libomptarget is loaded.
const struct offload_hooks *devices_hooks(void);

// Waits for the work of blocking constructs that have returned early.
void devices_catch_up(void);

// Counted by tomte_link_watch_teams. The acquire pairs with its release, so the hooks are set.
extern _Atomic int devices_team_watchers;
static inline void devices_before_team(void) {
  if (UNLIKELY(atomic_load_explicit(&devices_team_watchers, memory_order_acquire)))
    devices_hooks()->before_team();
}

// Also the number of the host. It counts the devices of LLVM's libomptarget too.
int devices_count(void);
// The device that the thread is running on.
struct thread;
int devices_current(const struct thread *thread);

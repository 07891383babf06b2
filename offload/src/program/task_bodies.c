#include "program/task_bodies.h"

#include "base/address_map.h"
#include "program/registry.h"

// Written under the registry's lock. A body's entry is the address of one of these two.
static struct address_map bodies;
static const char declared, has_been_run;

// A declaration replaces any other state. True if the entry has changed.
static bool record(const void *body, const char *state) {
  const void *old = address_map_find(&bodies, body);
  if (old == state || old == &declared)
    return false;
  lock(&registry.lock);
  bool changes = state == &declared || !address_map_find(&bodies, body);
  if (changes)
    address_map_set(&bodies, body, state);
  unlock(&registry.lock);
  return changes;
}

void task_bodies_declare(const void *body) { (void)record(body, &declared); }

bool task_bodies_claim_first_run(const void *body) { return record(body, &has_been_run); }

bool task_bodies_only_submits(const void *body, int device) {
  return address_map_find(&bodies, body) == &declared && device < device_count() &&
         device_at(device)->plugin->is_asynchronous;
}

void task_bodies_forget(void) {
  lock(&registry.lock);
  address_map_clear(&bodies);
  unlock(&registry.lock);
}

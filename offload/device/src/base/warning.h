// Warnings, which go to the host through struct device_warnings. All the work is in line, since a
// call would cost every kernel that can warn the registers of the calling convention.
#ifndef TOMTE_DEVICE_WARNING_H
#define TOMTE_DEVICE_WARNING_H

#include "base/environment.h"
#include "gpu/gpu.h"

// The locations that this image has warned of, and then zeros. Unlike the host's record they are in
// device memory, so a construct that runs again and again pays little.
extern uintptr_t tomte_warned_of[DEVICE_MOST_WARNINGS];

INLINE bool is_first_warning_at(const char *location) {
#pragma nounroll
  for (uint32_t index = 0; index < DEVICE_MOST_WARNINGS; index++) {
    uintptr_t seen = relaxed_load(&tomte_warned_of[index], IN_DEVICE);
    if (!seen && relaxed_replace(&tomte_warned_of[index], &seen, (uintptr_t)location, IN_DEVICE))
      return true;
    if (seen == (uintptr_t)location)
      return false;
  }
  return false;
}

INLINE void warn_of_reduced_team(const char *location, uint32_t asked, uint32_t granted) {
  struct device_warnings *warnings = tomte_environment.warnings;
  if (!warnings || !is_first_warning_at(location))
    return;
  uint32_t index = relaxed_add(&warnings->count, 1, IN_DEVICE);
  if (index >= DEVICE_MOST_WARNINGS)
    return;
  struct reduced_team *team = &warnings->reduced_teams[index];
#pragma nounroll
  for (uint32_t at = 0; at < sizeof team->location - 1 && location[at]; at++)
    team->location[at] = location[at];
  team->granted = granted;
  gpu_fence_system();
  relaxed_store(&team->asked, asked, IN_SYSTEM);
}

#endif

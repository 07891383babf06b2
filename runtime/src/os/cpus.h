// The CPUs that this process may use.
#pragma once

#include "os/cpu_mask.h"

// These three leave errno alone.

// The calling thread's mask. Where a sandbox hides it, the online CPUs.
void cpus_get_affinity(struct cpu_mask *mask);
// Linux keeps no mask for a process, and any one thread may have pinned itself. So this is what the
// main thread and the calling thread have between them.
void cpus_get_process_affinity(struct cpu_mask *mask);
// Returns 0 or an errno value.
int cpus_set_affinity(const struct cpu_mask *mask);

// The tightest CPU quota of the process's cgroup and its ancestors, rounded up to whole CPUs, or
// INT_MAX. `root` is put before /proc and /sys: "" outside tests.
int cpus_cgroup_quota(const char *root);

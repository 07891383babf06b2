#include "os/cpus.h"

#include "os/kernel_file.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void cpus_get_affinity(struct cpu_mask *mask) {
  if (sched_getaffinity(0, sizeof *mask, (cpu_set_t *)mask) == 0)
    return;
  *mask = (struct cpu_mask){.words = {1}};
  long online = sysconf(_SC_NPROCESSORS_ONLN);
  for (int cpu = 1; cpu < online && cpu < MAX_CPUS; cpu++)
    cpu_mask_add(mask, cpu);
}

int cpus_set_affinity(const struct cpu_mask *mask) {
  return sched_setaffinity(0, sizeof *mask, (const cpu_set_t *)mask) == 0 ? 0 : errno;
}

// No quota is written as "max" or "-1".
static int whole_cpus(const char *quota_text, const char *period_text) {
  long long quota = strtoll(quota_text, NULL, 10);
  long long period = strtoll(period_text, NULL, 10);
  if (quota <= 0 || period <= 0 || quota / period >= INT_MAX)
    return INT_MAX;
  return (int)((quota - 1) / period + 1);
}

static int quota_in_version_1(const char *root, const char *group) {
  char quota[32];
  char period[32];
  if (!kernel_file_read(quota, sizeof quota, "%s/sys/fs/cgroup/cpu%s/cpu.cfs_quota_us", root,
                        group) ||
      quota[0] == '-' ||
      !kernel_file_read(period, sizeof period, "%s/sys/fs/cgroup/cpu%s/cpu.cfs_period_us", root,
                        group))
    return INT_MAX;
  return whole_cpus(quota, period);
}

static int quota_in_version_2(const char *root, const char *group) {
  char limit[64];
  if (!kernel_file_read(limit, sizeof limit, "%s/sys/fs/cgroup%s/cpu.max", root, group))
    return INT_MAX;
  return whole_cpus(limit, strchrnul(limit, ' '));
}

// A container may be told the host's name for its group and yet have that group mounted as the
// top, so missing folders do not end the walk.
static int tightest_quota(const char *root, char *group,
                          int (*quota_in)(const char *, const char *)) {
  int tightest = INT_MAX;
  if (strcmp(group, "/") == 0)
    *group = '\0';
  for (;;) {
    int quota = quota_in(root, group);
    if (quota < tightest)
      tightest = quota;
    char *last_slash = strrchr(group, '/');
    if (!last_slash)
      return tightest;
    *last_slash = '\0';
  }
}

static bool names_cpu_controller(char *controllers) {
  while (controllers)
    if (strcmp(strsep(&controllers, ","), "cpu") == 0)
      return true;
  return false;
}

int cpus_cgroup_quota(const char *root) {
  char membership[4096];
  if (!kernel_file_read(membership, sizeof membership, "%s/proc/self/cgroup", root))
    return INT_MAX;

  // Each line is "number:controllers:group", and version 2 names no controllers.
  char *unified_group = NULL;
  for (char *lines = membership; lines;) {
    char *group = strsep(&lines, "\n");
    strsep(&group, ":");
    char *controllers = strsep(&group, ":");
    if (!group)
      continue;
    if (*controllers == '\0')
      unified_group = group;
    else if (names_cpu_controller(controllers))
      return tightest_quota(root, group, quota_in_version_1);
  }
  return unified_group ? tightest_quota(root, unified_group, quota_in_version_2) : INT_MAX;
}

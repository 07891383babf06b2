#include "os/cpus.h"

#include "base/compiler.h"
#include "os/keep_errno.h"
#include "os/kernel_file.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

void cpus_get_affinity(struct cpu_mask *mask) {
  KEEP_ERRNO;
  if (sched_getaffinity(0, sizeof *mask, (cpu_set_t *)mask) != 0) {
    cpu_mask_clear(mask);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    for (int cpu = 0; cpu < MIN(MAX(online, 1), MAX_CPUS); cpu++)
      cpu_mask_add(mask, cpu);
  }
}

NOINLINE void cpus_get_process_affinity(struct cpu_mask *mask) {
  KEEP_ERRNO;
  cpus_get_affinity(mask);
  struct cpu_mask of_main_thread;
  if (sched_getaffinity(getpid(), sizeof of_main_thread, (cpu_set_t *)&of_main_thread) == 0)
    cpu_mask_unite(mask, &of_main_thread);
}

int cpus_set_affinity(const struct cpu_mask *mask) {
  KEEP_ERRNO;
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

// Not snprintf, whose first call would add 25 us of page faults to the start of every process.
#define JOIN(path, first, second, third)                                                           \
  char path[strlen(first) + strlen(second) + strlen(third) + 1];                                   \
  stpcpy(stpcpy(stpcpy(path, first), second), third)

enum { NO_SUCH_GROUP = 0, NUMBERS_BYTES = 64 };

static bool read_in(char *numbers, const char *top, const char *group, const char *file) {
  JOIN(path, top, group, file);
  return kernel_file_read_path(numbers, NUMBERS_BYTES, path);
}

static int quota_in_version_1(const char *top, const char *group) {
  char quota[NUMBERS_BYTES];
  char period[NUMBERS_BYTES];
  if (!read_in(quota, top, group, "/cpu.cfs_quota_us"))
    return NO_SUCH_GROUP;
  return quota[0] != '-' && read_in(period, top, group, "/cpu.cfs_period_us")
             ? whole_cpus(quota, period)
             : INT_MAX;
}

static int quota_in_version_2(const char *top, const char *group) {
  char limit[NUMBERS_BYTES];
  return read_in(limit, top, group, "/cpu.max") ? whole_cpus(limit, strchrnul(limit, ' '))
                                                : NO_SUCH_GROUP;
}

// A container may be told the host's name for its group and yet have that group mounted as the
// top, so missing folders do not end the walk.
static int tightest_quota(const char *top, char *group,
                          int (*quota_in)(const char *, const char *)) {
  int tightest = INT_MAX;
  if (strcmp(group, "/") == 0)
    *group = '\0';
  for (;;) {
    int quota = quota_in(top, group);
    if (quota != NO_SUCH_GROUP && quota < tightest)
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

static NOINLINE int quota_by_membership(const char *root, const char *top_1, const char *top_2) {
  char membership[4096];
  JOIN(path, root, "/proc/self/cgroup", "");
  if (!kernel_file_read_path(membership, sizeof membership, path))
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
      return tightest_quota(top_1, group, quota_in_version_1);
  }
  return unified_group ? tightest_quota(top_2, unified_group, quota_in_version_2) : INT_MAX;
}

// A folder has two links, and one more for each folder in it.
static bool has_no_subgroups(const char *top) {
  struct stat status;
  return stat(top, &status) == 0 && status.st_nlink == 2;
}

// Most containers see their own group alone. That saves asking /proc, which takes 65 us.
int cpus_cgroup_quota(const char *root) {
  JOIN(top_2, root, "/sys/fs/cgroup", "");
  JOIN(top_1, top_2, "/cpu", "");
  int quota = has_no_subgroups(top_1)   ? quota_in_version_1(top_1, "")
              : has_no_subgroups(top_2) ? quota_in_version_2(top_2, "")
                                        : NO_SUCH_GROUP;
  return quota != NO_SUCH_GROUP ? quota : quota_by_membership(root, top_1, top_2);
}

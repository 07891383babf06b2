// The CPU quota under both versions of cgroups, on hosts and in containers.
#include "fake_files.h"
#include "os/cpus.h"

static void version_2(void) {
  put_file("0::/pods/pod/box", "v2/proc/self/cgroup");
  put_file("max 100000", "v2/sys/fs/cgroup/pods/pod/box/cpu.max");
  CHECK_EQUAL(cpus_cgroup_quota("v2"), INT_MAX);
  put_file("800000 100000", "v2/sys/fs/cgroup/pods/pod/box/cpu.max");
  CHECK_EQUAL(cpus_cgroup_quota("v2"), 8);
  put_file("250000 100000", "v2/sys/fs/cgroup/pods/cpu.max");
  CHECK_EQUAL(cpus_cgroup_quota("v2"), 3);

  put_file("0::/", "own/proc/self/cgroup");
  put_file("10000 100000", "own/sys/fs/cgroup/cpu.max");
  CHECK_EQUAL(cpus_cgroup_quota("own"), 1);
  // This group only looks like the top of version 1.
  put_file("max 100000", "own/sys/fs/cgroup/cpu/cpu.max");
  CHECK_EQUAL(cpus_cgroup_quota("own"), 1);
}

static void version_1(void) {
  put_file("0::/\n5:cpuset:/other\n4:cpuacct,cpu:/docker/abc", "v1/proc/self/cgroup");
  put_file("-1", "v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  put_file("50000", "v1/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  CHECK_EQUAL(cpus_cgroup_quota("v1"), INT_MAX);
  // The container's own group is mounted as the top.
  put_file("200000", "v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  CHECK_EQUAL(cpus_cgroup_quota("v1"), 4);
  put_file("100000", "v1/sys/fs/cgroup/cpu/docker/abc/cpu.cfs_quota_us");
  put_file("50000", "v1/sys/fs/cgroup/cpu/docker/abc/cpu.cfs_period_us");
  CHECK_EQUAL(cpus_cgroup_quota("v1"), 2);
}

int main(void) {
  version_2();
  version_1();
  CHECK_EQUAL(cpus_cgroup_quota("missing"), INT_MAX);
  put_file("nonsense\n0::/", "odd/proc/self/cgroup");
  put_file("100000 0", "odd/sys/fs/cgroup/cpu.max");
  CHECK_EQUAL(cpus_cgroup_quota("odd"), INT_MAX);
}

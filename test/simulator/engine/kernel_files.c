// Stands in for open and stat. /sys describes the simulated machine, and has nothing else; /proc is
// empty. The functions whose names end in 64 are the real ones.
#include "machine.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM "/sys/devices/system/"

static bool is_the_kernels(const char *path) {
  return strncmp(path, "/sys/", 5) == 0 || strncmp(path, "/proc/", 6) == 0;
}

static bool matches(const char *name, const char *pattern) {
  return fnmatch(pattern, name, FNM_PATHNAME | FNM_EXTMATCH) == 0;
}

static bool print_number(int file, int number) { return dprintf(file, "%d\n", number) > 0; }

static bool print_range(int file, int first, int count) {
  return count == 1 ? print_number(file, first)
                    : dprintf(file, "%d-%d\n", first, first + count - 1) > 0;
}

static bool print_group(int file, int core, int group_size) {
  int first = core - core % group_size;
  return print_range(file, first, MIN(group_size, machine.cores - first));
}

// A node is also a socket. The caches are two of level 1, one of level 2, and the shared one.
static bool print_about_core(int file, int core, const char *name) {
  int index = 0;
  if (sscanf(name, "cache/index%d", &index) == 1 && index <= 3) {
    int sharers = index == 3 ? machine.cores_per_cache : 1;
    if (matches(name, "*/*/shared_cpu_list"))
      return print_group(file, core, sharers);
    if (matches(name, "*/*/id"))
      return print_number(file, core / sharers);
    return matches(name, "*/*/level") && print_number(file, MAX(index, 1));
  }
  if (matches(name, "topology/@(core_siblings|package_cpus|die_cpus)_list"))
    return print_group(file, core, machine.cores_per_node);
  if (matches(name, "topology/physical_package_id"))
    return print_number(file, core / machine.cores_per_node);
  return matches(name, "topology/@(thread_siblings_list|core_cpus_list|core_id)") &&
         print_number(file, core);
}

// False if there is no such file.
static bool print_file(int file, const char *path) {
  int nodes = howmany(machine.cores, machine.cores_per_node), number = 0, length = 0;
  if (matches(path, SYSTEM "cpu/@(online|possible|present)"))
    return print_range(file, 0, machine.cores);
  if (matches(path, SYSTEM "node/@(online|possible|has_cpu|has_memory)"))
    return print_range(file, 0, nodes);
  if (sscanf(path, SYSTEM "cpu/cpu%d/%n", &number, &length) == 1)
    return number < machine.cores && print_about_core(file, number, path + length);
  return sscanf(path, SYSTEM "node/node%d/%n", &number, &length) == 1 && number < nodes &&
         matches(path + length, "cpulist") &&
         print_group(file, number * machine.cores_per_node, machine.cores_per_node);
}

int open(const char *path, int flags, ...) {
  if (!is_the_kernels(path)) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return open64(path, flags, mode);
  }
  int file = memfd_create("sysfs", MFD_CLOEXEC);
  if (print_file(file, path) && lseek(file, 0, SEEK_SET) == 0)
    return file;
  close(file);
  errno = ENOENT;
  return -1;
}

int stat(const char *path, struct stat *status) {
  if (!is_the_kernels(path))
    return stat64(path, (struct stat64 *)status);
  errno = ENOENT;
  return -1;
}

// `tomte info`. It asks the libraries themselves, so it shows what a program would get.
#include "command/installation.h"
#include "command/verbs.h"
#include "report/amounts.h"
#include "support/basics.h"

#include "os/cpus.h"
#include "plugin.h"
#include "tomte_link.h"
#include "tomte_survey.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <tomte.h>
#include <unistd.h>

// By its path, since LD_LIBRARY_PATH may lead to another runtime.
static void *find_function(const char *library, const char *name) {
  char *path = installation_file(library);
  void *handle = dlopen(path, RTLD_NOW);
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function)
    give_up("%s", dlerror());
  free(path);
  return function;
}
#define FUNCTION(library, name) ((__typeof__(name) *)find_function(library, #name))

static void show_cpus(void) {
  struct cpu_mask mask;
  cpus_get_affinity(&mask);
  int quota = cpus_cgroup_quota("");
  printf("\nCPUs\n  online: %ld\n  in the affinity mask: %d\n", sysconf(_SC_NPROCESSORS_ONLN),
         cpu_mask_count(&mask));
  if (quota == INT_MAX)
    puts("  cgroup quota: none");
  else
    printf("  cgroup quota: %d, rounded up\n", quota);
  printf("  usable: %d\n", FUNCTION("libomp.so.5", tomte_link_cpu_count)());
}

static void show_setting(const char *name, const char *value, const char *origin,
                         UNUSED void *argument) {
  enum { COLUMN = 52 };
  int length = printf("  %s='%s'", name, value);
  printf("%*s  %s\n", length < COLUMN ? COLUMN - length : 0, "", origin);
}

static const char *const gpu_plugins[] = {"cuda", "amdgpu"};
static bool is_built[COUNT_OF(gpu_plugins)];

static void show_device(const char *plugin, const struct device_properties *device,
                        const char *reason) {
  for (size_t index = 0; index < COUNT_OF(gpu_plugins); index++)
    is_built[index] |= strcasecmp(plugin, gpu_plugins[index]) == 0;
  if (!device) {
    printf("  %s: no device: %s\n", plugin, reason);
    return;
  }
  printf("  %s: %s (%s)\n", plugin, device->name, device->architecture);
  printf("    memory: %s\n", amount_of_bytes(device->memory_bytes).text);
  printf("    processors: %u, with a warp size of %u\n", device->multiprocessors,
         device->warp_size);
  printf("    most teams: %u\n", device->max_teams);
  printf("    most threads in a team: %u\n", device->max_threads);
  printf("    shared memory for a team: %s\n", amount_of_bytes(device->shared_bytes_per_team).text);
  printf("    reaches host memory: %s\n", device->reads_host_memory ? "yes" : "no");
}

static void show_devices(void) {
  puts("\nDevices (a program gets those that it was compiled for, numbered in this order)");
  if (FUNCTION("libomp.so.5", tomte_link_settings)()->policy == OFFLOAD_DISABLED) {
    puts("  none, since OMP_TARGET_OFFLOAD is DISABLED");
    return;
  }
  FUNCTION("libomptarget.so", tomte_link_survey)(show_device);
  for (size_t index = 0; index < COUNT_OF(gpu_plugins); index++)
    if (!is_built[index])
      printf("  %s: no device: the vendor's headers were missing when Tomte was built\n",
             gpu_plugins[index]);
}

int verb_info(UNUSED const struct request *request) {
  printf("Tomte " TOMTE_VERSION ", in %s\n", installation_library_folder());
  show_cpus();
  puts("\nSettings, and where each came from");
  FUNCTION("libomp.so.5", tomte_list_settings)(show_setting, NULL);
  show_devices();
  if (fflush(stdout) != 0)
    give_up("cannot write to standard output");
  return EXIT_SUCCESS;
}

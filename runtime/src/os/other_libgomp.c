#include "os/other_libgomp.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

// The linker puts this at our own base address. Tomte too may be loaded under libgomp's name.
extern const char __ehdr_start[] __attribute__((visibility("hidden")));

// The first to be loaded is the one that saw the whole mask.
static int find_libgomp(struct dl_phdr_info *library, size_t size, void *result) {
  (void)size;
  if (library->dlpi_addr == (ElfW(Addr))__ehdr_start ||
      strncmp(basename(library->dlpi_name), "libgomp", strlen("libgomp")) != 0)
    return 0;
  *(const char **)result = library->dlpi_name;
  return 1;
}

// False if the library has no such place.
static bool add_place(void *library, int place, struct cpu_mask *mask) {
  int (*count_cpus)(int) = (int (*)(int))dlsym(library, "omp_get_place_num_procs");
  void (*list_cpus)(int, int *) = (void (*)(int, int *))dlsym(library, "omp_get_place_proc_ids");
  int count = count_cpus && list_cpus ? count_cpus(place) : 0;
  int *cpus = count > 0 ? calloc(count, sizeof *cpus) : NULL;
  if (!cpus)
    return false;
  list_cpus(place, cpus);
  for (int index = 0; index < count; index++)
    cpu_mask_add(mask, cpus[index]);
  free(cpus);
  return true;
}

void other_libgomp_widen(struct cpu_mask *mask) {
  const char *path = NULL;
  dl_iterate_phdr(find_libgomp, (void *)&path);
  void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library)
    return;
  struct cpu_mask first = {0};
  if (add_place(library, 0, &first) && memcmp(&first, mask, sizeof first) == 0)
    for (int place = 1; add_place(library, place, mask);)
      place++;
  dlclose(library);
}

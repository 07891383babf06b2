#include "os/offload_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct search {
  unsigned long long loads; // how many objects the process has ever loaded
  char *path;
};

// That count at the latest search that found nothing.
static _Atomic unsigned long long fruitless_at;

enum { GO_ON, FOUND, NOTHING_NEW };

static int copy_path_if_offload(struct dl_phdr_info *object, size_t size, void *argument) {
  (void)size;
  static const char prefix[] = "libomptarget";
  struct search *search = argument;
  search->loads = object->dlpi_adds;
  if (search->loads == atomic_load_explicit(&fruitless_at, memory_order_relaxed))
    return NOTHING_NEW;
  if (strncmp(basename(object->dlpi_name), prefix, sizeof prefix - 1) != 0)
    return GO_ON;
  snprintf(search->path, PATH_MAX, "%s", object->dlpi_name);
  return FOUND;
}

// By file name, since a library that an interpreter loads is in no global scope. The handle stays
// open, which keeps cached addresses valid.
static void *find_library(void) {
  static void *_Atomic found;
  void *library = atomic_load_explicit(&found, memory_order_acquire);
  if (library)
    return library;
  char path[PATH_MAX];
  struct search search = {.path = path};
  int outcome = dl_iterate_phdr(copy_path_if_offload, &search);
  if (outcome == GO_ON)
    atomic_store_explicit(&fruitless_at, search.loads, memory_order_relaxed);
  if (outcome == FOUND) {
    library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    atomic_store_explicit(&found, library, memory_order_release);
  }
  return library;
}

void *offload_library_symbol(void *_Atomic *cache, const char *name) {
  void *symbol = atomic_load_explicit(cache, memory_order_acquire);
  if (symbol)
    return symbol;
  void *library = find_library();
  if (!library)
    return NULL;
  // The version keeps the search from ending at our own routine of the same name.
  symbol = dlvsym(library, name, "VERS1.0");
  atomic_store_explicit(cache, symbol, memory_order_release);
  return symbol;
}

#include "os/offload_library.h"

#include "os/gcc_images.h"
#include "os/keep_errno.h"
#include "os/loaded_objects.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Some address in the library, once it is ready for use and cannot be unloaded.
static const void *_Atomic library_address;
// How many objects the process had ever loaded at the latest search that found nothing.
static _Atomic unsigned long long fruitless_at;

void offload_library_is_at(const void *address) {
  atomic_store_explicit(&library_address, address, memory_order_release);
}

// By file name, since a library that an interpreter loads is in no global scope.
static bool is_offload(const loaded_object *object) {
  static const char prefix[] = "libomptarget";
  return strncmp(basename(object->dlpi_name), prefix, sizeof prefix - 1) == 0;
}

static bool note_if_offload(const loaded_object *object, UNUSED void *argument) {
  if (is_offload(object))
    offload_library_is_at(loaded_object_symbol(object, "omp_get_num_devices"));
  return is_offload(object);
}

static bool copy_path_if_offload(const loaded_object *object, void *path) {
  return is_offload(object) && snprintf(path, PATH_MAX, "%s", object->dlpi_name) > 0;
}

// LLVM's library does not tell us when it is ready, and only dlopen can wait for that. The handle
// stays open, which keeps cached addresses valid.
static NOINLINE void find_opened_later(void) {
  KEEP_ERRNO;
  char path[PATH_MAX];
  if (loaded_objects_visit(copy_path_if_offload, path) && dlopen(path, RTLD_LAZY | RTLD_NOLOAD))
    loaded_objects_visit(note_if_offload, NULL);
}

static bool stop_at_offload(const loaded_object *object, UNUSED void *argument) {
  return is_offload(object);
}

static void search(void) {
  unsigned long long loads = loaded_objects_first().dlpi_adds;
  if (loads == atomic_load_explicit(&fruitless_at, memory_order_relaxed))
    return;
  gcc_images_anticipate();
  if (!loaded_objects_visit(stop_at_offload, NULL))
    atomic_store_explicit(&fruitless_at, loads, memory_order_relaxed);
  else if (!gcc_images_front_end() && !loaded_objects_visit_permanent(note_if_offload, NULL))
    find_opened_later();
}

const char *offload_library_load(const char *name, void **symbol) {
  KEEP_ERRNO;
  static const char file[] = "libomptarget.so";
  char path[PATH_MAX + sizeof file];
  if (!loaded_objects_visit(copy_path_if_offload, path)) {
    loaded_object self;
    if (!loaded_objects_find(&fruitless_at, &self) || !realpath(self.dlpi_name, path))
      return "the folder of Tomte's libraries cannot be found";
    memcpy(basename(path), file, sizeof file);
  }
  void *library = dlopen(path, RTLD_NOW);
  *symbol = library ? dlsym(library, name) : NULL;
  return *symbol ? NULL : dlerror();
}

void *offload_library_symbol(void *_Atomic *cache, const char *name) {
  void *symbol = atomic_load_explicit(cache, memory_order_acquire);
  if (symbol)
    return symbol;
  if (!atomic_load_explicit(&library_address, memory_order_relaxed) &&
      !loaded_objects_are_being_visited())
    search();
  loaded_object library;
  if (!loaded_objects_find(atomic_load_explicit(&library_address, memory_order_acquire), &library))
    return NULL;
  symbol = loaded_object_symbol(&library, name);
  atomic_store_explicit(cache, symbol, memory_order_release);
  return symbol;
}

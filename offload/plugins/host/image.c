#include "host/image.h"

#include "base/basics.h"
#include "elf_image.h"
#include "host/resident.h"
#include "tomte_link.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct host_image {
  void *library; // NULL for a resident image
  uintptr_t base;
  // Sorted by name. hsearch hashes only a name's first eight characters, which most of them share.
  LIST(struct elf_symbol) symbols;
};

// A copy that no device has asked for yet.
struct preloaded {
  struct preloaded *next;
  const void *image;
  size_t size;
  void *library;
};

static pthread_mutex_t preloaded_lock = LOCK_INITIALIZER;
static struct preloaded *preloaded;

// ---- Loading a copy ----------------------------------------------------------------------------

static plugin_error write_file(int file, const char *bytes, size_t size) {
  for (ssize_t written; size; bytes += written, size -= written)
    if ((written = write(file, bytes, size)) < 0)
      return plugin_fail("writing the image: %s", strerror(errno));
  return NULL;
}

// The image is opened by its descriptor's path under /proc. Descriptors are reused, and given a
// path that it has seen before, the loader returns the old library. So each path is made unique by
// a counter, spelt in binary with "./" and "/", neither of which changes the file that it names.
//
// A debugger that attaches later opens the path too, and would hang if the descriptor were a pipe
// by then. So the path goes through a second descriptor, of the folder, and names nothing once that
// has been closed.
static plugin_error open_library(const char *folder_path, int folder, int file, void **library) {
  static atomic_ulong loads;
  char path[256];
  char *end = path + sprintf(path, "%s/%d/", folder_path, folder);
  for (unsigned long rest = 1 + atomic_fetch_add_explicit(&loads, 1, memory_order_relaxed); rest;
       rest /= 2)
    end = stpcpy(end, rest % 2 ? "./" : "/");
  (void)sprintf(end, "%d", file);
  *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  return *library ? NULL : plugin_fail("dlopen: %s", dlerror());
}

// Under /proc/self a debugger would find its own descriptors. In a container, the number that /proc
// knows need not be getpid's.
static plugin_error open_file(int file, bool keeps_path, void **library) {
  char process[12] = "";
  if (readlink("/proc/self", process, sizeof process - 1) < 0)
    return plugin_fail("reading /proc/self: %s", strerror(errno));
  char folder_path[32];
  (void)snprintf(folder_path, sizeof folder_path, "/proc/%s/fd", process);
  int folder = open(folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return plugin_fail("opening %s: %s", folder_path, strerror(errno));
  plugin_error error = open_library(folder_path, folder, file, library);
  if (error || !keeps_path)
    close(folder);
  return error;
}

// Descriptors that are kept are never closed, since the program may have reused them by then.
static plugin_error load_copy(const void *image, size_t size, const struct device_options *options,
                              void **library) {
  int file = memfd_create("tomte-image", MFD_CLOEXEC);
  if (file < 0)
    return plugin_fail("memfd_create: %s", strerror(errno));
  plugin_error error = write_file(file, image, size);
  if (!error)
    error = open_file(file, options->is_observed, library);
  if (error || !options->is_observed)
    close(file);
  return error;
}

// ---- Copies that are loaded beforehand ---------------------------------------------------------

static void lock_preloaded(void) { lock(&preloaded_lock); }
static void unlock_preloaded(void) { unlock(&preloaded_lock); }

__attribute__((constructor)) static void survive_fork(void) {
  pthread_atfork(lock_preloaded, unlock_preloaded, unlock_preloaded);
}

// A failure shows when a device loads the image.
void host_preload_image(const void *image, size_t size, const struct device_options *options) {
  if (resident_image_is(image, size))
    return;
  void *library = NULL;
  for (int left = tomte_link_settings()->host_devices;
       left > 0 && !load_copy(image, size, options, &library); left--) {
    struct preloaded *copy = host_allocate(sizeof *copy);
    lock(&preloaded_lock);
    *copy = (struct preloaded){preloaded, image, size, library};
    preloaded = copy;
    unlock(&preloaded_lock);
  }
}

// A copy of this very image, or if `size` is not 0, of any with the same bytes. May be NULL.
static void *take_preloaded(const void *image, size_t size) {
  lock(&preloaded_lock);
  struct preloaded **link = &preloaded;
  while (*link && (*link)->image != image &&
         ((*link)->size != size || memcmp((*link)->image, image, size) != 0))
    link = &(*link)->next;
  struct preloaded *copy = *link;
  if (copy)
    *link = copy->next;
  unlock(&preloaded_lock);
  void *library = copy ? copy->library : NULL;
  free(copy);
  return library;
}

void host_forget_image(const void *image) {
  for (void *library; (library = take_preloaded(image, 0));)
    dlclose(library);
}

// ---- Symbols -----------------------------------------------------------------------------------

static bool add_symbol(const struct elf_symbol *symbol, void *argument) {
  struct host_image *loaded = argument;
  if (symbol->is_global)
    *APPEND(&loaded->symbols) = *symbol;
  return true;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(((const struct elf_symbol *)left)->name, ((const struct elf_symbol *)right)->name);
}

static plugin_error index_symbols(struct host_image *loaded, const void *image, size_t size) {
  struct link_map *map;
  struct elf_image elf;
  if (!loaded->library) {
    resident_image_visit(image, size, add_symbol, loaded);
  } else if (dlinfo(loaded->library, RTLD_DI_LINKMAP, (void *)&map) == 0 &&
             elf_open(&elf, image, size)) {
    loaded->base = map->l_addr;
    elf_visit_symbols(&elf, add_symbol, loaded);
  } else {
    return "the image's symbols cannot be read";
  }
  if (loaded->symbols.count)
    qsort(loaded->symbols.items, loaded->symbols.count, sizeof(struct elf_symbol), compare_names);
  return NULL;
}

void *host_find_symbol(struct plugin_device *device, struct plugin_image *image, const char *name) {
  (void)device;
  const struct host_image *loaded = (struct host_image *)image;
  if (!loaded->symbols.count)
    return NULL;
  const struct elf_symbol *found =
      bsearch(&(struct elf_symbol){.name = name}, loaded->symbols.items, loaded->symbols.count,
              sizeof *found, compare_names);
  return found ? (void *)(loaded->base + found->address) : NULL;
}

plugin_error host_load_image(const struct device_options *options, const void *image, size_t size,
                             struct plugin_image **loaded) {
  void *library = take_preloaded(image, size);
  if (!library && !resident_image_is(image, size))
    TRY(load_copy(image, size, options, &library));
  struct host_image *result = host_allocate_zeroed(1, sizeof *result);
  result->library = library;
  *loaded = (struct plugin_image *)result;
  plugin_error error = index_symbols(result, image, size);
  if (error)
    host_unload_image(NULL, *loaded);
  return error;
}

void host_unload_image(struct plugin_device *device, struct plugin_image *image) {
  (void)device;
  struct host_image *loaded = (struct host_image *)image;
  if (loaded->library)
    dlclose(loaded->library);
  free(loaded->symbols.items);
  free(loaded);
}

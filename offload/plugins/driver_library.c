// Exit handlers run newest first, so a driver that starts at the first target region would shut
// down before all that the program had registered by then. Starting it before main is no cure,
// since a started driver is of no use to a forked child and has already read its environment.
// So the library's own import of __cxa_atexit is pointed here.
#include "driver_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct handler {
  struct handler *earlier;
  void (*run)(void *);
  void *argument;
};

static _Atomic(struct handler *) newest;

static int keep_handler(void (*run)(void *), void *argument, void *owner) {
  (void)owner;
  struct handler *handler = malloc(sizeof *handler);
  if (!handler)
    return -1;
  *handler = (struct handler){atomic_load_explicit(&newest, memory_order_relaxed), run, argument};
  while (!atomic_compare_exchange_weak_explicit(&newest, &handler->earlier, handler,
                                                memory_order_release, memory_order_relaxed))
    ;
  return 0;
}

__attribute__((destructor)) static void run_handlers(void) {
  struct handler *handler = atomic_exchange_explicit(&newest, NULL, memory_order_acquire);
  for (struct handler *earlier; handler; handler = earlier) {
    handler->run(handler->argument);
    earlier = handler->earlier;
    free(handler);
  }
}

// The loader has already added the library's base to those that are addresses.
static uintptr_t dynamic_entry(const struct link_map *map, Elf64_Sxword tag) {
  const Elf64_Dyn *entry = map->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_un.d_val;
}

static void postpone_exit_handlers(void *library) {
  struct link_map *map;
  if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
    return;
  const Elf64_Rela *imports = (const Elf64_Rela *)dynamic_entry(map, DT_JMPREL);
  const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
  const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
  size_t count = dynamic_entry(map, DT_PLTRELSZ) / sizeof *imports;
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  for (size_t index = 0; index < count; index++) {
    uintptr_t slot = map->l_addr + imports[index].r_offset;
    if (strcmp(names + symbols[ELF64_R_SYM(imports[index].r_info)].st_name, "__cxa_atexit") == 0 &&
        mprotect((void *)(slot & -page), page, PROT_READ | PROT_WRITE) == 0)
      *(__typeof__(keep_handler) **)slot = keep_handler;
  }
}

void *driver_library_open(const char *name) {
  void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  if (library)
    postpone_exit_handlers(library);
  return library;
}

void driver_library_preload(const char *name, const char *device_file) {
  int kept = errno;
  if ((!device_file || access(device_file, R_OK | W_OK) == 0) && !driver_library_open(name))
    (void)dlerror(); // not the program's to see
  errno = kept;
}

#include "driver_library.h"

#include "base/basics.h"
#include "tomte_link.h"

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
static _Atomic(struct driver_library *) redirected;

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

// The loader has already added the library's base to those that are addresses.
static uintptr_t dynamic_entry(const struct link_map *map, Elf64_Sxword tag) {
  const Elf64_Dyn *entry = map->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_un.d_val;
}

struct page_search {
  uintptr_t address;
  bool is_read_only;
};

// The loader protects only the whole pages of the segment.
static int find_protection(struct dl_phdr_info *file, size_t size, void *argument) {
  (void)size;
  struct page_search *search = argument;
  uintptr_t page_mask = -(uintptr_t)sysconf(_SC_PAGESIZE);
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    uintptr_t begin = file->dlpi_addr + part->p_vaddr;
    search->is_read_only |= part->p_type == PT_GNU_RELRO &&
                            (begin & page_mask) <= search->address &&
                            search->address < ((begin + part->p_memsz) & page_mask);
  }
  return search->is_read_only;
}

static plugin_error write_slot(const struct redirection *redirection, void *function) {
  size_t size = (size_t)sysconf(_SC_PAGESIZE);
  void *page = (void *)((uintptr_t)redirection->slot & -size);
  if (redirection->is_read_only && mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
    return plugin_fail("mprotect: %s", strerror(errno));
  __atomic_store_n(redirection->slot, function, __ATOMIC_RELAXED);
  if (redirection->is_read_only && mprotect(page, size, PROT_READ) != 0)
    return plugin_fail("mprotect: %s", strerror(errno));
  return NULL;
}

static plugin_error redirect_in_table(struct driver_library *library, const struct link_map *map,
                                      Elf64_Sxword table_tag, Elf64_Sxword size_tag) {
  const Elf64_Rela *imports = (const Elf64_Rela *)dynamic_entry(map, table_tag);
  const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
  const char *names = (const char *)dynamic_entry(map, DT_STRTAB);
  for (size_t index = 0; index < dynamic_entry(map, size_tag) / sizeof *imports; index++) {
    size_t symbol = ELF64_R_SYM(imports[index].r_info);
    if (!symbol || strcmp(names + symbols[symbol].st_name, "__cxa_atexit") != 0)
      continue;
    if (library->redirection_count == MOST_IMPORTS)
      return "it imports __cxa_atexit in too many places";
    void **slot = (void **)(map->l_addr + imports[index].r_offset);
    struct page_search search = {(uintptr_t)slot, false};
    tomte_link_iterate_phdr(find_protection, &search);
    struct redirection *redirection = &library->redirections[library->redirection_count++];
    *redirection = (struct redirection){slot, *slot, search.is_read_only};
    TRY(write_slot(redirection, (void *)keep_handler));
  }
  return NULL;
}

static plugin_error redirect(struct driver_library *library) {
  struct link_map *map;
  if (dlinfo(library->handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
    return plugin_fail("dlinfo: %s", dlerror());
  TRY(redirect_in_table(library, map, DT_JMPREL, DT_PLTRELSZ));
  TRY(redirect_in_table(library, map, DT_RELA, DT_RELASZ));
  return library->redirection_count ? NULL : "it does not import __cxa_atexit";
}

static void restore(struct driver_library *library) {
  lock(&library->lock);
  while (library->redirection_count) {
    const struct redirection *redirection = &library->redirections[--library->redirection_count];
    plugin_error error = write_slot(redirection, redirection->original);
    if (error)
      tomte_link_warn(NULL, "cannot restore an import of %s: %s", library->name, error);
  }
  unlock(&library->lock);
}

__attribute__((destructor)) static void run_handlers(void) {
  for (struct driver_library *library = atomic_load_explicit(&redirected, memory_order_acquire);
       library; library = library->next)
    restore(library);
  struct handler *handler = atomic_exchange_explicit(&newest, NULL, memory_order_acquire);
  for (struct handler *earlier; handler; handler = earlier) {
    handler->run(handler->argument);
    earlier = handler->earlier;
    free(handler);
  }
}

// The lock is not held across the loader's, which a thread that wants this one may be holding.
static plugin_error load(struct driver_library *library) {
  lock(&library->lock);
  bool is_loaded = library->handle != NULL;
  unlock(&library->lock);
  if (is_loaded)
    return NULL;
  void *handle = dlopen(library->name, RTLD_LAZY | RTLD_LOCAL);
  if (!handle)
    return plugin_fail("%s", dlerror());
  TRY(library->find_functions(handle));
  lock(&library->lock);
  plugin_error error = NULL;
  if (!library->handle && tomte_link_settings()->policy != OFFLOAD_DISABLED) {
    library->handle = handle;
    error = redirect(library);
    library->next = atomic_load_explicit(&redirected, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(&redirected, &library->next, library,
                                                  memory_order_release, memory_order_relaxed))
      ;
  }
  unlock(&library->lock);
  if (error)
    tomte_link_warn(NULL,
                    "%s may shut down before the program's exit handlers, which then cannot use "
                    "the GPU: %s",
                    library->name, error);
  return NULL;
}

// Neither errno nor dlerror may show the program that there is no driver.
void driver_library_preload(const struct driver_library *library, const char *device_file) {
  int kept = errno;
  if (access(device_file, R_OK | W_OK) == 0 && tomte_link_settings()->policy != OFFLOAD_DISABLED &&
      !dlopen(library->name, RTLD_LAZY | RTLD_LOCAL))
    (void)dlerror();
  errno = kept;
}

void driver_library_expect_use(struct driver_library *library) {
  int kept = errno;
  (void)load(library);
  errno = kept;
}

plugin_error driver_library_start(struct driver_library *library, plugin_error (*start)(void)) {
  TRY(load(library));
  plugin_error error = start();
  if (!library->registers_handlers_later)
    restore(library);
  return error;
}

#include "os/thread_storage.h"

#include <link.h>
#include <stdbool.h>

struct search {
  uintptr_t code;
  struct thread_storage found;
};

static int visit_module(struct dl_phdr_info *module, size_t size, void *argument) {
  (void)size;
  struct search *search = argument;
  bool has_code = false;
  size_t bytes = 0;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    has_code |= segment->p_type == PT_LOAD &&
                search->code - module->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    if (segment->p_type == PT_TLS)
      bytes = segment->p_memsz;
  }
  if (has_code && module->dlpi_tls_data)
    search->found = (struct thread_storage){module->dlpi_tls_data, bytes};
  return has_code;
}

struct thread_storage thread_storage_of(const void *code) {
  struct search search = {.code = (uintptr_t)code};
  dl_iterate_phdr(visit_module, &search);
  return search.found;
}

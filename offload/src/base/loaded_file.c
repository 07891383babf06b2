#include "base/loaded_file.h"

#include "base/basics.h"
#include "tomte_link.h"

#include <link.h>

struct search {
  uintptr_t address;
  struct loaded_file found;
};

static int match_file(struct dl_phdr_info *candidate, size_t size, void *argument) {
  (void)size;
  struct search *search = argument;
  struct loaded_file file = {UINTPTR_MAX, 0, candidate->dlpi_name[0] == '\0'};
  for (const ElfW(Phdr) *part = candidate->dlpi_phdr;
       part < candidate->dlpi_phdr + candidate->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD) {
      file.begin = smaller(file.begin, candidate->dlpi_addr + part->p_vaddr);
      file.end = larger(file.end, candidate->dlpi_addr + part->p_vaddr + part->p_memsz);
    }
  if (search->address < file.begin || search->address >= file.end)
    return false;
  search->found = file;
  return true;
}

struct loaded_file loaded_file_of(const void *address) {
  struct search search = {.address = (uintptr_t)address};
  tomte_link_iterate_phdr(match_file, &search);
  return search.found;
}

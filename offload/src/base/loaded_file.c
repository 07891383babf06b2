#include "base/loaded_file.h"

#include "base/basics.h"

// Recursive like the loader's own, since a signal handler may exit in the middle of a visit.
static pthread_mutex_t visit_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int loaded_files_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) {
  lock(&visit_lock);
  int result = dl_iterate_phdr(visit, argument);
  unlock(&visit_lock);
  return result;
}

void loaded_files_before_fork(void) { lock(&visit_lock); }

// In the child the owner has another thread id, and so could not unlock it.
void loaded_files_after_fork(bool is_child) {
  if (is_child)
    visit_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  else
    unlock(&visit_lock);
}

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
  loaded_files_visit(match_file, &search);
  return search.found;
}

#include "cuda/other_users.h"

#include "tomte_link.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

static const char driver_name[] = "libcuda.";
_Static_assert(sizeof driver_name - 1 == sizeof(uint64_t), "it is compared as one word");

// Only visitors of the loaded files use these, which the loader's lock keeps to one at a time.
static struct {
  unsigned long long added, removed; // the loader's counts of files, at the last search
  size_t files;                      // how many have been searched, from the first on
} searched;
static atomic_bool is_found;

// Not memmem, since AddressSanitizer's would object to the gaps between a program's constants.
__attribute__((no_sanitize("address", "thread"))) static bool has_name(const char *bytes,
                                                                       size_t size) {
  typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned_word;
  uint64_t name;
  memcpy(&name, driver_name, sizeof name);
  for (size_t at = 0; at + sizeof name <= size; at++)
    if (*(const unaligned_word *)(bytes + at) == name)
      return true;
  return false;
}

static bool is_part_of_driver(const char *path) {
  const char *name = basename(path);
  return strstr(name, driver_name) == name || strstr(name, "libnvidia-") == name;
}

// Constants share a segment with code only in files whose first segment is executable.
static bool may_hold_constants(const ElfW(Phdr) * part) {
  return part->p_type == PT_LOAD && part->p_flags & PF_R &&
         (!(part->p_flags & PF_X) || part->p_offset == 0);
}

static bool is_user(const struct dl_phdr_info *file) {
  bool has_driver_name = false;
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    uintptr_t begin = file->dlpi_addr + part->p_vaddr;
    if (part->p_type == PT_LOAD && (uintptr_t)&is_found - begin < part->p_memsz)
      return false;
    if (may_hold_constants(part) && !(part->p_flags & PF_W) && !has_driver_name)
      has_driver_name = has_name((const char *)begin, part->p_filesz);
  }
  return has_driver_name;
}

// New files come last, so unless one has been removed the earlier ones need no second search.
static int search_file(struct dl_phdr_info *file, size_t size, void *argument) {
  (void)size;
  size_t *position = argument;
  if (*position == 0) {
    if (file->dlpi_adds == searched.added)
      return true;
    if (file->dlpi_subs != searched.removed)
      searched.files = 0;
    searched.added = file->dlpi_adds;
    searched.removed = file->dlpi_subs;
  }
  if (++*position <= searched.files)
    return false;
  searched.files = *position;
  bool has_found = !is_part_of_driver(file->dlpi_name) && is_user(file);
  if (has_found)
    atomic_store_explicit(&is_found, true, memory_order_relaxed);
  return has_found;
}

bool cuda_may_have_other_users(void) {
  tomte_link_iterate_phdr(search_file, &(size_t){0});
  return atomic_load_explicit(&is_found, memory_order_relaxed);
}

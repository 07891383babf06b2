#include "cuda/other_users.h"

#include "base/basics.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

static const char driver_name[] = "libcuda.";
_Static_assert(sizeof driver_name - 1 == sizeof(uint64_t), "it is compared as one word");

// The loader's counts of files added and removed.
struct changes {
  unsigned long long added, removed;
};

static atomic_bool is_found;
static _Atomic unsigned long long searched_additions;
// The loader lets one thread at a time iterate, but the sanitizers do not know that.
static pthread_mutex_t search_lock = LOCK_INITIALIZER;
static struct changes searched;
static size_t searched_files;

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
    if (file->dlpi_subs != searched.removed)
      searched_files = 0;
    searched = (struct changes){file->dlpi_adds, file->dlpi_subs};
  }
  if (++*position <= searched_files)
    return false;
  searched_files = *position;
  return !is_part_of_driver(file->dlpi_name) && is_user(file);
}

static int count_additions(struct dl_phdr_info *file, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = file->dlpi_adds;
  return true;
}

bool cuda_may_have_other_users(void) {
  unsigned long long additions = 0;
  dl_iterate_phdr(count_additions, &additions);
  // Pairs with the release below, and brings `is_found`.
  if (additions != atomic_load_explicit(&searched_additions, memory_order_acquire)) {
    lock(&search_lock);
    if (dl_iterate_phdr(search_file, &(size_t){0}))
      atomic_store_explicit(&is_found, true, memory_order_relaxed);
    atomic_store_explicit(&searched_additions, searched.added, memory_order_release);
    unlock(&search_lock);
  }
  return atomic_load_explicit(&is_found, memory_order_relaxed);
}

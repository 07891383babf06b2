#include "program/library.h"

#include "elf_image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Up to clang 19.
struct short_entry {
  void *address;
  const char *name;
  uint64_t size;
  uint32_t flags, data;
};

struct entry {
  uint64_t zero;
  uint16_t version, language;
  uint32_t flags;
  void *address;
  const char *name;
  uint64_t size, data;
  void *auxiliary;
};
_Static_assert(sizeof(struct short_entry) == 32 && sizeof(struct entry) == 56, "clang's layouts");

enum { ENTRY_VERSION = 1, LANGUAGE_OPENMP = 1 };
enum { ENTRY_INDIRECT = 0x8, ENTRY_REQUIRES = 0x10 };

// A short entry starts with zero only if it is for a requires directive.
static bool has_short_entries(const char *entries) {
  struct short_entry first;
  memcpy(&first, entries, sizeof first);
  return first.address || (first.size == 0 && first.flags == ENTRY_REQUIRES);
}

static struct entry read_entry(const char *bytes, bool is_short) {
  struct entry entry;
  struct short_entry old;
  if (!is_short)
    return *(struct entry *)memcpy(&entry, bytes, sizeof entry);
  memcpy(&old, bytes, sizeof old);
  return (struct entry){0,        ENTRY_VERSION, LANGUAGE_OPENMP, old.flags, old.address,
                        old.name, old.size,      old.data,        NULL};
}

static char *copy_text(const char *text) { return host_duplicate(text, strlen(text) + 1); }

static struct variable read_variable(const struct entry *entry) {
  size_t size = strlen(entry->name) + sizeof ";;";
  struct variable variable = {VARIABLE_PLAIN, entry->address, entry->size, host_allocate(size),
                              .symbol = copy_text(entry->name)};
  (void)snprintf(variable.name, size, ";%s;", entry->name);
  if (entry->flags & ENTRY_INDIRECT) {
    variable.kind = VARIABLE_INDIRECT;
  } else if (strstr(entry->name, "_decl_tgt_ref_ptr")) {
    variable.kind = VARIABLE_REFERENCE;
    variable.value = *(void **)entry->address;
  }
  return variable;
}

static void add_entry(struct library *library, const struct entry *entry) {
  if (entry->flags & ENTRY_REQUIRES)
    library->requirements |= entry->data;
  else if (entry->size)
    *APPEND(&library->variables) = read_variable(entry);
  else if (!entry->flags)
    *APPEND(&library->regions) = (struct region){entry->address, copy_text(entry->name), library};
}

failure library_read(const struct library_descriptor *descriptor, struct library **library) {
  *library = host_allocate_zeroed(1, sizeof **library);
  (*library)->descriptor = descriptor;
  (*library)->owners = 1;
  const char *next = descriptor->entries_begin;
  bool is_short = next < descriptor->entries_end && has_short_entries(next);
  size_t step = is_short ? sizeof(struct short_entry) : sizeof(struct entry);
  for (; (size_t)(descriptor->entries_end - next) >= step; next += step) {
    struct entry entry = read_entry(next, is_short);
    if (entry.version != ENTRY_VERSION) {
      library_free(*library);
      return fail("the program's offload entries have version %u, but only version %d is known; "
                  "build it with clang 19 or 22",
                  entry.version, ENTRY_VERSION);
    }
    if (entry.language == LANGUAGE_OPENMP)
      add_entry(*library, &entry);
  }
  return NULL;
}

void library_free(struct library *library) {
  for (size_t index = 0; index < library->regions.count; index++)
    free(library->regions.items[index].name);
  for (size_t index = 0; index < library->variables.count; index++) {
    free(library->variables.items[index].name);
    free(library->variables.items[index].symbol);
  }
  free(library->regions.items);
  free(library->variables.items);
  free(library);
}

static bool is_for(const struct image_descriptor *image, const struct plugin *plugin) {
  struct elf_image elf;
  return elf_open(&elf, image->begin, image->end - image->begin) &&
         elf.header.e_machine == plugin->elf_machine;
}

bool library_has_image_for(const struct library *library, const struct plugin *plugin) {
  for (int32_t index = 0; index < library->descriptor->image_count; index++)
    if (is_for(&library->descriptor->images[index], plugin))
      return true;
  return false;
}

failure library_choose_image(const struct library *library, const struct plugin *plugin, int index,
                             const struct image_descriptor **image) {
  char refusals[512] = "";
  for (int32_t candidate = 0; candidate < library->descriptor->image_count; candidate++) {
    *image = &library->descriptor->images[candidate];
    if (!is_for(*image, plugin))
      continue;
    failure refusal = plugin->accepts(index, (*image)->begin, (*image)->end - (*image)->begin);
    if (!refusal)
      return NULL;
    size_t used = strlen(refusals);
    (void)snprintf(refusals + used, sizeof refusals - used, "%s%s", used ? "; " : "", refusal);
  }
  *image = NULL;
  return *refusals ? fail("%s", refusals) : fail("it was built with no %s image", plugin->name);
}

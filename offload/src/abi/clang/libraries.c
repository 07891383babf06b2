// The entry points by which a program or shared library registers its offloaded code.
#include "abi/clang/release.h"
#include "abi/export.h"
#include "elf_image.h"
#include "program/lifecycle.h"

#include <string.h>

enum { REQUIRES_UNIFIED_SHARED_MEMORY = 0x8 };

static void add_variable(struct library *library, const struct entry *entry) {
  struct variable *variable =
      library_add_variable(library, entry->address, entry->size, entry->name);
  if (entry->flags & ENTRY_INDIRECT) {
    variable->kind = VARIABLE_INDIRECT;
  } else if (strstr(entry->name, "_decl_tgt_ref_ptr")) {
    variable->kind = VARIABLE_REFERENCE;
    variable->value = *(void **)entry->address;
  }
}

// A vtable's entry has the size of the host's table, but its symbol is only a pointer to the
// device's. It serves to translate virtual calls, which these releases do not ask for.
static void add_entry(struct library *library, const struct entry *entry) {
  if (entry->language != LANGUAGE_OPENMP || entry->flags & ENTRY_VTABLE)
    return;
  if (entry->flags & ENTRY_REQUIRES)
    library->requirements |=
        entry->data & REQUIRES_UNIFIED_SHARED_MEMORY ? REQUIRES_SHARED_MEMORY : 0;
  else if (entry->size)
    add_variable(library, entry);
  else if (!entry->flags)
    library_add_region(library, entry->address, entry->name);
}

static failure add_entries(struct library *library, const struct release *release,
                           const struct library_descriptor *descriptor) {
  for (const char *next = descriptor->entries_begin;
       (size_t)(descriptor->entries_end - next) >= release->entry_size;
       next += release->entry_size) {
    struct entry entry = release->read_entry(next);
    if (entry.version != ENTRY_VERSION)
      return fail("the program's offload entries have version %u, but only version %d is known; "
                  "build it with clang 19 or 22",
                  entry.version, ENTRY_VERSION);
    add_entry(library, &entry);
  }
  return NULL;
}

static void add_image(struct library *library, const struct image_descriptor *image) {
  static const char bitcode[] = {'B', 'C', '\xc0', '\xde'};
  size_t size = image->end - image->begin;
  struct elf_image elf;
  if (elf_open(&elf, image->begin, size))
    *APPEND(&library->codes) = (struct device_code){image->begin, size, elf.header.e_machine};
  else if (size >= sizeof bitcode && memcmp(image->begin, bitcode, sizeof bitcode) == 0)
    library->unusable_code = "its device code is LLVM bitcode, which Tomte does not compile; "
                             "link it without -fopenmp-target-jit";
  else
    library->unusable_code =
        "its device code is not an ELF file; build the program with clang 19 or 22";
}

EXPORT void __tgt_register_lib(const struct library_descriptor *descriptor) {
  const struct release *release = release_of_descriptor(descriptor);
  struct library *library = library_create(&release->front_end, descriptor);
  for (int32_t index = 0; index < descriptor->image_count; index++)
    add_image(library, &descriptor->images[index]);
  failure failed = add_entries(library, release, descriptor);
  if (failed) {
    library_free(library);
    tomte_link_error(NULL, "%s", failed);
  } else {
    lifecycle_register(library);
  }
}

EXPORT void __tgt_unregister_lib(const struct library_descriptor *descriptor) {
  lifecycle_unregister(descriptor);
}

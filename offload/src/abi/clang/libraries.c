// The entry points by which a program or shared library registers its offloaded code.
#include "abi/clang/release.h"
#include "abi/export.h"
#include "base/loaded_file.h"
#include "elf_image.h"
#include "program/lifecycle.h"
#include "program/registry.h"

#include <stdlib.h>
#include <string.h>

enum { REQUIRES_UNIFIED_SHARED_MEMORY = 0x8 };

static void add_variable(struct library *library, const struct entry *entry) {
  struct variable *variable =
      library_add_variable(library, entry->address, entry->size, entry->name);
  if (entry->flags & (ENTRY_INDIRECT | ENTRY_VTABLE)) {
    variable->kind = VARIABLE_INDIRECT;
  } else if (strstr(entry->name, "_decl_tgt_ref_ptr")) {
    variable->kind = VARIABLE_REFERENCE;
    variable->value = *(void **)entry->address;
  }
}

static uint32_t requirements_of(uint64_t clauses) {
  return clauses & REQUIRES_UNIFIED_SHARED_MEMORY ? REQUIRES_SHARED_MEMORY : 0;
}

static void add_entry(struct library *library, const struct entry *entry) {
  if (entry->language != LANGUAGE_OPENMP)
    return;
  if (entry->flags & ENTRY_REQUIRES)
    library->requirements |= requirements_of(entry->data);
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
      return fail("the program's offload entries have version %u, but only version %d is "
                  "known; " USE_KNOWN_RELEASE,
                  entry.version, ENTRY_VERSION);
    add_entry(library, &entry);
  }
  return NULL;
}

static bool begins_with(const struct image_descriptor *image, uint32_t magic) {
  return (size_t)(image->end - image->begin) >= sizeof magic &&
         memcmp(image->begin, &magic, sizeof magic) == 0;
}

static void add_image(struct library *library, const struct image_descriptor *image) {
  size_t size = image->end - image->begin;
  struct elf_image elf;
  if (elf_open(&elf, image->begin, size))
    *APPEND(&library->codes) = (struct device_code){image->begin, size, elf.header.e_machine};
  else if (begins_with(image, BITCODE_MAGIC))
    library->unusable_code = "its device code is LLVM bitcode, which Tomte does not compile; "
                             "link it without -fopenmp-target-jit";
  else if (begins_with(image, CONTAINER_MAGIC))
    library->unusable_code =
        "its device code is packed as by clang 17 and earlier; " USE_KNOWN_RELEASE;
  else
    library->unusable_code = "its device code is not an ELF file; " USE_KNOWN_RELEASE;
}

// Whether this thread is starting a file from clang 18, which alone calls __tgt_register_requires.
static _Thread_local bool is_starting_clang_18;

// Clang 18 unregisters a library as it is finalised. For one that is still open at exit, that comes
// after the driver has been finalised, so its work has to end in an exit handler.
static void end_before_driver(struct library *library) {
  library->is_unregistered_late = true;
  (void)atexit(lifecycle_end_late_libraries);
}

EXPORT void __tgt_register_lib(const struct library_descriptor *descriptor) {
  const struct release *release = release_of_descriptor(descriptor);
  struct library *library = library_create(&release->front_end, descriptor);
  if (is_starting_clang_18 && !loaded_file_of(descriptor).is_program)
    end_before_driver(library);
  is_starting_clang_18 = false;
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

// Up to clang 18 each source file calls this, before its library is registered.
EXPORT void __tgt_register_requires(int64_t clauses) {
  is_starting_clang_18 = true;
  registry_require(requirements_of(clauses));
}

EXPORT void __tgt_unregister_lib(const struct library_descriptor *descriptor) {
  lifecycle_unregister(descriptor);
}

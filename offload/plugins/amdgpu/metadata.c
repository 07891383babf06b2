#include "metadata.h"

#include "elf_image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From LLVM's "User Guide for AMDGPU Backend". ROCm's header of these is C++.
enum { OSABI_AMDGPU_HSA = 64, NOTE_AMDGPU_METADATA = 32, VERSION_ABOVE_ABI_VERSION = 2 };
static const char note_owner[] = "AMDGPU";

static plugin_error damaged(void) { return plugin_fail("the image's AMDGPU metadata is damaged"); }

static void read_argument(struct msgpack *cursor, struct kernel_metadata *kernel) {
  static const char hidden[] = "hidden_";
  struct msgpack_text kind = {"", 0};
  uint32_t offset = 0;
  uint32_t size = 0;
  for (uint32_t left = msgpack_read_map(cursor); left > 0; left--) {
    struct msgpack_text key = msgpack_read_text(cursor);
    if (msgpack_text_is(key, ".value_kind"))
      kind = msgpack_read_text(cursor);
    else if (msgpack_text_is(key, ".offset"))
      offset = msgpack_read_number(cursor);
    else if (msgpack_text_is(key, ".size"))
      size = msgpack_read_number(cursor);
    else
      msgpack_skip(cursor);
  }
  if (kind.length >= strlen(hidden) && memcmp(kind.bytes, hidden, strlen(hidden)) == 0)
    return;
  kernel->has_odd_arguments |= offset != kernel->argument_count * sizeof(void *);
  kernel->has_odd_arguments |= size > sizeof(void *);
  kernel->argument_count++;
}

static uint32_t *number_named(struct kernel_metadata *kernel, struct msgpack_text key) {
  const struct {
    const char *key;
    uint32_t *number;
  } numbers[] = {
      {".kernarg_segment_size", &kernel->kernarg_bytes},
      {".group_segment_fixed_size", &kernel->group_bytes},
      {".private_segment_fixed_size", &kernel->private_bytes},
      {".uses_dynamic_stack", &kernel->has_dynamic_stack},
      {".max_flat_workgroup_size", &kernel->max_threads},
      {".wavefront_size", &kernel->wave_size},
      {".vgpr_count", &kernel->vector_registers},
  };
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
    if (msgpack_text_is(key, numbers[index].key))
      return numbers[index].number;
  return NULL;
}

static struct kernel_metadata read_kernel(struct msgpack *cursor) {
  struct kernel_metadata kernel = {0};
  for (uint32_t left = msgpack_read_map(cursor); left > 0; left--) {
    struct msgpack_text key = msgpack_read_text(cursor);
    uint32_t *number = number_named(&kernel, key);
    if (number)
      *number = msgpack_read_number(cursor);
    else if (msgpack_text_is(key, ".name"))
      kernel.name = msgpack_read_text(cursor);
    else if (msgpack_text_is(key, ".args"))
      for (uint32_t count = msgpack_read_array(cursor); count > 0; count--)
        read_argument(cursor, &kernel);
    else
      msgpack_skip(cursor);
  }
  cursor->failed |= kernel.name.length == 0 || kernel.max_threads == 0 ||
                    (kernel.wave_size != 32 && kernel.wave_size != 64);
  return kernel;
}

static plugin_error read_kernels(struct msgpack *cursor, struct code_metadata *metadata) {
  uint32_t count = msgpack_read_array(cursor);
  for (; count > 0 && !metadata->lists_kernels && !cursor->failed; count--)
    (void)read_kernel(cursor);
  if (count == 0 || cursor->failed)
    return NULL;
  struct kernel_metadata *grown =
      reallocarray(metadata->kernels, metadata->kernel_count + count, sizeof *grown);
  if (!grown)
    return plugin_fail("out of host memory");
  metadata->kernels = grown;
  for (; count > 0 && !cursor->failed; count--)
    grown[metadata->kernel_count++] = read_kernel(cursor);
  return NULL;
}

const char *amdgpu_target_of(const char *isa_name) {
  // Before it comes a triple whose last part is empty, or "unknown" from clang 23 on.
  const char *processor = strstr(isa_name, "-gfx");
  return processor ? processor + 1 : isa_name;
}

static void read_target(struct msgpack *cursor, struct code_metadata *metadata) {
  struct msgpack_text text = msgpack_read_text(cursor);
  char name[sizeof metadata->target] = "";
  cursor->failed |= text.length >= sizeof name;
  if (!cursor->failed)
    memcpy(name, text.bytes, text.length);
  (void)snprintf(metadata->target, sizeof name, "%s", amdgpu_target_of(name));
}

static plugin_error read_note(struct msgpack cursor, struct code_metadata *metadata) {
  for (uint32_t left = msgpack_read_map(&cursor); left > 0; left--) {
    struct msgpack_text key = msgpack_read_text(&cursor);
    if (msgpack_text_is(key, "amdhsa.kernels"))
      TRY(read_kernels(&cursor, metadata));
    else if (msgpack_text_is(key, "amdhsa.target"))
      read_target(&cursor, metadata);
    else
      msgpack_skip(&cursor);
  }
  return cursor.failed ? damaged() : NULL;
}

static uint64_t padded(uint64_t size) { return (size + 3) & ~(uint64_t)3; }

// An image that was linked from several partitions has a note for each.
static plugin_error read_notes(const unsigned char *bytes, size_t size,
                               struct code_metadata *metadata) {
  Elf64_Nhdr note;
  for (uint64_t offset = 0; offset + sizeof note <= size;) {
    memcpy(&note, bytes + offset, sizeof note);
    uint64_t owner = offset + sizeof note;
    uint64_t contents = owner + padded(note.n_namesz);
    if (contents + note.n_descsz > size)
      return damaged();
    if (note.n_type == NOTE_AMDGPU_METADATA && note.n_namesz == sizeof note_owner &&
        memcmp(bytes + owner, note_owner, sizeof note_owner) == 0)
      TRY(read_note((struct msgpack){bytes + contents, bytes + contents + note.n_descsz, false},
                    metadata));
    offset = contents + padded(note.n_descsz);
  }
  return NULL;
}

static plugin_error read_image(const void *image, size_t size, struct code_metadata *metadata) {
  struct elf_image elf;
  if (!elf_open(&elf, image, size) || elf.header.e_machine != EM_AMDGPU ||
      elf.header.e_ident[EI_OSABI] != OSABI_AMDGPU_HSA)
    return plugin_fail("the image is not an AMDGPU code object");
  // The hidden arguments of other versions are laid out otherwise, or may be.
  metadata->version = elf.header.e_ident[EI_ABIVERSION] + VERSION_ABOVE_ABI_VERSION;
  if (metadata->version != 5 && metadata->version != 6)
    return plugin_fail("the image is a code object of version %d, and only 5 and 6 are supported: "
                       "build it with -mcode-object-version=5",
                       metadata->version);
  for (size_t index = 0; index < elf.header.e_shnum; index++) {
    Elf64_Shdr section;
    const char *bytes = elf_section(&elf, index, &section);
    if (bytes && section.sh_type == SHT_NOTE)
      TRY(read_notes((const unsigned char *)bytes, section.sh_size, metadata));
  }
  return metadata->target[0] ? NULL : damaged();
}

static int compare_names(const void *left, const void *right) {
  struct msgpack_text a = ((const struct kernel_metadata *)left)->name;
  struct msgpack_text b = ((const struct kernel_metadata *)right)->name;
  if (a.length != b.length)
    return a.length < b.length ? -1 : 1;
  return memcmp(a.bytes, b.bytes, a.length);
}

plugin_error amdgpu_metadata_check(const void *image, size_t size, struct code_metadata *metadata) {
  *metadata = (struct code_metadata){0};
  return read_image(image, size, metadata);
}

plugin_error amdgpu_metadata_read(const void *image, size_t size, struct code_metadata *metadata) {
  *metadata = (struct code_metadata){.lists_kernels = true};
  plugin_error error = read_image(image, size, metadata);
  if (error)
    amdgpu_metadata_free(metadata);
  else if (metadata->kernels)
    qsort(metadata->kernels, metadata->kernel_count, sizeof *metadata->kernels, compare_names);
  return error;
}

void amdgpu_metadata_free(struct code_metadata *metadata) {
  free(metadata->kernels);
  *metadata = (struct code_metadata){0};
}

const struct kernel_metadata *amdgpu_metadata_find(const struct code_metadata *metadata,
                                                   const char *name) {
  struct kernel_metadata key = {.name = {name, strlen(name)}};
  if (!metadata->kernels)
    return NULL;
  return bsearch(&key, metadata->kernels, metadata->kernel_count, sizeof key, compare_names);
}

// Reads 64-bit little-endian ELF files in memory, such as device images. Every offset is checked
// against the size, and nothing is assumed of the image's alignment.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

struct elf_image {
  const char *bytes;
  size_t size;
  Elf64_Ehdr header;
};

struct elf_symbol {
  const char *name;
  size_t size;
  const void *contents; // the initial value, or NULL if the file holds none
  Elf64_Addr address;   // before relocation
  bool is_global;       // or weak
  size_t index;         // in its table
};

bool elf_open(struct elf_image *image, const void *bytes, size_t size);
// The section's bytes, or NULL if there is no such section or the file holds none of it.
const char *elf_section(const struct elf_image *image, size_t index, Elf64_Shdr *section);

// Calls `visit` for each defined symbol until it returns false.
void elf_visit_symbols(const struct elf_image *image,
                       bool (*visit)(const struct elf_symbol *, void *), void *argument);
bool elf_find_symbol(const struct elf_image *image, const char *name, struct elf_symbol *symbol);
// Whether anything in the image is relocated by the address of that symbol.
bool elf_has_relocation_for(const struct elf_image *image, const char *name);

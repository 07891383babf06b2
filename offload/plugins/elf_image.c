#include "elf_image.h"

#include <string.h>

static bool fits(size_t offset, size_t size, size_t limit) {
  return offset <= limit && size <= limit - offset;
}

bool elf_open(struct elf_image *image, const void *bytes, size_t size) {
  if (size < sizeof image->header || memcmp(bytes, ELFMAG, SELFMAG) != 0)
    return false;
  *image = (struct elf_image){.bytes = bytes, .size = size};
  memcpy(&image->header, bytes, sizeof image->header);
  const Elf64_Ehdr *header = &image->header;
  return header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
         fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size);
}

const char *elf_section(const struct elf_image *image, size_t index, Elf64_Shdr *section) {
  *section = (Elf64_Shdr){0};
  if (index >= image->header.e_shnum)
    return NULL;
  memcpy(section, image->bytes + image->header.e_shoff + index * sizeof *section, sizeof *section);
  if (section->sh_type == SHT_NOBITS || !fits(section->sh_offset, section->sh_size, image->size))
    return NULL;
  return image->bytes + section->sh_offset;
}

static const void *symbol_contents(const struct elf_image *image, const Elf64_Sym *symbol) {
  Elf64_Shdr section;
  const char *bytes = elf_section(image, symbol->st_shndx, &section);
  size_t offset = symbol->st_value - section.sh_addr;
  return bytes && fits(offset, symbol->st_size, section.sh_size) ? bytes + offset : NULL;
}

// A stripped image has only its dynamic symbols.
static const char *symbol_table(const struct elf_image *image, Elf64_Shdr *table) {
  static const Elf64_Word kinds[] = {SHT_SYMTAB, SHT_DYNSYM};
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
    for (size_t index = 0; index < image->header.e_shnum; index++) {
      const char *bytes = elf_section(image, index, table);
      if (bytes && table->sh_type == kinds[kind])
        return bytes;
    }
  return NULL;
}

static void visit_named(const struct elf_image *image, const char *only,
                        bool (*visit)(const struct elf_symbol *, void *), void *argument) {
  Elf64_Shdr table;
  Elf64_Shdr strings;
  const char *symbols = symbol_table(image, &table);
  const char *names = symbols ? elf_section(image, table.sh_link, &strings) : NULL;
  if (!names || strings.sh_size == 0 || names[strings.sh_size - 1] != '\0')
    return;
  for (size_t index = 0; index < table.sh_size / sizeof(Elf64_Sym); index++) {
    Elf64_Sym raw;
    memcpy(&raw, symbols + index * sizeof raw, sizeof raw);
    if (raw.st_shndx == SHN_UNDEF || raw.st_name >= strings.sh_size ||
        (only && strcmp(only, names + raw.st_name) != 0))
      continue;
    struct elf_symbol symbol = {names + raw.st_name,
                                raw.st_size,
                                symbol_contents(image, &raw),
                                raw.st_value,
                                ELF64_ST_BIND(raw.st_info) != STB_LOCAL,
                                index};
    if (!visit(&symbol, argument))
      return;
  }
}

void elf_visit_symbols(const struct elf_image *image,
                       bool (*visit)(const struct elf_symbol *, void *), void *argument) {
  visit_named(image, NULL, visit, argument);
}

static bool keep_first(const struct elf_symbol *symbol, void *result) {
  *(struct elf_symbol *)result = *symbol;
  return false;
}

bool elf_find_symbol(const struct elf_image *image, const char *name, struct elf_symbol *symbol) {
  *symbol = (struct elf_symbol){0};
  visit_named(image, name, keep_first, symbol);
  return symbol->name != NULL;
}

bool elf_has_relocation_for(const struct elf_image *image, const char *name) {
  struct elf_symbol symbol;
  if (!elf_find_symbol(image, name, &symbol))
    return false;
  for (size_t index = 0; index < image->header.e_shnum; index++) {
    Elf64_Shdr section;
    const char *bytes = elf_section(image, index, &section);
    if (!bytes || (section.sh_type != SHT_REL && section.sh_type != SHT_RELA))
      continue;
    size_t step = section.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    for (size_t offset = 0; offset + step <= section.sh_size; offset += step) {
      Elf64_Rel relocation;
      memcpy(&relocation, bytes + offset, sizeof relocation);
      if (ELF64_R_SYM(relocation.r_info) == symbol.index)
        return true;
    }
  }
  return false;
}

#include "code_object.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

enum { ABI_VERSION_5 = 3, ABI_VERSION_6 = 4, NOTE_METADATA = 32 };
_Static_assert(sizeof(struct descriptor) == 64, "the hardware's layout");

bool text_is(msgpack_object text, const char *wanted) {
  return text.type == MSGPACK_OBJECT_STR && text.via.str.size == strlen(wanted) &&
         memcmp(text.via.str.ptr, wanted, text.via.str.size) == 0;
}

msgpack_object field(msgpack_object map, const char *key) {
  for (uint32_t index = 0; map.type == MSGPACK_OBJECT_MAP && index < map.via.map.size; index++)
    if (text_is(map.via.map.ptr[index].key, key))
      return map.via.map.ptr[index].val;
  return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

// The features come from the ELF flags, as ROCm takes them: 2 is off and 3 is on.
static bool feature_fits(const char *isa, unsigned setting, const char *off, const char *on) {
  return setting < 2 || strstr(isa, setting == 2 ? off : on);
}

static bool runs_on(const struct agent *gpu, msgpack_object target, uint32_t flags) {
  // The triple before the processor does not count.
  const char *name = strstr(strndupa(target.via.str.ptr, target.via.str.size), "gfx");
  size_t length = strcspn(name, ":");
  for (int index = 0; index < MAX_ISAS; index++) {
    const char *isa = strstr(gpu->isas[index], "gfx");
    if (isa && strcspn(isa, ":") == length && strncmp(isa, name, length) == 0)
      return feature_fits(isa, flags >> 8 & 3, "xnack-", "xnack+") &&
             feature_fits(isa, flags >> 10 & 3, "sramecc-", "sramecc+");
  }
  return false;
}

static Elf_Data *find_section(Elf *elf, GElf_Word type, GElf_Shdr *header) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, header)->sh_type == type)
      return elf_getdata(section, NULL);
  return NULL;
}

static void load_segments(struct code_object *code, const struct agent *gpu, Elf *elf) {
  GElf_Phdr segment;
  size_t end = 0;
  for (int index = 0; gelf_getphdr(elf, index, &segment); index++)
    if (segment.p_type == PT_LOAD)
      end = segment.p_vaddr + segment.p_memsz;
  code->memory = block_map(gpu->bit, end);
  for (int index = 0; gelf_getphdr(elf, index, &segment); index++)
    if (segment.p_type == PT_LOAD)
      memcpy(code->memory->start + segment.p_vaddr, elf_rawfile(elf, NULL) + segment.p_offset,
             segment.p_filesz);
}

// Like ROCm, it leaves out local symbols, and refuses an undefined one.
static bool load_symbols(struct code_object *code, Elf *elf) {
  GElf_Shdr header;
  Elf_Data *table = find_section(elf, SHT_SYMTAB, &header);
  if (!table && !(table = find_section(elf, SHT_DYNSYM, &header)))
    return false;
  code->symbols = calloc(header.sh_size / header.sh_entsize, sizeof *code->symbols);
  GElf_Sym raw;
  for (int index = 0; gelf_getsym(table, index, &raw); index++) {
    if (GELF_ST_BIND(raw.st_info) == STB_GLOBAL && raw.st_shndx == SHN_UNDEF)
      return false;
    if (GELF_ST_BIND(raw.st_info) == STB_LOCAL || GELF_ST_TYPE(raw.st_info) != STT_OBJECT)
      continue;
    code->symbols[code->symbol_count++] =
        (struct symbol){.name = strdup(elf_strptr(elf, header.sh_link, raw.st_name)),
                        .address = code->memory->start + raw.st_value};
  }
  return true;
}

static void describe_kernels(struct code_object *code, msgpack_object_array kernels) {
  for (struct symbol *symbol = code->symbols; symbol < code->symbols + code->symbol_count; symbol++)
    for (uint32_t index = 0; index < kernels.size; index++)
      if (text_is(field(kernels.ptr[index], ".symbol"), symbol->name)) {
        symbol->is_kernel = true;
        symbol->metadata = kernels.ptr[index];
        memcpy(&symbol->descriptor, symbol->address, sizeof symbol->descriptor);
      }
}

static hsa_status_t load_metadata(struct code_object *code, const struct agent *gpu, Elf *elf) {
  GElf_Shdr header;
  Elf_Data *notes = find_section(elf, SHT_NOTE, &header);
  GElf_Nhdr note;
  size_t owner;
  size_t contents;
  for (size_t offset = 0; (offset = gelf_getnote(notes, offset, &note, &owner, &contents));) {
    if (note.n_type != NOTE_METADATA)
      continue;
    // The objects point into the bytes.
    char *bytes = msgpack_zone_malloc(code->zone, note.n_descsz);
    memcpy(bytes, (char *)notes->d_buf + contents, note.n_descsz);
    msgpack_object root;
    if (msgpack_unpack(bytes, note.n_descsz, NULL, code->zone, &root) <= 0)
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    if (!runs_on(gpu, field(root, "amdhsa.target"), elf64_getehdr(elf)->e_flags))
      return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
    describe_kernels(code, field(root, "amdhsa.kernels").via.array);
  }
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t load(struct code_object *code, const struct agent *gpu, Elf *elf) {
  const Elf64_Ehdr *header = elf64_getehdr(elf);
  if (!header || header->e_machine != EM_AMDGPU || header->e_type != ET_DYN ||
      header->e_ident[EI_ABIVERSION] > (mock.is_old ? ABI_VERSION_5 : ABI_VERSION_6))
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  load_segments(code, gpu, elf);
  if (!load_symbols(code, elf))
    return HSA_STATUS_ERROR_VARIABLE_UNDEFINED;
  hsa_status_t status = load_metadata(code, gpu, elf);
  block_reveal(code->memory, false);
  return status;
}

hsa_status_t code_object_load(struct code_object *code, const struct agent *gpu, const void *bytes,
                              size_t size) {
  elf_version(EV_CURRENT);
  *code = (struct code_object){.zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE)};
  char *aligned = memcpy(malloc(size), bytes, size);
  Elf *elf = elf_memory(aligned, size);
  hsa_status_t status = load(code, gpu, elf);
  elf_end(elf);
  free(aligned);
  if (status != HSA_STATUS_SUCCESS)
    code_object_unload(code);
  return status;
}

void code_object_unload(struct code_object *code) {
  if (code->memory)
    block_free(code->memory);
  for (size_t index = 0; index < code->symbol_count; index++)
    free(code->symbols[index].name);
  free(code->symbols);
  msgpack_zone_free(code->zone);
  *code = (struct code_object){0};
}

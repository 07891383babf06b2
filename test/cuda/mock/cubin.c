#include "cubin.h"

#include <gelf.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SYMBOL_IS_ENTRY = 0x10, FORMAT_WITH_PAYLOAD = 4 };
enum { INFO_MAX_THREADS = 0x05, INFO_PARAMETER_BYTES = 0x19, COMPAT_ONE_ARCHITECTURE = 0x09 };

static Elf_Scn *section_named(Elf *elf, const char *prefix, const char *name) {
  size_t names;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const char *found = elf_strptr(elf, names, elf64_getshdr(section)->sh_name);
    if (strncmp(found, prefix, strlen(prefix)) == 0 && strcmp(found + strlen(prefix), name) == 0)
      return section;
  }
  return NULL;
}

// A record is a format, an attribute and a value of 16 bits, which may be the size of a payload.
// Gives the value, or the payload's first word.
static int find_record(Elf_Scn *section, int attribute, int otherwise) {
  const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
  for (size_t at = 0; data && at < data->d_size; at += 4) {
    const unsigned char *record = (unsigned char *)data->d_buf + at;
    int value = record[2] | record[3] << 8;
    if (record[0] == FORMAT_WITH_PAYLOAD) {
      at += value;
      memcpy(&value, record + 4, sizeof value);
    }
    if (record[1] == attribute)
      return value;
  }
  return otherwise;
}

static struct symbol read_symbol(Elf *elf, const Elf64_Sym *raw, const char *name) {
  struct symbol symbol = {strdup(name), raw->st_other & SYMBOL_IS_ENTRY, .size = raw->st_size};
  if (symbol.is_kernel) {
    Elf_Scn *info = section_named(elf, ".nv.info.", name);
    Elf_Scn *shared = section_named(elf, ".nv.shared.", name);
    symbol.parameter_bytes = find_record(info, INFO_PARAMETER_BYTES, 0);
    symbol.max_threads = find_record(info, INFO_MAX_THREADS, MAX_THREADS);
    symbol.shared_bytes = shared ? (int)elf64_getshdr(shared)->sh_size : 0;
  }
  return symbol;
}

static void read_symbols(Elf *elf, struct cubin *cubin) {
  enum { UNLINKED_OBJECT = 13 }; // the type of a variable in relocatable code
  Elf_Scn *table = section_named(elf, ".symtab", "");
  const Elf_Data *data = elf_getdata(table, NULL);
  size_t count = data->d_size / sizeof(Elf64_Sym);
  cubin->symbols = new_record(count * sizeof *cubin->symbols);
  for (size_t index = 0; index < count; index++) {
    const Elf64_Sym *raw = (Elf64_Sym *)data->d_buf + index;
    const char *name = elf_strptr(elf, elf64_getshdr(table)->sh_link, raw->st_name);
    if (raw->st_shndx == SHN_UNDEF)
      cubin->prints |= strcmp(name, "vprintf") == 0;
    else if (raw->st_other & SYMBOL_IS_ENTRY || ELF64_ST_TYPE(raw->st_info) == STT_OBJECT ||
             ELF64_ST_TYPE(raw->st_info) == UNLINKED_OBJECT)
      cubin->symbols[cubin->symbol_count++] = read_symbol(elf, raw, name);
  }
}

// The driver is not told the size, and takes it from the header.
struct cubin cubin_read(const void *bytes) {
  Elf64_Ehdr header;
  memcpy(&header, bytes, sizeof header);
  REQUIRE(header.e_machine == EM_CUDA, "an image is not a cubin");
  size_t sections_end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
  size_t segments_end = header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr);
  struct cubin cubin = {.size = sections_end > segments_end ? sections_end : segments_end};
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)bytes, cubin.size);
  REQUIRE(elf, "cannot read a cubin: %s", elf_errmsg(-1));
  bool is_old = header.e_ident[EI_ABIVERSION] < 8;
  cubin.architecture = (int)(header.e_flags >> (is_old ? 0 : 8) & 0xff);
  cubin.is_for_one_architecture =
      header.e_flags & (is_old ? 0x800 : 0x8) ||
      find_record(section_named(elf, ".nv.compat", ""), COMPAT_ONE_ARCHITECTURE, 0);
  read_symbols(elf, &cubin);
  elf_end(elf);
  return cubin;
}

struct cubin cubin_compile(const char *ptx, int architecture) {
  int input = memfd_create("ptx", 0);
  int output = memfd_create("cubin", 0);
  REQUIRE(dprintf(input, "%s", ptx) > 0, "cannot save PTX");
  char target[16], from[32], to[32];
  snprintf(target, sizeof target, "sm_%d", architecture);
  snprintf(from, sizeof from, "/proc/self/fd/%d", input);
  snprintf(to, sizeof to, "/proc/self/fd/%d", output);
  // A module of gcc's names things in others; see link.c.
  char *relocatable = strstr(ptx, "$_omp_fn$") ? "-c" : NULL;
  char *command[] = {"ptxas", "-arch", target, from, "-o", to, relocatable, NULL};
  pid_t child;
  int status;
  REQUIRE(posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0, "cannot run ptxas");
  REQUIRE(waitpid(child, &status, 0) == child && status == 0, "PTX does not suit %s", target);
  size_t size = lseek(output, 0, SEEK_END);
  void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, output, 0);
  REQUIRE(bytes != MAP_FAILED, "cannot read what ptxas has made");
  struct cubin cubin = cubin_read(bytes);
  munmap(bytes, size);
  close(input);
  close(output);
  return cubin;
}

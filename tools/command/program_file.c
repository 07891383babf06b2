#include "command/program_file.h"

#include "support/mapped_file.h"

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

// This command's own header, which the linker provides.
extern const Elf64_Ehdr __ehdr_start;

struct image {
  const char *bytes;
  size_t size;
};

// NULL if the file is too short, or the part is misaligned.
static const void *part_of(struct image image, size_t offset, size_t size, size_t alignment) {
  bool fits = offset <= image.size && size <= image.size - offset && offset % alignment == 0;
  return fits ? image.bytes + offset : NULL;
}
#define ARRAY_IN(image, type, offset, count)                                                       \
  ((const type *)part_of(image, offset, (count) * sizeof(type), _Alignof(type)))

static bool has_interpreter(struct image image, const Elf64_Ehdr *header) {
  const Elf64_Phdr *parts = ARRAY_IN(image, Elf64_Phdr, header->e_phoff, header->e_phnum);
  for (int index = 0; parts && index < header->e_phnum; index++)
    if (parts[index].p_type == PT_INTERP)
      return true;
  return false;
}

static bool table_defines(struct image image, const Elf64_Shdr *table, const Elf64_Shdr *texts,
                          const char *name) {
  size_t count = table->sh_size / sizeof(Elf64_Sym);
  const Elf64_Sym *symbols = ARRAY_IN(image, Elf64_Sym, table->sh_offset, count);
  for (size_t index = 0; symbols && index < count; index++) {
    const Elf64_Sym *symbol = &symbols[index];
    const char *text = ARRAY_IN(image, char, texts->sh_offset + symbol->st_name, strlen(name) + 1);
    if (symbol->st_shndx != SHN_UNDEF && text && memcmp(text, name, strlen(name) + 1) == 0)
      return true;
  }
  return false;
}

static bool defines(struct image image, const Elf64_Ehdr *header, const char *name) {
  const Elf64_Shdr *sections = ARRAY_IN(image, Elf64_Shdr, header->e_shoff, header->e_shnum);
  for (int index = 0; sections && index < header->e_shnum; index++) {
    const Elf64_Shdr *table = &sections[index];
    if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) &&
        table->sh_link < header->e_shnum &&
        table_defines(image, table, &sections[table->sh_link], name))
      return true;
  }
  return false;
}

// Takes lines such as "\tlibm.so.6 => /lib/libm.so.6 (0x7f00)".
static void read_listing(FILE *listing, struct program_file *file) {
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, listing) > 0;) {
    const char *name = line + strspn(line, "\t ");
    const char *arrow = strstr(name, " => ");
    const char *end = strrchr(name, '(');
    if (arrow && end && end > arrow + 4)
      *APPEND(&file->libraries) =
          (struct library){new_text("%.*s", (int)(arrow - name), name),
                           new_text("%.*s", (int)(end - 1 - (arrow + 4)), arrow + 4)};
  }
  free(line);
}

// The system's loader does the search, as for ldd, and runs none of the program.
static void list_libraries(const char *path, struct program_file *file) {
  const Elf64_Phdr *part = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
  while (part->p_type != PT_INTERP)
    part++;
  char *loader = (char *)&__ehdr_start + part->p_offset;
  char *whole_path = realpath(path, NULL);
  int ends[2];
  if (whole_path && pipe2(ends, O_CLOEXEC) == 0) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {loader, "--list", whole_path, NULL};
    pid_t lister = 0;
    bool started = posix_spawn(&lister, loader, &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *listing = fdopen(ends[0], "r");
    if (!listing)
      give_up("out of memory");
    read_listing(listing, file);
    fclose(listing);
    if (started)
      waitpid(lister, NULL, 0);
  }
  free(whole_path);
}

static bool gains_privileges(const char *path, const struct stat *status) {
  return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
         (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static void read_image(struct image image, const char *path, const struct stat *status,
                       struct program_file *file) {
  const Elf64_Ehdr *header = ARRAY_IN(image, Elf64_Ehdr, 0, 1);
  if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
    return;
  file->is_for_other_machine =
      header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != __ehdr_start.e_machine;
  if (file->is_for_other_machine)
    return;
  file->is_static = !has_interpreter(image, header);
  file->is_privileged = gains_privileges(path, status);
  file->contains_runtime =
      defines(image, header, "GOMP_parallel") || defines(image, header, "__kmpc_fork_call");
  file->contains_tool = defines(image, header, "ompt_start_tool");
  if (!file->is_static)
    list_libraries(path, file);
}

struct program_file program_file_read(const char *path) {
  struct program_file file = {0};
  struct mapped_file mapped;
  if (mapped_file_open(&mapped, path)) {
    read_image((struct image){mapped.bytes, mapped.status.st_size}, path, &mapped.status, &file);
    mapped_file_close(&mapped);
  }
  return file;
}

void program_file_free(struct program_file *file) {
  FOR_EACH(library, &file->libraries) {
    free(library->name);
    free(library->path);
  }
  free(file->libraries.items);
}

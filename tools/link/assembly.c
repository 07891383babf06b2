#include "link/assembly.h"

#include <string.h>
#include <sys/stat.h>

#define FIRST_WORD "ptxas, put off by Tomte"
#define BITCODE_MAGIC "BC\xc0\xde"

static struct assembly describe(const struct words *command) {
  struct assembly assembly = {.command = *command};
  assembly.cubin = words_value(command, "--output-file") ?: words_value(command, "-o");
  FOR_EACH(word, command) {
    const char *suffix = strrchr(*word, '.');
    if (suffix && strcmp(suffix, ".s") == 0 && *word != assembly.cubin)
      assembly.ptx = *word;
  }
  if (!assembly.ptx || !assembly.cubin)
    give_up("ptxas needs an input that ends in .s, and an output file");
  return assembly;
}

void assembly_put_off(const struct words *command) {
  struct assembly assembly = describe(command);
  struct contents input = file_read(assembly.ptx);
  // What flang has made in place of PTX goes into the object file as it is.
  if (after_prefix(input.bytes, BITCODE_MAGIC)) {
    file_write(assembly.cubin, "w", input.bytes, input.size);
    return;
  }
  file_write(assembly.cubin, "w", FIRST_WORD, sizeof FIRST_WORD);
  for (size_t index = 1; index < command->count; index++)
    file_write(assembly.cubin, "a", command->items[index], strlen(command->items[index]) + 1);
}

bool assembly_find(const char *path, struct assembly *assembly) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  struct contents contents = file_read(path);
  if (strcmp(contents.bytes, FIRST_WORD) != 0) {
    free(contents.bytes);
    return false;
  }
  struct words command = words_in(contents);
  *assembly = describe(&command);
  return true;
}

void assembly_replace_ptx(const struct assembly *assembly, const char *ptx) {
  file_write(assembly->ptx, "w", ptx, strlen(ptx));
}

void assemble_for_nvlink(char *ptxas, const struct assembly *assembly) {
  run_tool(ptxas, &assembly->command);
}

static struct words command_for_whole(const struct assembly *assembly) {
  struct words command = {0};
  FOR_EACH(word, &assembly->command) {
    if (strcmp(*word, "-c") != 0)
      *APPEND(&command) = *word;
  }
  return command;
}

void assemble_whole(char *ptxas, const struct assembly *assembly) {
  struct words command = command_for_whole(assembly);
  run_tool(ptxas, &command);
}

const char *assembly_report(char *ptxas, const struct assembly *assembly, const char *ptx) {
  assembly_replace_ptx(assembly, ptx);
  struct words command = command_for_whole(assembly);
  *APPEND(&command) = "-v";
  return try_tool(ptxas, &command);
}

bool assembles_for(char *ptxas, const struct assembly *assembly, const char *ptx,
                   char *architecture) {
  assembly_replace_ptx(assembly, ptx);
  char *words[] = {ptxas, "-c", "-O0", "-arch", architecture, assembly->ptx, "-o", assembly->cubin};
  return try_tool(ptxas, &(struct words){.items = words, .count = COUNT_OF(words)}) != NULL;
}

#include "link/flang.h"

#include <string.h>

static struct words asking_for_bitcode(const struct words *command) {
  struct words changed = {0};
  FOR_EACH(word, command) {
    if (strcmp(*word, "-S") == 0) {
      *APPEND(&changed) = "-emit-llvm-bc";
      *APPEND(&changed) = "-flto=full";
    } else if (!after_prefix(*word, "-debug-info-kind=")) {
      // ptxas refuses debug information in an optimised link, and flang cannot give it lines alone.
      *APPEND(&changed) = *word;
    }
  }
  *APPEND(&changed) = "-mllvm";
  *APPEND(&changed) = "-openmp-opt-disable-folding";
  return changed;
}

void flang_run_front_end(const struct words *command) {
  const char *triple = words_value(command, "-triple");
  bool makes_ptx =
      triple && strcmp(triple, "nvptx64-nvidia-cuda") == 0 && words_contain(command, "-S");
  struct words changed = makes_ptx ? asking_for_bitcode(command) : *command;
  // The driver and the front end are one program.
  become_tool(parent_program(), &changed);
}

// The link step for NVIDIA GPUs. The configuration files make the compilers run this program in
// place of several tools, and the name that it is called by chooses its part.
#include "link/assembly.h"
#include "link/flang.h"
#include "link/linker.h"
#include "link/system.h"

#include <string.h>

int main(int argc, char **argv) {
  struct words command = {0};
  for (int index = 0; index < argc; index++)
    *APPEND(&command) = argv[index];
  const char *name = basename(argv[0]);
  if (strcmp(name, "flang") == 0)
    flang_run_front_end(&command);
  if (strcmp(name, "ptxas") == 0)
    assembly_put_off(&command);
  else if (strcmp(name, "nvlink") == 0)
    linker_run_as_nvlink(&command);
  else if (strcmp(name, "clang-nvlink-wrapper") == 0)
    linker_run_as_wrapper(&command);
  else
    give_up("%s is for compilers to run, through Tomte's configuration files", name);
  // Nothing is freed, as the step is short.
  _Exit(EXIT_SUCCESS);
}

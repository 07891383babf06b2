#include "link/flang.h"

#include "flang/compile.h"

#include <dlfcn.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

// The host's code is made first, as bitcode, and later put into an object file with the device's.
static bool makes_offloading_code(const struct words *command) {
  bool makes_bitcode = words_contain(command, "-emit-llvm-bc");
  if (words_contain(command, "-fopenmp-is-target-device"))
    return makes_bitcode || words_contain(command, "-emit-llvm") ||
           words_contain(command, "-emit-obj") || words_contain(command, "-S");
  const char *language = words_value(command, "-x");
  FOR_EACH(word, command) {
    if (after_prefix(*word, "--offload-targets="))
      return makes_bitcode && language && strcmp(language, "ir") != 0;
  }
  return false;
}

void flang_run_front_end(const struct words *command) {
  // The driver and the front end are one program.
  if (!makes_offloading_code(command))
    become_tool(parent_program(), command);
  const char *release = basename(new_text("%s", words_value(command, "-resource-dir") ?: ""));
  char *folder = new_text("%s/../flang-%s", dirname(own_program()), release);
  char *path = new_text("%s/tomte-flang.so", folder);
  if (strcmp(release, "22") != 0 && strcmp(release, "23") != 0)
    give_up("offloading needs flang 22 or 23, and this is flang %s", release);
  if (access(path, F_OK) != 0)
    give_up("this Tomte was built without offloading for flang %s; install flang-%s, clang-%s and "
            "llvm-%s-dev, and build it again",
            release, release, release, release);
  char *llvm = new_text("libLLVM.so.%s.1", release);
  if (!dlopen(new_text("%s/../lib/%s", dirname(parent_program()), llvm), RTLD_LAZY | RTLD_GLOBAL) &&
      !dlopen(llvm, RTLD_LAZY | RTLD_GLOBAL))
    give_up("offloading Fortran needs flang's LLVM as a shared library: %s", dlerror());
  void *module = dlopen(path, RTLD_NOW);
  __typeof__(&tomte_flang_compile) compile = module ? dlsym(module, "tomte_flang_compile") : NULL;
  if (compile)
    compile(command, folder);
  give_up("%s", dlerror());
}

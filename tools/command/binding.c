// LD_LIBRARY_PATH is enough for most programs. LD_PRELOAD also reaches those whose RPATH names
// another runtime, and Python wheels, which carry libgomp under names of their own.
#include "command/binding.h"

#include "command/installation.h"
#include "command/program_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_variable(const char *name, const char *value) {
  if (setenv(name, value, true) != 0)
    give_up("cannot set %s: %s", name, strerror(errno));
}

static void add_to_list(const char *name, const char *item, bool first) {
  const char *old = getenv(name);
  char *list = !old || !*old ? new_text("%s", item)
               : first       ? new_text("%s:%s", item, old)
                             : new_text("%s:%s", old, item);
  set_variable(name, list);
  free(list);
}

// A blank would split the entry, so such a path is left to LD_LIBRARY_PATH.
static void preload(const char *name) {
  char *path = installation_file(name);
  add_to_list("LD_PRELOAD", strchr(path, ' ') ? name : path, false);
  free(path);
}

static const struct library *find_library(const struct program_file *file, const char *start) {
  FOR_EACH(library, &file->libraries) {
    if (after_prefix(library->name, start))
      return library;
  }
  return NULL;
}

static bool links_replaceable_runtime(const struct program_file *file) {
  return find_library(file, "libomp") || find_library(file, "libgomp") ||
         find_library(file, "libiomp5");
}

static const char *obstacle_in(const struct program_file *file) {
  if (file->is_for_other_machine)
    return "it is built for another kind of processor";
  if (file->is_static)
    return "it is linked statically";
  if (file->is_privileged)
    return "it gains privileges as it starts, so the loader ignores the environment";
  if (file->contains_runtime)
    return "another OpenMP runtime is linked into it statically";
  if (find_library(file, "libnvomp") || find_library(file, "libcraymp"))
    return "it uses its compiler's own OpenMP runtime, which has another ABI";
  return NULL;
}

static void bind_offload_library(const char *program, const struct library *library) {
  char *ours = installation_file(library->name);
  if (access(ours, R_OK) != 0)
    say("warning: %s will offload through %s, which Tomte does not replace", program,
        library->name);
  else if (strcmp(library->path, ours) != 0)
    preload(library->name);
  free(ours);
}

void binding_prepare(const char *program, bool needs_tool) {
  const char *folder = installation_library_folder();
  char *runtime = installation_file("libomp.so.5");
  if (access(runtime, R_OK) != 0)
    give_up("cannot read %s: %s", runtime, strerror(errno));
  free(runtime);
  if (strpbrk(folder, ":;"))
    give_up("the loader cannot be pointed at %s, since its name has a colon or a semicolon",
            folder);
  add_to_list("LD_LIBRARY_PATH", folder, true);

  struct program_file file = program_file_read(program);
  const char *obstacle = obstacle_in(&file);
  if (obstacle)
    say("warning: %s will not run on Tomte: %s", program, obstacle);
  if (needs_tool && file.contains_tool)
    say("warning: %s has an OMPT tool of its own, which the runtime will prefer", program);

  // AddressSanitizer refuses to start unless its library comes first.
  const struct library *sanitizer = find_library(&file, "libasan");
  if (sanitizer || (sanitizer = find_library(&file, "libclang_rt.asan")))
    add_to_list("LD_PRELOAD", sanitizer->path, true);
  if (!obstacle)
    preload("libomp.so.5");
  // A program without a runtime may load one later, as Python does, and past Tomte.
  if (!obstacle && !links_replaceable_runtime(&file))
    preload("libtomte-bypass.so");
  const struct library *offload = find_library(&file, "libomptarget");
  if (offload && !obstacle)
    bind_offload_library(program, offload);
  program_file_free(&file);
}

void binding_load_tool(const char *name) {
  char *path = new_text("%s/tools/libtomte-%s.so", installation_library_folder(), name);
  if (access(path, R_OK) != 0)
    give_up("cannot read %s: %s", path, strerror(errno));
  set_variable("OMP_TOOL", "enabled");
  set_variable("OMP_TOOL_LIBRARIES", path);
  // The checker also watches free(), which it can do only from the front.
  if (strcmp(name, "check") == 0 && !strchr(path, ' '))
    add_to_list("LD_PRELOAD", path, false);
  free(path);
}

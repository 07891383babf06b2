#include "libraries.h"

#include "native.h"
#include "openblas.h"
#include "support/basics.h"

#include <errno.h>
#include <stdio.h>

bool libraries_is_tomte(const loaded_object *object) {
  return loaded_object_symbol(object, "tomte_last_error");
}

struct binding {
  const loaded_object *library;
  bool uses_openmp;
  bool is_bound; // false if it was loaded with RTLD_LAZY, and has made no such call yet
  loaded_object runtime;
};

// Stops at the first function that is another runtime's.
static bool note_import(const char *name, const void *address, void *argument) {
  struct binding *binding = argument;
  if (!after_prefix(name, "GOMP_") && !after_prefix(name, "__kmpc_") && !after_prefix(name, "omp_"))
    return false;
  binding->uses_openmp = true;
  if (loaded_object_holds(binding->library, address) ||
      !loaded_objects_find(address, &binding->runtime))
    return false;
  binding->is_bound = true;
  return !libraries_is_tomte(&binding->runtime);
}

static struct binding binding_of(const loaded_object *library) {
  struct binding binding = {.library = library};
  loaded_object_visit_imports(library, note_import, &binding);
  return binding;
}

static bool uses_other_runtime(const loaded_object *library, UNUSED void *argument) {
  struct binding binding = binding_of(library);
  return binding.uses_openmp && !(binding.is_bound && libraries_is_tomte(&binding.runtime));
}

bool libraries_use_other_runtime(void) { return loaded_objects_visit(uses_other_runtime, NULL); }

struct listing {
  FILE *text;
  bool serves_new_libraries;
};

static void add_line(FILE *text, const char *path, const char *threading, const char *reason,
                     const char *detail) {
  fprintf(text, "%s%c%s%c%s%s%c", *path ? path : program_invocation_name, 0, threading, 0, reason,
          detail, 0);
}

static bool list_if_openmp(const loaded_object *library, void *argument) {
  const struct listing *listing = argument;
  struct binding binding = binding_of(library);
  if (!binding.uses_openmp)
    return false;
  if (binding.is_bound ? libraries_is_tomte(&binding.runtime) : listing->serves_new_libraries)
    add_line(listing->text, library->dlpi_name, "openmp", "", "");
  else
    add_line(listing->text, library->dlpi_name, "openmp", "it runs on ",
             binding.is_bound ? basename(binding.runtime.dlpi_name) : "its own runtime");
  return false;
}

static void list_openblas(const char *path, const char *obstacle, void *text) {
  add_line(text, path, "openblas", obstacle ? obstacle : "", "");
}

char *native_list_libraries(void) {
  char *lines = NULL;
  size_t size = 0;
  struct listing listing = {open_memstream(&lines, &size), native_serves_new_libraries()};
  if (!listing.text)
    give_up("out of memory");
  native_adopt_openblas();
  openblas_visit(list_openblas, listing.text);
  loaded_objects_visit(list_if_openmp, &listing);
  if (fclose(listing.text) != 0)
    give_up("out of memory");
  return lines;
}

#include "runtime.h"

#include "libraries.h"
#include "native.h"
#include "openblas.h"
#include "os/loaded_objects.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct runtime runtime;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void lists_lock(void) { pthread_mutex_lock(&lock); }
void lists_unlock(void) { pthread_mutex_unlock(&lock); }

static const char *find_functions(void *library) {
#define FIND(name)                                                                                 \
  if (!(runtime.name = (__typeof__(name) *)dlsym(library, #name)))                                 \
    return "the process already has an older Tomte, which lacks " #name;
  RUNTIME_FUNCTIONS(FIND)
  return NULL;
}

static bool note_if_tomte(const loaded_object *object, void *path) {
  bool is_tomte = libraries_is_tomte(object);
  if (is_tomte)
    *(const char **)path = object->dlpi_name;
  return is_tomte;
}

// The Tomte that the process has already, as under `tomte run`, or else the one at `path`.
static void *open_runtime(const char *path) {
  loaded_objects_visit(note_if_tomte, (void *)&path);
  bool is_too_late = dlsym(RTLD_DEFAULT, "GOMP_parallel") || libraries_use_other_runtime();
  return dlopen(path, RTLD_NOW | (is_too_late ? RTLD_LOCAL : RTLD_GLOBAL));
}

const char *native_start(const char *path) {
  if (runtime.GOMP_parallel)
    return NULL;
  void *library = open_runtime(path);
  const char *failure = library ? find_functions(library) : dlerror();
  if (failure) {
    runtime = (struct runtime){0};
    return failure;
  }
  pthread_atfork(lists_lock, lists_unlock, lists_unlock);
  pthread_atfork(loaded_objects_before_fork, loaded_objects_after_fork_in_parent,
                 loaded_objects_after_fork_in_child);
  openblas_pass_over_loaded();
  return NULL;
}

bool native_serves_new_libraries(void) {
  return dlsym(RTLD_DEFAULT, "GOMP_parallel") == (void *)runtime.GOMP_parallel;
}

void native_free(void *memory) { free(memory); }

const char *native_start_tool(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  void *start = library ? dlsym(library, "ompt_start_tool") : NULL;
  return start ? runtime.tomte_link_tool_start(start) : dlerror();
}

void native_stop_tool(void) { runtime.tomte_link_tool_stop(); }

#include "tool/search.h"

#include "base/compiler.h"
#include "base/heap.h"
#include "base/message.h"
#include "os/loaded_objects.h"
#include "settings/scan.h"
#include "settings/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Because this library refers to it, the linker exports a program's definition.
#pragma weak ompt_start_tool

enum { OPENMP_VERSION = 202111 };

static FILE *log_file;

#define LOG(...) (log_file ? (void)fprintf(log_file, "tomte: tool: " __VA_ARGS__) : (void)0)

static bool is_word(const char *text, const char *word) {
  return scan_word(&text, word) && scan_end(text);
}

static void open_log(const char *name) {
  if (!name || !*name || is_word(name, "disabled"))
    return;
  log_file = is_word(name, "stdout")   ? stdout
             : is_word(name, "stderr") ? stderr
                                       : fopen(name, "we");
  if (!log_file)
    message_warn(NULL, "OMP_TOOL_VERBOSE_INIT: cannot write %s: %s", name, strerror(errno));
}

static void close_log(void) {
  if (log_file)
    (void)(log_file == stdout || log_file == stderr ? fflush : fclose)(log_file);
  log_file = NULL;
}

ompt_start_tool_result_t *search_offer(const char *place, void *start) {
  if (!start) {
    LOG("%s has no ompt_start_tool\n", place);
    return NULL;
  }
  ompt_start_tool_result_t *tool =
      ((__typeof__(ompt_start_tool) *)start)(OPENMP_VERSION, "Tomte " TOMTE_VERSION);
  LOG("ompt_start_tool in %s has %s\n", place, tool ? "accepted" : "declined");
  return tool;
}

static char *copy_of(const char *text) { return strcpy(heap_allocate(strlen(text) + 1, 1), text); }

// A list may name libraries that only some machines have, so a failure matters only if no tool
// starts. The first one is kept in `failure`.
static ompt_start_tool_result_t *try_library(const char *path, char **failure) {
  void *library = dlopen(path, RTLD_LAZY);
  if (!library) {
    const char *reason = dlerror();
    LOG("cannot open %s: %s\n", path, reason);
    if (!*failure)
      *failure = copy_of(reason);
    return NULL;
  }
  ompt_start_tool_result_t *tool = search_offer(path, dlsym(library, "ompt_start_tool"));
  if (!tool)
    dlclose(library);
  return tool;
}

static char *trim(char *text) {
  while (scan_is_blank(*text))
    text++;
  for (char *end = text + strlen(text); end > text && scan_is_blank(end[-1]);)
    *--end = '\0';
  return text;
}

static ompt_start_tool_result_t *try_libraries(const char *list) {
  char *paths = copy_of(list);
  char *failure = NULL;
  ompt_start_tool_result_t *tool = NULL;
  for (char *rest = paths; rest && !tool;) {
    const char *path = trim(strsep(&rest, ":"));
    if (*path)
      tool = try_library(path, &failure);
  }
  if (!tool && failure)
    message_warn(NULL, "OMP_TOOL_LIBRARIES: no tool has started: %s", failure);
  free(failure);
  free(paths);
  return tool;
}

bool search_has_linked_tool(void) { return ompt_start_tool != NULL; }

// Another OpenMP runtime has the function too, but only to look for a tool.
static bool is_tool(const loaded_object *object, UNUSED void *argument) {
  return loaded_object_symbol(object, "ompt_start_tool") &&
         !loaded_object_symbol(object, "__kmpc_fork_call");
}

// A tool may have been opened after this library. Only then is the loader asked, which knows
// whether it is ready and in the global scope.
static void *tool_in_process(void) {
  if (search_has_linked_tool())
    return (void *)ompt_start_tool;
  if (!loaded_objects_visit(is_tool, NULL))
    return NULL;
  void *start = dlsym(RTLD_DEFAULT, "ompt_start_tool");
  (void)dlerror(); // not the program's to see
  return start;
}

static ompt_start_tool_result_t *search(void) {
  ompt_start_tool_result_t *tool = search_offer("the process", tool_in_process());
  const char *libraries = settings.tool.libraries;
  return tool || !libraries || !*libraries ? tool : try_libraries(libraries);
}

ompt_start_tool_result_t *search_for_tool(void) {
  open_log(settings.tool.log);
  ompt_start_tool_result_t *tool = settings.tool.enabled ? search() : NULL;
  LOG("%s\n", tool                    ? "a tool has started"
              : settings.tool.enabled ? "no tool has started"
                                      : "OMP_TOOL is disabled");
  close_log();
  return tool;
}

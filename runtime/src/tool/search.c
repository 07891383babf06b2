#include "tool/search.h"

#include "base/compiler.h"
#include "base/heap.h"
#include "base/message.h"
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

static ompt_start_tool_result_t *offer(const char *place, void *start) {
  if (!start) {
    LOG("%s has no ompt_start_tool\n", place);
    return NULL;
  }
  ompt_start_tool_result_t *tool =
      ((__typeof__(ompt_start_tool) *)start)(OPENMP_VERSION, "Tomte " TOMTE_VERSION);
  LOG("ompt_start_tool in %s has %s\n", place, tool ? "accepted" : "declined");
  return tool;
}

// A list may name libraries that only some machines have, so a failure matters only if no tool
// starts. The first one is kept in `failure`.
static ompt_start_tool_result_t *try_library(const char *path, char **failure) {
  void *library = dlopen(path, RTLD_LAZY);
  if (!library) {
    const char *reason = dlerror();
    LOG("cannot open %s: %s\n", path, reason);
    if (!*failure)
      *failure = strdup(reason);
    return NULL;
  }
  ompt_start_tool_result_t *tool = offer(path, dlsym(library, "ompt_start_tool"));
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
  char *paths = strcpy(heap_allocate(strlen(list) + 1, 1), list);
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

// dlsym also finds a library that was opened after this one.
static ompt_start_tool_result_t *search(void) {
  void *linked = (void *)ompt_start_tool;
  ompt_start_tool_result_t *tool =
      offer("the process", linked ? linked : dlsym(RTLD_DEFAULT, "ompt_start_tool"));
  // A call that succeeds clears the error, without the page faults of dlerror's formatting.
  UNUSED void *itself = dlsym(RTLD_DEFAULT, "dlsym");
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

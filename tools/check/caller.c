#include "check/caller.h"

#include <execinfo.h>
#include <string.h>

enum { DEEPEST = 32 };

void caller_prepare(void) {
  void *frame;
  backtrace(&frame, 1);
}

static bool is_in_runtime(const void *code) {
  struct module module;
  return module_find((uintptr_t)code, &module) && module_is_runtime(&module);
}

static bool is_in_program(const void *code) {
  struct module module;
  if (!module_find((uintptr_t)code, &module) || module_is_runtime(&module))
    return false;
  return strcmp(basename(module.path), "libc.so.6") != 0 &&
         strcmp(basename(module.path), "libstdc++.so.6") != 0;
}

static const void *first_in_program(void *const *frames, int count) {
  for (int index = 0; index < count; index++)
    if (is_in_program(frames[index]))
      return frames[index];
  return NULL;
}

// The index of the first frame beyond this tool and the runtime. A sanitizer's wrapper of
// backtrace may come before them.
static int skip_runtime(void *const *frames, int count) {
  int at = 0;
  while (at < count && !is_in_runtime(frames[at]))
    at++;
  while (at < count && is_in_runtime(frames[at]))
    at++;
  return at;
}

const void *caller_of_runtime(void) {
  void *frames[DEEPEST];
  int count = backtrace(frames, DEEPEST), at = skip_runtime(frames, count);
  return first_in_program(frames + at, count - at);
}

// Above the handler's frames is the one that returns from the signal, and then the instruction
// itself, which is no return address.
const void *caller_of_fault(void) {
  void *frames[DEEPEST];
  int count = backtrace(frames, DEEPEST), at = skip_runtime(frames, count) + 1;
  if (at >= count)
    return NULL;
  frames[at] = (char *)frames[at] + 1;
  return first_in_program(frames + at, count - at);
}

#include "cuda/structors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct structor {
  const char *name;
  long priority;
  size_t place; // in the symbol table
};

struct search {
  char prefix[32];
  struct structor *found; // NULL while counting
  size_t count;
};

static bool collect(const struct elf_symbol *symbol, void *argument) {
  struct search *search = argument;
  if (strncmp(symbol->name, search->prefix, strlen(search->prefix)) != 0)
    return true;
  if (search->found)
    search->found[search->count] = (struct structor){
        symbol->name, strtol(strrchr(symbol->name, '_') + 1, NULL, 10), search->count};
  search->count++;
  return true;
}

static int by_priority(const void *left, const void *right) {
  const struct structor *a = left;
  const struct structor *b = right;
  if (a->priority != b->priority)
    return a->priority < b->priority ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

static plugin_error copy_entry(CUmodule module, const char *name, CUdeviceptr slot) {
  CUdeviceptr variable;
  CUdeviceptr function;
  plugin_error error = CUDA(cuModuleGetGlobal, &variable, NULL, module, name);
  if (!error)
    error = CUDA(cuMemcpyDtoH, &function, variable, sizeof function);
  return error ? error : CUDA(cuMemcpyHtoD, slot, &function, sizeof function);
}

static plugin_error set_bound(CUmodule module, const char *kind, const char *end,
                              CUdeviceptr value) {
  char name[32];
  (void)snprintf(name, sizeof name, "__%s_array_%s", kind, end);
  CUdeviceptr variable;
  plugin_error error = CUDA(cuModuleGetGlobal, &variable, NULL, module, name);
  return error ? error : CUDA(cuMemcpyHtoD, variable, &value, sizeof value);
}

plugin_error structors_list(CUmodule module, const struct elf_image *elf, const char *kind,
                            CUdeviceptr *array) {
  struct search search = {0};
  (void)snprintf(search.prefix, sizeof search.prefix, "__%s_array_object_", kind);
  elf_visit_symbols(elf, collect, &search);
  size_t count = search.count;
  if (!count)
    return NULL;
  if (!(search.found = calloc(count, sizeof *search.found)))
    return "out of host memory";
  search.count = 0;
  elf_visit_symbols(elf, collect, &search);
  qsort(search.found, count, sizeof *search.found, by_priority);

  plugin_error error = CUDA(cuMemAlloc, array, count * sizeof *array);
  for (size_t index = 0; index < count && !error; index++)
    error = copy_entry(module, search.found[index].name, *array + index * sizeof *array);
  free(search.found);
  // Clang 19's loop runs no destructor unless the last one lies above the start.
  CUdeviceptr start = *array - (count == 1 && strcmp(kind, "fini") == 0);
  if (error || (error = set_bound(module, kind, "start", start)) ||
      (error = set_bound(module, kind, "end", *array + count * sizeof *array)))
    return error;
  // A copy from pageable memory may return before it has landed.
  return CUDA(cuStreamSynchronize, NULL);
}

#include "module.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define ENVIRONMENT_SUFFIX "_kernel_environment"

enum { VARIABLE_ALIGNMENT = 256, REGISTERS = 32, THREADS_PER_MULTIPROCESSOR = 2048 };

static size_t room_for(const struct symbol *symbol) {
  return symbol->is_kernel ? 0 : (symbol->size / VARIABLE_ALIGNMENT + 1) * VARIABLE_ALIGNMENT;
}

static size_t offset_of(const struct cubin *cubin, const struct symbol *symbol) {
  size_t offset = 0;
  for (const struct symbol *earlier = cubin->symbols; earlier < symbol; earlier++)
    offset += room_for(earlier);
  return offset;
}

static bool runs_on(const struct cubin *cubin, CUcontext gpu) {
  if (cubin->is_for_one_architecture)
    return cubin->architecture == gpu->architecture;
  return cubin->architecture / 10 == gpu->architecture / 10 &&
         cubin->architecture <= gpu->architecture;
}

static CUmodule load_copy_kernel(CUcontext context) {
  static struct symbol kernel = {"tomte_copy", true, .max_threads = MAX_THREADS,
                                 .parameter_bytes = 392};
  CUmodule module = object_create(context, sizeof *module, &counts.modules);
  module->is_copy_kernel = true;
  module->cubin = (struct cubin){.symbols = &kernel, .symbol_count = 1};
  return module;
}

// It does nothing here.
static CUmodule load_delay_kernel(CUcontext context) {
  static struct symbol kernel = {"tomte_delay", true, .max_threads = MAX_THREADS,
                                 .parameter_bytes = sizeof(uint64_t)};
  CUmodule module = object_create(context, sizeof *module, &counts.modules);
  module->cubin = (struct cubin){.symbols = &kernel, .symbol_count = 1};
  return module;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  bool is_ptx = strncmp(image, ELFMAG, SELFMAG) != 0;
  if (is_ptx && strstr(image, ".entry tomte_copy(")) {
    *module = load_copy_kernel(context);
    return CUDA_SUCCESS;
  }
  if (is_ptx && strstr(image, ".entry tomte_delay(")) {
    *module = load_delay_kernel(context);
    return CUDA_SUCCESS;
  }
  if (is_ptx)
    counts.ptx_architecture = (int)strtol(strchr(strstr(image, "\n.target"), '_') + 1, NULL, 10);
  struct cubin cubin = is_ptx ? cubin_compile(image, context->architecture) : cubin_read(image);
  if (!runs_on(&cubin, context))
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  CUmodule loaded = *module = object_create(context, sizeof *loaded, &counts.modules);
  loaded->cubin = cubin;
  loaded->variables =
      block_map(context->bit, 1 + offset_of(&cubin, cubin.symbols + cubin.symbol_count));
  loaded->twin = twin_load(context->bit, image, is_ptx ? strlen(image) : cubin.size);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  object_destroy(&hmod->object, context, "module", &counts.modules);
  REQUIRE(hmod->launches == 0, "a module is unloaded while its kernels are in flight");
  if (hmod->variables)
    block_free(hmod->variables);
  twin_unload(&hmod->twin);
  return CUDA_SUCCESS;
}

static const struct symbol *find_symbol(CUcontext context, CUmodule module, const char *name,
                                        bool is_kernel) {
  object_require(&module->object, context, "module");
  for (size_t index = 0; index < module->cubin.symbol_count; index++) {
    const struct symbol *symbol = &module->cubin.symbols[index];
    if (symbol->is_kernel == is_kernel && strcmp(symbol->name, name) == 0)
      return symbol;
  }
  return NULL;
}

static void *find_variable(CUcontext context, CUmodule module, const char *name) {
  const struct symbol *symbol = find_symbol(context, module, name, false);
  return symbol ? module->variables->start + offset_of(&module->cubin, symbol) : NULL;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  const struct symbol *symbol = find_symbol(context, hmod, name, false);
  if (!symbol)
    return CUDA_ERROR_NOT_FOUND;
  *dptr = (CUdeviceptr)(twin_find(&hmod->twin, name) ?: find_variable(context, hmod, name));
  if (bytes)
    *bytes = symbol->size;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  const struct symbol *symbol = find_symbol(context, hmod, name, true);
  if (!symbol)
    return CUDA_ERROR_NOT_FOUND;
  *hfunc = new_record(sizeof **hfunc);
  char *environment = __builtin_alloca(strlen(name) + sizeof ENVIRONMENT_SUFFIX);
  stpcpy(stpcpy(environment, name), ENVIRONMENT_SUFFIX);
  **hfunc = (struct CUfunc_st){hmod,
                               symbol,
                               twin_find(&hmod->twin, name),
                               USUAL_SHARED - symbol->shared_bytes,
                               find_variable(context, hmod, environment),
                               find_variable(context, hmod, "tomte_latest_kernel")};
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  object_require(&hfunc->module->object, context, "kernel's module");
  if (attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    *pi = hfunc->symbol->max_threads;
  else if (attrib == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
    *pi = hfunc->symbol->shared_bytes;
  else if (attrib == CU_FUNC_ATTRIBUTE_NUM_REGS)
    *pi = REGISTERS;
  else if (attrib == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
    *pi = 0;
  else
    breach("function attribute %d is not modelled", attrib);
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  object_require(&hfunc->module->object, context, "kernel's module");
  REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          "function attribute %d is not modelled", attrib);
  REQUIRE(value >= 0 && value + hfunc->symbol->shared_bytes <= MAX_SHARED,
          "%d bytes of dynamic shared memory do not fit", value);
  hfunc->max_dynamic_shared_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_UNKNOWN);
  object_require(&func->module->object, context, "kernel's module");
  REQUIRE(blockSize > 0, "a block needs threads");
  int by_threads = THREADS_PER_MULTIPROCESSOR / (blockSize < 64 ? 64 : blockSize);
  int by_memory = (int)(MAX_SHARED / (func->symbol->shared_bytes + dynamicSMemSize + 1));
  *numBlocks = by_threads < by_memory ? by_threads : by_memory;
  return CUDA_SUCCESS;
}

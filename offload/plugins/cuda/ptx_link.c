#include "cuda/ptx_link.h"

#include "ptx/token.h"

bool ptx_link_suits(const char *image, size_t size) {
  return size && !image[size - 1] && ptx_starts(ptx_skip_blanks_and_comments(image), ".version");
}

static plugin_error link_and_load(CUlinkState state, const char *image, size_t size,
                                  CUmodule *module) {
  for (const char *text = image; text < image + size; text += strlen(text) + 1)
    TRY(CUDA(cuLinkAddData, state, CU_JIT_INPUT_PTX, (void *)text, strlen(text) + 1, NULL, 0, NULL,
             NULL));
  void *cubin;
  TRY(CUDA(cuLinkComplete, state, &cubin, &(size_t){0}));
  return CUDA(cuModuleLoadData, module, cubin);
}

plugin_error ptx_link_load(const char *image, size_t size, CUmodule *module) {
  char log[512] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUlinkState state;
  TRY(CUDA(cuLinkCreate, 2, options, values, &state));
  plugin_error error = link_and_load(state, image, size, module);
  driver.cuLinkDestroy(state);
  return error && *log ? plugin_fail("%s: %s", error, log) : error;
}

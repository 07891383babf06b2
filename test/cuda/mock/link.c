// The driver's linker. The result is the text of the first module, which in gcc's images is the
// program's own, and cuModuleLoadData then compiles that. Its kernels can be launched, but do
// nothing.
#include "device.h"

#include <stdlib.h>
#include <string.h>

struct CUlinkState_st {
  char *text;
};

CUresult cuLinkCreate(unsigned numOptions, CUjit_option *options, void **optionValues,
                      CUlinkState *stateOut) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
  REQUIRE(!numOptions || (options && optionValues), "the linker's options are missing");
  *stateOut = calloc(1, sizeof **stateOut);
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned numOptions, CUjit_option *options,
                       void **optionValues) {
  ENTER_CONTEXT();
  MAY_FAIL(CUDA_ERROR_INVALID_PTX);
  REQUIRE(type == CU_JIT_INPUT_PTX, "only PTX is modelled");
  REQUIRE(!name && !numOptions && !options && !optionValues, "a module's options are not modelled");
  REQUIRE(strnlen(data, size) + 1 == size, "PTX must end in its only zero byte");
  state->text = state->text ?: strdup(data);
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState state, void **cubinOut, size_t *sizeOut) {
  ENTER_CONTEXT();
  REQUIRE(state->text, "there is nothing to link");
  *cubinOut = state->text;
  *sizeOut = strlen(state->text) + 1;
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState state) {
  ENTER_CONTEXT();
  free(state->text);
  free(state);
  return CUDA_SUCCESS;
}

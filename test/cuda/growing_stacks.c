// nvlink does not count what alloca takes, so the link step asks for room however it links. After
// an illegal address, the message names the stack only if some kernel's need is unknown.
// RUN: %compile -o fixed
// RUN: %compile -DALLOCA -o whole
// RUN: %compile -DOTHER_FILE -fno-offload-lto -c -o other.o
// RUN: %compile -DALLOCA other.o -o with_cubin
// RUN: ./fixed | grep -x '1 KiB' && ./whole | grep -x '8 KiB' && ./with_cubin | grep -x '8 KiB'
// RUN: export CUDA_MOCK_FAULT=memory:1
// RUN: not ./whole 2>&1 | grep "stack of 8[0-9]* bytes (see LIBOMPTARGET_STACK_SIZE)"
// RUN: env LIBOMPTARGET_STACK_SIZE=2048 not ./whole 2>&1 | grep "stack of 2048 bytes"
// RUN: not ./fixed 2>&1 | grep ILLEGAL_ADDRESS | not grep STACK_SIZE
#include "check.h"

#include <cuda.h>

#ifdef OTHER_FILE
void other_kernel(int *result) {
#pragma omp target map(from : result[0 : 1])
  *result = 1;
}
#else
int main(int argc, char **argv) {
  int result = 0;
#pragma omp target map(from : result)
  {
#ifdef ALLOCA
    volatile int *words = __builtin_alloca(argc * sizeof *words);
#else
    volatile int words[1];
#endif
    words[argc - 1] = 1;
    result = words[0];
  }
  CHECK_EQUAL(result, 1);
  size_t stack;
  CHECK_EQUAL(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE), CUDA_SUCCESS);
  printf("%zu KiB\n", stack >> 10);
}
#endif

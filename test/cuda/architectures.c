// A cubin runs on later GPUs of its major version, and its PTX on all later ones, unless it has
// instructions of one architecture alone. A cubin that runs goes before any PTX, and newer PTX
// before older. Recursion gets its stack either way. "PTX of sm_0" means that a cubin ran.
// RUN: %compile -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_100 -o family
// RUN: %compile -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_100a -o exact -DRECURSION
// RUN: %compile -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_90a -o special -DSPECIAL
// RUN: %compile -Xopenmp-target=nvptx64-nvidia-cuda --offload-arch=sm_75,sm_80,sm_90 -o several \
// RUN:   -DRECURSION -Wno-unused-command-line-argument
// RUN: env CUDA_MOCK_GPUS=sm_103 ./family | grep -x 'PTX of sm_0, 1 KiB'
// RUN: env CUDA_MOCK_GPUS=sm_120 ./family | grep -x 'PTX of sm_100, 1 KiB'
// RUN: env CUDA_MOCK_GPUS=sm_100 ./exact | grep -x 'PTX of sm_0, 8 KiB'
// RUN: env CUDA_MOCK_GPUS=sm_89 ./several | grep -x 'PTX of sm_0, 8 KiB'
// RUN: env CUDA_MOCK_GPUS=sm_120 ./several | grep -x 'PTX of sm_90, 8 KiB'
// RUN: env CUDA_MOCK_GPUS=sm_103 ./exact | grep -x 'PTX of sm_100, 8 KiB'
// RUN: env CUDA_MOCK_GPUS=sm_103 not ./special 2>&1 | FileCheck %s
// CHECK: it was built for sm_90a, and needs --offload-arch=sm_103
#include "check.h"
#include "cuda_mock.h"

#include <cuda.h>
#include <omp.h>

static int sum_up_to(int last) {
  volatile int term = last;
#if defined SPECIAL && defined __NVPTX__
  __asm__ volatile("wgmma.fence.sync.aligned;");
#endif
#ifdef RECURSION
  if (last)
    return sum_up_to(last - 1) + term;
#endif
  return term;
}

int main(int argc, char **argv) {
  int is_on_host = 1;
#pragma omp target map(from : is_on_host)
  is_on_host = omp_is_initial_device() || sum_up_to(argc) != 1;
  size_t stack;
  CHECK_EQUAL(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE), CUDA_SUCCESS);
  printf("PTX of sm_%d, %zu KiB\n", cuda_mock_counts().ptx_architecture, stack >> 10);
  return is_on_host;
}

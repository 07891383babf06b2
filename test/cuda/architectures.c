// A cubin runs on later GPUs of its major version, unless it was built for one architecture alone.
// RUN: %compile -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_100 -o family
// RUN: %compile -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_100a -o exact
// RUN: env CUDA_MOCK_GPUS=sm_103 ./family
// RUN: env CUDA_MOCK_GPUS=sm_100 ./exact
// RUN: env CUDA_MOCK_GPUS=sm_103 not ./exact 2>&1 | FileCheck %s
// CHECK: it was built for sm_100a, and needs --offload-arch=sm_103
#include <omp.h>

int main(void) {
  int is_on_host = 1;
#pragma omp target map(from : is_on_host)
  is_on_host = omp_is_initial_device();
  return is_on_host;
}

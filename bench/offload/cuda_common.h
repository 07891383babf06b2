#ifndef TOMTE_BENCH_CUDA_COMMON_H
#define TOMTE_BENCH_CUDA_COMMON_H

#include "problems.h"

#define CUDA(call) CHECK_EQUAL((call), cudaSuccess)

enum { THREADS = 256 };

static inline cudaStream_t new_stream() {
  cudaStream_t stream;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static inline void finish(cudaStream_t stream) {
  CUDA(cudaGetLastError());
  CUDA(cudaStreamSynchronize(stream));
}

template <class T> T *on_device(long length) {
  T *memory;
  CUDA(cudaMalloc(&memory, length * sizeof(T)));
  CUDA(cudaMemset(memory, 0, length * sizeof(T)));
  CUDA(cudaDeviceSynchronize());
  return memory;
}

static inline double *pinned(long length) {
  double *memory;
  CUDA(cudaMallocHost(&memory, length * sizeof *memory));
  return memory;
}

static inline void copy(double *to, const double *from, long length, cudaStream_t stream) {
  CUDA(cudaMemcpyAsync(to, from, length * sizeof *to, cudaMemcpyDefault, stream));
}

__device__ static inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

#endif

// Runs the product of block_matrix.h once, and shows the device, the check and the time.
//
//   clang-22 --config=PREFIX/lib/tomte/clang-22.cfg -O2 --offload-arch=sm_90 blocked_product.c
//   ./a.out [BLOCK [SIZE]]
#include "block_matrix.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SIZE = 16384 };

// Being the first region, this one also takes the device's start-up out of the timing.
static const char *device_kind(void) {
  static const char *const names[] = {"none, the regions fall back to the host",
                                      "the host's CPUs, with memory of their own", "an NVIDIA GPU",
                                      "an AMD GPU"};
  int kind = 0;
#pragma omp target map(from : kind)
  {
#if defined(__NVPTX__)
    kind = 2;
#elif defined(__AMDGCN__)
    kind = 3;
#else
    kind = !omp_is_initial_device();
#endif
  }
  return names[kind];
}

// Returns 0 for anything but a size.
static int parse_size(const char *text) {
  char *end;
  long size = strtol(text, &end, 10);
  return *end || size < 1 || size > LARGEST_SIZE ? 0 : size;
}

int main(int argc, char **argv) {
  int block_size = argc > 1 ? parse_size(argv[1]) : 64;
  int size = argc > 2 ? parse_size(argv[2]) : 1024;
  if (argc > 3 || !block_size || !size || size % block_size) {
    fprintf(stderr,
            "usage: %s [BLOCK [SIZE]]\nSIZE (1024, at most %d) is a multiple of BLOCK (64)\n",
            argv[0], LARGEST_SIZE);
    return 2;
  }
  matrix a = make_matrix(size, block_size, left), b = make_matrix(size, block_size, right);
  matrix product = make_matrix(size, block_size, NULL);
  long blocks = size / block_size, regions = blocks * blocks * blocks;
  printf("product: %d x %d in blocks of %d, %ld target regions\n", size, size, block_size, regions);
  printf("device:  %s\n", device_kind());

  double start = omp_get_wtime();
  multiply(product, a, b);
  double seconds = omp_get_wtime() - start;

  long wrong = count_wrong_cells(product);
  printf("check:   %s, %ld wrong cells\n", wrong ? "FAILED" : "exact", wrong);
  printf("time:    %.1f ms, per region %.2f us\n", seconds * 1e3, seconds * 1e6 / regions);
  free(a.cells);
  free(b.cells);
  free(product.cells);
  return wrong != 0;
}

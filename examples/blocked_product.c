// A blocked matrix product. One thread creates a deferred target region for each triple of blocks,
// and the depend clauses alone put them in order.
//
//   clang-22 --config=PREFIX/lib/tomte/clang-22.cfg -O2 --offload-arch=sm_90 blocked_product.c
//   ./a.out [BLOCK [SIZE]]
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SIZE = 16384 };

// A square matrix, stored block after block so that each block is one mapping.
typedef struct {
  int size, block_size;
  float *cells;
} matrix;

static float *block(matrix m, int row, int column) {
  size_t index = (size_t)row * (m.size / m.block_size) + column;
  return m.cells + index * m.block_size * m.block_size;
}

static float *cell(matrix m, int row, int column) {
  int width = m.block_size;
  return block(m, row / width, column / width) + row % width * width + column % width;
}

static matrix make_matrix(int size, int block_size, int (*value)(int, int)) {
  matrix m = {size, block_size, malloc(sizeof(float) * size * size)};
  if (!m.cells) {
    perror("blocked_product");
    exit(1);
  }
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++)
      *cell(m, row, column) = value ? value(row, column) : 0;
  return m;
}

static void add_block_product(float *z, const float *x, const float *y, int width) {
  int cells = width * width;
#pragma omp target nowait depend(in : x[0], y[0]) depend(inout : z[0])                             \
    map(to : x[0 : cells], y[0 : cells]) map(tofrom : z[0 : cells])
#pragma omp parallel for
  for (int row = 0; row < width; row++)
    for (int k = 0; k < width; k++)
      for (int column = 0; column < width; column++)
        z[row * width + column] += x[row * width + k] * y[k * width + column];
}

static void multiply(matrix product, matrix a, matrix b) {
  int blocks = a.size / a.block_size;
#pragma omp parallel
#pragma omp masked
  for (int i = 0; i < blocks; i++)
    for (int j = 0; j < blocks; j++)
      for (int k = 0; k < blocks; k++)
        add_block_product(block(product, i, j), block(a, i, k), block(b, k, j), a.block_size);
}

// Small integers keep the product exact. They repeat, which makes it quick to check.
enum { ROW_PERIOD = 7, COLUMN_PERIOD = 9 };
static int left(int row, int column) { return (3 * row + 5 * column) % ROW_PERIOD - 2; }
static int right(int row, int column) { return (row + 4 * column) % COLUMN_PERIOD - 3; }

static long count_wrong_cells(matrix product) {
  int want[ROW_PERIOD][COLUMN_PERIOD] = {{0}};
  for (int row = 0; row < ROW_PERIOD; row++)
    for (int column = 0; column < COLUMN_PERIOD; column++)
      for (int k = 0; k < product.size; k++)
        want[row][column] += left(row, k) * right(k, column);
  long wrong = 0;
  for (int row = 0; row < product.size; row++)
    for (int column = 0; column < product.size; column++)
      wrong += *cell(product, row, column) != want[row % ROW_PERIOD][column % COLUMN_PERIOD];
  return wrong;
}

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

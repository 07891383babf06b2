// A blocked matrix product. One thread creates a deferred target region for each triple of blocks,
// and the depend clauses alone put them in order.
#ifndef BLOCK_MATRIX_H
#define BLOCK_MATRIX_H

#include <stdio.h>
#include <stdlib.h>

// A square matrix, stored block after block so that each block is one mapping.
typedef struct {
  int size, block_size;
  float *cells;
} matrix;

static inline float *block(matrix m, int row, int column) {
  size_t index = (size_t)row * (m.size / m.block_size) + column;
  return m.cells + index * m.block_size * m.block_size;
}

static inline float *cell(matrix m, int row, int column) {
  int width = m.block_size;
  return block(m, row / width, column / width) + row % width * width + column % width;
}

static inline matrix make_matrix(int size, int block_size, int (*value)(int, int)) {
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

static inline void add_block_product(float *z, const float *x, const float *y, int width) {
  int cells = width * width;
#pragma omp target nowait depend(in : x[0], y[0]) depend(inout : z[0])                             \
    map(to : x[0 : cells], y[0 : cells]) map(tofrom : z[0 : cells])
#pragma omp parallel for
  for (int row = 0; row < width; row++)
    for (int k = 0; k < width; k++)
      for (int column = 0; column < width; column++)
        z[row * width + column] += x[row * width + k] * y[k * width + column];
}

static inline void multiply(matrix product, matrix a, matrix b) {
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
static inline int left(int row, int column) { return (3 * row + 5 * column) % ROW_PERIOD - 2; }
static inline int right(int row, int column) { return (row + 4 * column) % COLUMN_PERIOD - 3; }

static inline long count_wrong_cells(matrix product) {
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

#endif

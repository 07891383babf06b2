// The blocked product through a class that owns its blocks. Arguments: block size, size.
// RUN: %compile
// RUN: %run 64 256
// RUN: %run 256 512
// RUN: for threads in %if gpu %{ 4 %} %else %{ 1 2 4 16 %}; \
// RUN:   do for helpers in 0 1 8; do \
// RUN:   env OMP_NUM_THREADS=$threads LIBOMP_NUM_HIDDEN_HELPER_THREADS=$helpers %run 16 64 \
// RUN:   || exit; done; done
#include "check.h"

#include <vector>

class BlockMatrix {
public:
  template <typename Function>
  BlockMatrix(int size, int width, Function value)
      : width_(width), count_(size / width),
        blocks_(count_ * count_, std::vector<float>(width * width)) {
    for (int row = 0; row < size; row++)
      for (int column = 0; column < size; column++)
        at(row, column) = value(row, column);
  }

  float &at(int row, int column) {
    return block(row / width_, column / width_)[row % width_ * width_ + column % width_];
  }

  void add_product(BlockMatrix &left, BlockMatrix &right) {
#pragma omp parallel
#pragma omp masked
    for (int i = 0; i < count_; i++)
      for (int j = 0; j < count_; j++)
        for (int k = 0; k < count_; k++)
          add_block_product(block(i, j), left.block(i, k), right.block(k, j), width_);
  }

private:
  float *block(int row, int column) { return blocks_[row * count_ + column].data(); }

  static void add_block_product(float *c, const float *a, const float *b, int width) {
    int length = width * width;
#pragma omp target nowait depend(in : a[0], b[0]) depend(inout : c[0])                             \
    map(to : a[ : length], b[ : length]) map(c[ : length])
#pragma omp parallel for
    for (int row = 0; row < width; row++)
      for (int column = 0; column < width; column++)
        for (int k = 0; k < width; k++)
          c[row * width + column] += a[row * width + k] * b[k * width + column];
  }

  int width_, count_;
  std::vector<std::vector<float>> blocks_;
};

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 3);
  int width = (int)strtol(argv[1], nullptr, 10);
  int size = (int)strtol(argv[2], nullptr, 10);
  auto left = [](int row, int column) { return (2 * row + column) % 5 - 2; };
  auto right = [](int row, int column) { return (row + 3 * column) % 7 - 3; };
  BlockMatrix a(size, width, left), b(size, width, right);
  BlockMatrix c(size, width, [](int, int) { return 1; });
  c.add_product(a, b);

  // The product repeats every 5 rows and 7 columns.
  int want[5][7] = {};
  for (int cell = 0; cell < 5 * 7; cell++)
    for (int k = 0; k < size; k++)
      want[cell / 7][cell % 7] += left(cell / 7, k) * right(k, cell % 7);
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++)
      CHECK_EQUAL(c.at(row, column), 1.0F + want[row % 5][column % 7]);
}

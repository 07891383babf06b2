// Something for `tomte profile` to find fault with. It counts the pairs of points that lie close
// together, in a loop whose iterations get ever shorter.
//
//   clang-22 -O2 -g -fopenmp neighbours.c -o neighbours
//   tomte profile ./neighbours
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 100000 };
static float x[POINTS], y[POINTS];

static int count_later_neighbours(int i) {
  int count = 0;
  for (int j = i + 1; j < POINTS; j++)
    count += (x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]) < 1e-4F;
  return count;
}

int main(void) {
  for (int i = 0; i < POINTS; i++) {
    x[i] = (float)drand48();
    y[i] = (float)drand48();
  }
  long pairs = 0;
#pragma omp parallel for reduction(+ : pairs)
  for (int i = 0; i < POINTS; i++)
    pairs += count_later_neighbours(i);
  printf("%ld pairs of neighbours\n", pairs);
  return 0;
}

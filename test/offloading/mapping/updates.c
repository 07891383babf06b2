// target update: sections, strides, and transfers large enough to be shared among threads.
// RUN: %compile -fopenmp-version=52
// RUN: %run
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run
#include "process_status.h"

#include <omp.h>
#include <string.h>

#ifdef SANITIZED
enum { IS_SANITIZED = 1 };
#else
enum { IS_SANITIZED = 0 };
#endif

enum { ROWS = 6, COLUMNS = 200 };

static void strides(void) {
  static int m[ROWS][COLUMNS];
  for (int i = 0; i < ROWS * COLUMNS; i++)
    m[i / COLUMNS][i % COLUMNS] = i;
#pragma omp target enter data map(to : m)
  for (int i = 0; i < ROWS * COLUMNS; i++)
    m[i / COLUMNS][i % COLUMNS] = -1;
#pragma omp target update from(m[0 : 3 : 2][5 : 4 : 3])
#pragma omp target update from(m[3 : 2][100 : 10])
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++) {
      int strided = r % 2 == 0 && c >= 5 && c <= 14 && c % 3 == 2;
      int box = r >= 3 && r < 5 && c >= 100 && c < 110;
      CHECK_EQUAL(m[r][c], strided || box ? r * COLUMNS + c : -1);
    }
#pragma omp target update to(m[0 : ROWS][1 : 2 : 2])
#pragma omp target exit data map(from : m)
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++)
      CHECK_EQUAL(m[r][c], c == 1 || c == 3 ? -1 : r * COLUMNS + c);
}

// Clang describes each of these in a different way.
static void odd_sections(int three) {
  static struct {
    int first;
    unsigned char bytes[ROWS][8];
  } member;
  static unsigned char bytes[ROWS][8];
#pragma omp target enter data map(to : member, bytes)
  memset(bytes, 1, sizeof bytes);
  memset(member.bytes, 1, sizeof bytes);
#pragma omp target update to(bytes[1 : 2][4 : three])
#pragma omp target update to(bytes[3 : 3][0 : 1])
#pragma omp target update to(bytes[0 : 2][1 : three - 3])
#if __clang_major__ >= 22
#pragma omp target update to(member.bytes[1 : 2][4 : three])
#pragma omp target update to(member.bytes[3 : 3][0 : 1])
#endif
#pragma omp target exit data map(from : member, bytes)
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < 8; c++) {
      int updated = r >= 3 ? c == 0 : r >= 1 && c >= 4 && c < 7;
      CHECK_EQUAL(bytes[r][c], updated);
      CHECK_EQUAL(member.bytes[r][c], __clang_major__ >= 22 && updated);
    }
}

// Many runs are sent in parts, and take no memory that grows with their number.
static void many_runs(int count) {
  int (*pairs)[2] = calloc(count, sizeof *pairs);
#pragma omp target data map(pairs[ : count])
  {
    for (int i = 0; i < count; i++)
      pairs[i][0] = pairs[i][1] = i;
    long before = peak_memory();
#pragma omp target update to(pairs[0 : count][0 : 1]) nowait
#pragma omp taskwait
    CHECK(IS_SANITIZED || peak_memory() - before < 40 << 20);
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
      pairs[i][1] -= pairs[i][0]++;
#pragma omp target update from(pairs[0 : count][1 : 1])
    for (int i = 0; i < count; i++)
      CHECK(pairs[i][0] == i && pairs[i][1] == -i);
  }
  free(pairs);
}

// A section is updated wherever it is mapped: here in two rows, and in the start of a third.
static void rows_mapped_apart(void) {
  static int m[ROWS][8];
  int *first = m[1], *second = m[3], *third = m[5];
#pragma omp target data map(first[ : 8], second[ : 8], third[ : 3])
  {
    memset(m, 1, sizeof m);
#pragma omp target update to(m[0 : ROWS][2 : 2])
  }
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < 8; c++) {
      int is_mapped = r == 1 || r == 3 || (r == 5 && c < 3);
      CHECK_EQUAL(m[r][c], !is_mapped || c == 2 || c == 3 ? 0x01010101 : 0);
    }
}

// The copies around a deferred kernel, at every alignment of their start and end.
static void ragged(void) {
  static unsigned char bytes[20000];
  for (int i = 0; i < 34; i++) {
    int start = i % 17, length = 1 + i * i * 17;
    memset(bytes, i, sizeof bytes);
#pragma omp target nowait map(bytes[start : length])
    for (int j = start; j < start + length; j++)
      bytes[j] += j;
#pragma omp taskwait
    for (int j = 0; j < (int)sizeof bytes; j++)
      CHECK_EQUAL(bytes[j], (unsigned char)(j >= start && j < start + length ? i + j : i));
  }
}

static void large(int n) {
  int *v = malloc(n * sizeof *v);
  for (int i = 0; i < n; i++)
    v[i] = i;
#pragma omp target data map(v[ : n])
  {
    for (int i = 1; i < n / 2; i++)
      v[i] = -i;
#pragma omp target update to(v[1 : n / 2 - 1])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      v[i] *= 2;
  }
  for (int i = 0; i < n; i++)
    CHECK_EQUAL(v[i], i < n / 2 ? -2 * i : 2 * i);
  free(v);
}

int main(void) {
  strides();
  odd_sections(3);
  many_runs(3000);
  many_runs(16384);
  many_runs(500001);
  rows_mapped_apart();
  ragged();
  large(262144);
  large(262081);
  large(5000003);
}

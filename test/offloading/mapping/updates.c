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

// A box of bytes goes to the device and comes back, and nothing around it does.
static void box(size_t planes, size_t rows, size_t width, size_t left, size_t margin) {
  size_t height = rows + margin, pitch = left + width + 1, size = planes * height * pitch;
  unsigned char *bytes = calloc(size, 1);
  int device = omp_get_default_device(), host = omp_get_initial_device();
  size_t volume[] = {planes, rows, width}, at[] = {0, 0, left}, shape[] = {planes, height, pitch};
#pragma omp target data map(bytes[ : size])
  {
    void *there = omp_get_mapped_ptr(bytes, device);
    for (size_t i = 0; i < size; i++)
      bytes[i] = 1 + i % 251;
    CHECK(!omp_target_memcpy_rect(there, bytes, 1, 3, volume, at, at, shape, shape, device, host));
    memset(bytes, 255, size);
    CHECK(!omp_target_memcpy_rect(bytes, there, 1, 3, volume, at, at, shape, shape, host, device));
    for (size_t i = 0; i < size; i++)
      CHECK_EQUAL(bytes[i],
                  i % pitch - left < width && i / pitch % height < rows ? 1 + i % 251 : 255);
  }
  for (size_t i = 0; i < size; i++)
    CHECK_EQUAL(bytes[i], i % pitch - left < width && i / pitch % height < rows ? 1 + i % 251 : 0);
  free(bytes);
}

// The face of a block is one column, and a part of that face is many.
static void faces(void) {
  enum { SIDE = 70 };
  static short block[SIDE][SIDE][4];
#pragma omp target data map(block)
  {
    memset(block, 1, sizeof block);
#pragma omp target update to(block[0 : SIDE][0 : SIDE][0 : 1])
#pragma omp target update to(block[1 : SIDE - 2][1 : SIDE - 2][2 : 1])
  }
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      for (int k = 0; k < 4; k++) {
        int is_inner = i % (SIDE - 1) && j % (SIDE - 1);
        CHECK_EQUAL(block[i][j][k], k == 0 || (k == 2 && is_inner) ? 0x0101 : 0);
      }
}

typedef struct {
  long length;
  unsigned char *bytes;
} text;
#pragma omp declare mapper(text t) map(t, t.bytes[0 : t.length])

static void fill_texts(const text *texts, int count, int value) {
  for (int i = 0; i < count; i++)
    for (long j = 0; j < texts[i].length; j++)
      texts[i].bytes[j] = value + i + j;
}

static void check_texts(const text *texts, int count, int value) {
  for (int i = 0; i < count; i++)
    for (long j = 0; j < texts[i].length; j++)
      CHECK_EQUAL(texts[i].bytes[j], (unsigned char)(value + i + j));
}

static void increment_texts(text *texts, int count) {
#pragma omp target teams distribute parallel for map(texts[ : count])
  for (int i = 0; i < count; i++)
    for (long j = 0; j < texts[i].length; j++)
      texts[i].bytes[j]++;
}

// Pieces of every length and alignment. They are mapped together, and then each by itself.
static void deep_copy(int count, int longest) {
  text *texts = calloc(count, sizeof *texts);
  unsigned char *pool = malloc((size_t)count * (longest + 1));
  for (long i = 0; i < count; i++)
    texts[i] = (text){i * 37 % longest + 1, pool + i * 1009 % count * (longest + 1)};
  fill_texts(texts, count, 0);
  increment_texts(texts, count);
  check_texts(texts, count, 1);
#pragma omp target enter data map(to : texts[ : count])
  increment_texts(texts, count);
  // Every other structure, whose pointer must stay the host's.
  long (*words)[4] = (void *)texts;
#pragma omp target update from(words[0 : count / 2][0 : 2])
#pragma omp target update to(words[0 : count / 2][1 : 2])
  increment_texts(texts, count);
#pragma omp target exit data map(from : texts[ : count])
  check_texts(texts, count, 3);

  for (int i = 0; i < count; i++) {
#pragma omp target enter data map(to : texts[i : 1])
  }
  fill_texts(texts, count, 5);
#pragma omp target update to(texts[ : count])
  fill_texts(texts, count, 9);
#pragma omp target exit data map(from : texts[ : count])
  check_texts(texts, count, 5);
  CHECK(!omp_target_is_present(&texts[count - 1], omp_get_default_device()));
  free(pool);
  free(texts);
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
  box(1, 4095, 8, 0, 0);
  box(1, 4096, 32, 15, 0);
  box(9, 5, 7, 8, 1);
  box(3, 9000, 41, 2, 1);
  box(1, 5, 256 << 10, 3, 0);
  box(1, 2, (256 << 10) + 1, 0, 0);
  faces();
  deep_copy(2, 50);
  deep_copy(7, 50);
  deep_copy(10, 70000);
  deep_copy(4500, 100);
  large(262144);
  large(262081);
  large(5000003);
}

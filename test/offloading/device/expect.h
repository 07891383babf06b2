// Tests made of kernels. CHECK would print in the kernel, and a call to printf changes how the
// optimiser treats it, so EXPECT only notes the line. Several files of tests link into one program,
// which runs the tests named on its command line, or all of them.
#ifndef TOMTE_TEST_EXPECT_H
#define TOMTE_TEST_EXPECT_H

#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#pragma omp begin declare target
static int failed_line;
#pragma omp end declare target

// For the host and for kernels.
#define EXPECT(condition) ((condition) ? (void)0 : (void)(failed_line = __LINE__))

// The optimiser cannot see into this, so it does not turn the kernel SPMD.
#define STAY_GENERIC() __asm__ volatile("" ::: "memory")

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

struct test {
  const char *name;
  int (*run)(void); // returns the line of a failure, or 0
  struct test *next;
};
__attribute__((weak)) struct test *all_tests;

static inline int take_failed_line(void) {
  int line = failed_line;
  failed_line = 0;
#pragma omp target map(tofrom : line)
  {
    line = failed_line ? failed_line : line;
    failed_line = 0;
  }
  return line;
}

#define TEST(name)                                                                                 \
  static void name(void);                                                                          \
  static int run_##name(void) { return name(), take_failed_line(); }                               \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    static struct test test = {#name, run_##name, NULL};                                           \
    test.next = all_tests;                                                                         \
    all_tests = &test;                                                                             \
  }                                                                                                \
  static void name(void)

__attribute__((weak)) int main(int argc, char **argv) {
  int passed = 0, failed = 0;
  for (struct test *test = all_tests; test; test = test->next) {
    bool is_chosen = argc == 1;
    for (int i = 1; i < argc; i++)
      is_chosen |= strcmp(argv[i], test->name) == 0;
    if (!is_chosen)
      continue;
    fprintf(stderr, "%s\n", test->name);
    int line = test->run();
    if (line)
      fprintf(stderr, "%s FAILED at line %d\n", test->name, line);
    ++*(line ? &failed : &passed);
  }
  return failed > 0 || passed == 0;
}

#endif

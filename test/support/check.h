// Assertions for tests in C and C++. A failure prints its line and ends the program with status 1.
// In a GPU kernel it prints the line and traps.
#ifndef TOMTE_TEST_CHECK_H
#define TOMTE_TEST_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#if defined(__NVPTX__) || defined(__AMDGCN__)

#define CHECK(condition)                                                                           \
  ((condition) ? (void)0 : (printf(__FILE__ ":%d: failed\n", __LINE__), __builtin_trap()))
#define CHECK_EQUAL(got, want) CHECK((got) == (want))

#else

// Not exit(): a test's exit handlers, and its other threads, must not change the status.
__attribute__((noreturn, cold)) static inline void check_fail(const char *file, int line,
                                                              const char *text) {
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  fflush(NULL);
  _Exit(1);
}

// One function for integers, pointers and reals, since C has no cast that takes them all.
__attribute__((cold)) static inline void check_print(const char *label, const void *value,
                                                     size_t size, int type_class) {
  union {
    int word;
    long long wide;
    float single;
    double real;
    long double extended;
  } as = {0};
  __builtin_memcpy(&as, value, size < sizeof as ? size : sizeof as);
  if (type_class != __builtin_classify_type(0.0))
    fprintf(stderr, "%s %lld\n", label, size <= sizeof as.word ? as.word : as.wide);
  else if (size == sizeof as.single)
    fprintf(stderr, "%s %.9g\n", label, as.single);
  else
    fprintf(stderr, "%s %.17Lg\n", label, size == sizeof as.real ? as.real : as.extended);
}

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, #condition))

#define CHECK_EQUAL(got, want)                                                                     \
  do {                                                                                             \
    const __typeof__(1 ? (got) : (want)) got_ = (got), want_ = (want);                             \
    if (got_ != want_) {                                                                           \
      const __typeof__(got_) both_[] = {got_, want_};                                              \
      check_print("got: ", &both_[0], sizeof both_ / 2, __builtin_classify_type(got_));            \
      check_print("want:", &both_[1], sizeof both_ / 2, __builtin_classify_type(got_));            \
      check_fail(__FILE__, __LINE__, #got " == " #want);                                           \
    }                                                                                              \
  } while (0)

#endif
#endif

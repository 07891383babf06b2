// The part of the C and C++ libraries that device code commonly needs. Everything is weak, so that
// a program or a real libc can bring its own.
#include "base/fault.h"
#include "base/heap.h"
#include "gpu/gpu.h"
#include "libc/print.h"

#define WEAK __attribute__((weak))

// What clang 19 makes of printf.
int __llvm_omp_vprintf(const char *format, const void *arguments, uint32_t size) {
  return tomte_print(format, arguments);
}

WEAK int puts(const char *text) { return tomte_print("%s\n", (const void *)&text); }

WEAK int putchar(int character) {
  tomte_print("%c", &character);
  return (unsigned char)character;
}

WEAK ALWAYS_INLINE _Noreturn void __assert_fail(const char *condition, const char *file,
                                                unsigned line, const char *function) {
  fail_with("%s:%u: %s: Assertion `%s' failed.", line, file, function, condition);
}

WEAK ALWAYS_INLINE _Noreturn void abort(void) { fail("abort was called"); }
WEAK ALWAYS_INLINE _Noreturn void __cxa_pure_virtual(void) {
  fail("a pure virtual function was called");
}

WEAK void *malloc(size_t size) { return tomte_heap_allocate(size, HEAP_ALIGNMENT); }
WEAK void free(void *memory) { tomte_heap_free(memory); }

WEAK void *aligned_alloc(size_t alignment, size_t size) {
  return __builtin_popcountl(alignment) == 1 ? tomte_heap_allocate(size, alignment) : NULL;
}

WEAK void *calloc(size_t count, size_t size) {
  size_t total;
  if (__builtin_mul_overflow(count, size, &total))
    return NULL;
  void *memory = tomte_heap_allocate(total, HEAP_ALIGNMENT);
  return memory ? __builtin_memset(memory, 0, total) : NULL;
}

WEAK void *realloc(void *old, size_t size) {
  void *memory = tomte_heap_allocate(size, HEAP_ALIGNMENT);
  if (memory && old) {
    __builtin_memcpy(memory, old, MIN(size, tomte_heap_usable_size(old)));
    tomte_heap_free(old);
  }
  return memory;
}

// operator new and new[], and operator delete and delete[] with and without a size.
WEAK void *_Znwm(size_t size) { return tomte_heap_require(size); }
WEAK void *_Znam(size_t size) { return tomte_heap_require(size); }
WEAK void _ZdlPv(void *memory) { tomte_heap_free(memory); }
WEAK void _ZdaPv(void *memory) { tomte_heap_free(memory); }
WEAK void _ZdlPvm(void *memory, size_t size) { tomte_heap_free(memory); }
WEAK void _ZdaPvm(void *memory, size_t size) { tomte_heap_free(memory); }

// The back ends expand these three builtins into loops.
WEAK void *memcpy(void *to, const void *from, size_t size) {
  return __builtin_memcpy(to, from, size);
}

WEAK void *memmove(void *to, const void *from, size_t size) {
  return __builtin_memmove(to, from, size);
}

WEAK void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

WEAK int memcmp(const void *first, const void *second, size_t size) {
  const unsigned char *left = first;
  const unsigned char *right = second;
  for (size_t i = 0; i < size; i++)
    if (left[i] != right[i])
      return left[i] - right[i];
  return 0;
}

WEAK size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

WEAK int strncmp(const char *first, const char *second, size_t limit) {
  for (size_t i = 0; i < limit && (first[i] || second[i]); i++)
    if (first[i] != second[i])
      return (unsigned char)first[i] - (unsigned char)second[i];
  return 0;
}

WEAK int strcmp(const char *first, const char *second) { return strncmp(first, second, SIZE_MAX); }

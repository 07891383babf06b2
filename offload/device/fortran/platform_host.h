// Include fortran/platform.h, not this file.
#ifndef TOMTE_FORTRAN_PLATFORM_HOST_H
#define TOMTE_FORTRAN_PLATFORM_HOST_H

#include <stdio.h>
#include <stdlib.h>

#define ALWAYS_INLINE __attribute__((always_inline))
#define INLINE static inline ALWAYS_INLINE
#define NOINLINE __attribute__((noinline))
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

enum { THREADS_INTERLEAVE = false };

int omp_get_team_num(void);
int omp_get_num_teams(void);

INLINE uint32_t team_number(void) { return omp_get_team_num(); }
INLINE uint32_t team_count(void) { return omp_get_num_teams(); }
INLINE uint64_t exchangeable_index(uint64_t index, uint64_t total) { return index; }

INLINE _Noreturn void stop_with_status(int status, const char *text) {
  if (*text)
    (void)fprintf(stderr, "%s\n", text);
  exit(status);
}

INLINE _Noreturn void fail_with_text(const char *text) { stop_with_status(EXIT_FAILURE, text); }

INLINE void *require_memory(size_t size) {
  void *memory = malloc(size ?: 1);
  if (!memory)
    fail_with_text("a target region has run out of memory");
  return memory;
}

INLINE void print_text(const char *text) {
  (void)fputs(text, stdout);
  (void)fflush(stdout);
}

#endif

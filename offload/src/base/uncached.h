// Copies that go past the CPU's caches, where it has stores for that.
#pragma once

#include "base/basics.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

// Other threads and devices are sure to see the bytes only after uncached_finish.
static inline void uncached_copy(char *to, const char *from, size_t size) {
  size_t done = smaller(-(uintptr_t)to % CACHE_LINE, size);
  memcpy(to, from, done);
  for (; done + CACHE_LINE <= size; done += CACHE_LINE) {
#pragma GCC unroll 4
    for (size_t part = 0; part < CACHE_LINE; part += sizeof(__m128i))
      _mm_stream_si128((__m128i *)(to + done + part),
                       _mm_loadu_si128((const __m128i *)(from + done + part)));
  }
  memcpy(to + done, from + done, size - done);
}
static inline void uncached_finish(void) { _mm_sfence(); }
#else
static inline void uncached_copy(char *to, const char *from, size_t size) {
  memcpy(to, from, size);
}
static inline void uncached_finish(void) {}
#endif

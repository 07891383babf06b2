// Annotations for the ThreadSanitizer of a program that uses an uninstrumented runtime. They do
// nothing if there is none. An instrumented runtime makes none either, since they would hide its
// own mistakes.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

__attribute__((weak)) void __tsan_acquire(const void *address);
__attribute__((weak)) void __tsan_release(const void *address);
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
static inline bool race_detector_is_present(void) { return false; }
#else
static inline bool race_detector_is_present(void) { return UNLIKELY(__tsan_acquire); }
#endif

// The detector sees the runtime's calls of malloc, free and memset, but not the atomic operations
// that order them. Between these two it sees nothing.
static inline void race_look_away(void) {
  if (race_detector_is_present())
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

static inline void race_look_again(void) {
  if (race_detector_is_present())
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

// A thread's floating-point controls: rounding, flush-to-zero, precision and trap masks. The flags
// that record past exceptions are no part of them.
#pragma once

#include <stdint.h>

// A value that no processor gives.
#define NO_FLOAT_MODE UINT64_MAX

#if defined(__x86_64__)

enum { MXCSR_FLAGS = 0x3f };

// The x87 control word in the high half, and the controls of MXCSR in the low half.
static inline uint64_t float_mode_get(void) {
  uint16_t x87 = 0;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~MXCSR_FLAGS);
}

static inline void float_mode_load(uint64_t mode) {
  uint16_t x87 = mode >> 32;
  // An old x87 exception would trap as soon as the new word unmasks it.
  __asm__ volatile("fnclex\n fldcw %0" : : "m"(x87));
  __builtin_ia32_ldmxcsr((uint32_t)mode | (__builtin_ia32_stmxcsr() & MXCSR_FLAGS));
}

#else

static inline uint64_t float_mode_get(void) {
  uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

static inline void float_mode_load(uint64_t mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#endif

// Does nothing for NO_FLOAT_MODE. Writing the controls is slow, so it first compares.
static inline void float_mode_set(uint64_t mode) {
  if (mode != NO_FLOAT_MODE && mode != float_mode_get())
    float_mode_load(mode);
}

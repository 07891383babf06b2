// Thread-local variables that cost little, in a library that any process can load.
//
// The initial-exec model is the fastest, but dlopen refuses such a library once glibc's spare
// static storage is used up. So the library asks through a TLS descriptor. glibc then puts the
// variables at a fixed offset from the thread pointer if it has room, as it always has at start-up,
// and otherwise on the heap. A fixed offset is remembered.
//
// FAST_THREAD_LOCAL (base/compiler.h) is all that most variables need. It costs one short call in
// each function. A variable on the hottest paths does without the call:
//
//   DECLARE_HOT_THREAD_LOCAL(int, depth);   // in the header
//   #define depth HOT_THREAD_LOCAL(depth)
//   DEFINE_HOT_THREAD_LOCAL(depth);         // in one source file
#pragma once

#include "base/compiler.h"

#include <stdint.h>

#define DECLARE_HOT_THREAD_LOCAL(type, name) extern _Thread_local type name##_storage

// Assembly names both, so link-time optimisation must leave them alone.
#define DEFINE_HOT_THREAD_LOCAL(name)                                                              \
  __attribute__((used, section(".bss.fixed_offsets.1"))) intptr_t name##_fixed_offset;             \
  __attribute__((used)) _Thread_local __typeof__(name##_storage) name##_storage

#if defined(__x86_64__)

// Before 2.40, glibc's descriptors for heap storage overwrite vector registers (its bug 31372),
// which the compilers' own code for descriptors does not expect.
#define SSE_REGISTERS                                                                              \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",         \
      "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#ifdef __AVX512F__
#define VECTOR_REGISTERS                                                                           \
  SSE_REGISTERS, "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24",  \
      "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", \
      "k5", "k6", "k7"
#else
#define VECTOR_REGISTERS SSE_REGISTERS
#endif

// The fixed offset is 0 or its final value, so even a stale one is right, and the compiler may
// share one load among a function's uses. The call is hidden from it, or every function would save
// registers for that. thread_local_x86_64.S has the callee.
#define HOT_THREAD_LOCAL(name)                                                                     \
  (*({                                                                                             \
    intptr_t offset_;                                                                              \
    __asm__("mov " #name "_fixed_offset(%%rip), %0" : "=r"(offset_));                              \
    if (UNLIKELY(!offset_))                                                                        \
      __asm__ volatile("lea " #name "_storage@tlsdesc(%%rip), %%rax\n\t"                           \
                       "lea " #name "_fixed_offset(%%rip), %%r11\n\t"                              \
                       "lea -128(%%rsp), %%rsp\n\t"                                                \
                       "call thread_local_find\n\t"                                                \
                       "lea 128(%%rsp), %%rsp"                                                     \
                       : "=a"(offset_)                                                             \
                       :                                                                           \
                       : "r11", "cc", VECTOR_REGISTERS);                                           \
    (__typeof__(name##_storage) *)((char *)__builtin_thread_pointer() + offset_);                  \
  }))

#else

// On AArch64 descriptors are the compilers' default, and glibc's keep every register.
#define HOT_THREAD_LOCAL(name) name##_storage

#endif

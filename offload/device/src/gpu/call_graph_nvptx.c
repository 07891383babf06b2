// nvlink gives a kernel the stack, shared memory and barriers of every function that it may call,
// and takes an indirect call to reach only functions with exactly its parameters. A call with spare
// arguments would hide its target, whose frame would then lie beyond the thread's stack.
#include "gpu/gpu.h"

#define TYPE ",.param .b64 _"
#define VALUE ",%0"
#define X2(text) text text
#define X8(text) X2(X2(X2(text)))
#define X32(text) X2(X2(X8(text)))

// CALLS_n is n calls, each with one more type and value than the one before.
#define CALLS_1(t, v) "{ type: .callprototype ()_(" t "); call %0, (" v "), type; }"
#define CALLS_2(t, v) CALLS_1(t, v) CALLS_1(t TYPE, v VALUE)
#define CALLS_4(t, v) CALLS_2(t, v) CALLS_2(t X2(TYPE), v X2(VALUE))
#define CALLS_8(t, v) CALLS_4(t, v) CALLS_4(t X2(X2(TYPE)), v X2(X2(VALUE)))
#define CALLS_16(t, v) CALLS_8(t, v) CALLS_8(t X8(TYPE), v X8(VALUE))
#define CALLS_32(t, v) CALLS_16(t, v) CALLS_16(t X2(X8(TYPE)), v X2(X8(VALUE)))
#define CALLS_64(t, v) CALLS_32(t, v) CALLS_32(t X32(TYPE), v X32(VALUE))
#define CALLS_128(t, v) CALLS_64(t, v) CALLS_64(t X2(X32(TYPE)), v X2(X32(VALUE)))
#define CALLS_256(t, v) CALLS_128(t, v) CALLS_128(t X2(X2(X32(TYPE))), v X2(X2(X32(VALUE))))

NOINLINE void tomte_admit_spare_arguments(void) {
  __asm__ volatile(CALLS_256(".param .b64 _" TYPE TYPE, "%0" VALUE VALUE) : : "l"(gpu_clock()));
}

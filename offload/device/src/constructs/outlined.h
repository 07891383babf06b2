// Calling the function that the compiler made of a parallel region, which takes each captured
// variable as a parameter of its own.
#ifndef TOMTE_DEVICE_OUTLINED_H
#define TOMTE_DEVICE_OUTLINED_H

#include "base/fault.h"
#include "gpu/gpu.h"

typedef void (*outlined_function)(void);

// LIST_n(item, i) is ", item(i), item(i + 1), ..." with n items.
#define LIST_0(item, i)
#define LIST_1(item, i) , item(i)
#define LIST_2(item, i) LIST_1(item, i) LIST_1(item, (i) + 1)
#define LIST_3(item, i) LIST_2(item, i) LIST_1(item, (i) + 2)
#define LIST_4(item, i) LIST_2(item, i) LIST_2(item, (i) + 2)
#define LIST_8(item, i) LIST_4(item, i) LIST_4(item, (i) + 4)
#define LIST_12(item, i) LIST_8(item, i) LIST_4(item, (i) + 8)
#define LIST_16(item, i) LIST_8(item, i) LIST_8(item, (i) + 8)
#define LIST_32(item, i) LIST_16(item, i) LIST_16(item, (i) + 16)
#define LIST_48(item, i) LIST_32(item, i) LIST_16(item, (i) + 32)
#define LIST_64(item, i) LIST_32(item, i) LIST_32(item, (i) + 32)
#define LIST_128(item, i) LIST_64(item, i) LIST_64(item, (i) + 64)
#define LIST_256(item, i) LIST_128(item, i) LIST_128(item, (i) + 128)
#define LIST(item, a, b, c) LIST_##a(item, 0) LIST_##b(item, a) LIST_##c(item, (a) + (b))

#define PARAMETER(i) void *
#define ARGUMENT(i) arguments[i]
#define ARGUMENT_OR_LAST(i) arguments[MIN((size_t)(i), count - 1)]
#define CALL(argument, a, b, c)                                                                    \
  ((void (*)(int32_t *, int32_t *LIST(PARAMETER, a, b, c)))outlined)(                              \
      level, unused LIST(argument, a, b, c))

#define CASE(a, b, c)                                                                              \
  case (a) + (b) + (c):                                                                            \
    CALL(ARGUMENT, a, b, c);                                                                       \
    return;
#define CASES_4(a, b) CASE(a, b, 0) CASE(a, b, 1) CASE(a, b, 2) CASE(a, b, 3)
#define CASES_16(a) CASES_4(a, 0) CASES_4(a, 4) CASES_4(a, 8) CASES_4(a, 12)

// The count is a constant, so one call is left after inlining. Only a call with the exact count
// can be inlined in turn; beyond 63 the function gets spare arguments, which both ABIs ignore.
INLINE void call_outlined(outlined_function outlined, int32_t *level, int32_t *unused,
                          void **arguments, size_t count) {
  switch (count) {
    CASES_16(0)
    CASES_16(16)
    CASES_16(32)
    CASES_16(48)
  default:
    if (count > 256)
      fail_with_number("a parallel region uses %u outside variables, and the limit is 256", count);
    CALL(ARGUMENT_OR_LAST, 256, 0, 0);
  }
}

#endif

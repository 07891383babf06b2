// Calling the function that the compiler made of a parallel region, which takes each captured
// variable as a parameter of its own.
//
// Getting that function inlined under LTO takes two detours, neither of which leaves any code.
// Its parameters mix pointers and integers, so a call through our one type is not inlined until the
// OpenMP optimiser has rewritten it as a choice among the functions that it sees arriving there.
// But then a nested region closes a cycle through __kmpc_parallel_*, which becomes recursive and is
// inlined into no kernel at all. So the call of tomte_call_outlined shows only once
// __kmpc_parallel_* has been inlined, and the optimiser learns of the functions through a variable
// that is never really written. test/offloading/device/kernel_cost.c fails without either.
#ifndef TOMTE_DEVICE_OUTLINED_H
#define TOMTE_DEVICE_OUTLINED_H

#include "gpu/gpu.h"

typedef void (*outlined_function)(void);

void tomte_call_outlined(outlined_function outlined, int32_t *level, int32_t *unused,
                         void **arguments, size_t count, bool never);

extern outlined_function tomte_some_region;

// The optimiser drops NOINLINE from names that start with __kmpc, once it has run.
uint32_t __kmpc_tomte_subtract(uint32_t first, uint32_t second);

INLINE void call_outlined(outlined_function outlined, int32_t level, void **arguments,
                          size_t count) {
  uint32_t zero_once_inlined = __kmpc_tomte_subtract(gpu_thread(), gpu_thread());
  bool never = zero_once_inlined != 0;
  if (never)
    tomte_some_region = outlined;
  // This condition is never true either. Only an optimised caller can fold it, and there the spare
  // arguments are dropped as well. An unoptimised one keeps the call, for nvlink to see.
  if (gpu_block() << (zero_once_inlined + 1) != gpu_block() << 1)
    gpu_admit_spare_arguments();
  // Zero for every count, but it folds only where the count is a constant. That hides the callee
  // until this function has been inlined into a region's caller.
  size_t zero = (count * count * count - count) % 3;

  int32_t unused = 0;
  ((__typeof__(&tomte_call_outlined))((char *)tomte_call_outlined + zero))(
      outlined, &level, &unused, arguments, count, never);
}

#endif

// From release 23 on, clang looks up a function pointer or a vtable before it calls through it.
#include "base/environment.h"
#include "gpu/gpu.h"

// The device's version of a host address. Any other value is returned as it is.
void *__llvm_omp_indirect_call_lookup(void *host) {
  const struct indirect_call *calls = tomte_environment.indirect_calls;
  uint32_t first = 0;
  uint32_t end = (uint32_t)tomte_environment.indirect_call_count;
  while (first < end) {
    uint32_t middle = first + (end - first) / 2;
    if (calls[middle].host == host)
      return calls[middle].device;
    if ((uintptr_t)calls[middle].host < (uintptr_t)host)
      first = middle + 1;
    else
      end = middle;
  }
  return host;
}

#include "constructs/outlined.h"

#include "base/fault.h"
#include "gpu/gpu.h"

NOINLINE uint32_t __kmpc_tomte_subtract(uint32_t first, uint32_t second) { return first - second; }

// LIST_n(item, i) is "item(i), item(i + 1), ..." with n items.
#define LIST_4(item, i) item(i), item((i) + 1), item((i) + 2), item((i) + 3)
#define LIST_16(item, i)                                                                           \
  LIST_4(item, i), LIST_4(item, (i) + 4), LIST_4(item, (i) + 8), LIST_4(item, (i) + 12)
#define LIST_32(item, i) LIST_16(item, i), LIST_16(item, (i) + 16)
#define LIST_128(item, i)                                                                          \
  LIST_32(item, i), LIST_32(item, (i) + 32), LIST_32(item, (i) + 64), LIST_32(item, (i) + 96)
#define LIST_256(item, i) LIST_128(item, i), LIST_128(item, (i) + 128)

#define PARAMETER(i) void *
#define ARGUMENT(i) arguments[MIN((size_t)(i), count - 1)]
#define CALL_WITH(list)                                                                            \
  ((void (*)(int32_t *, int32_t *, list(PARAMETER, 0)))outlined)(level, unused, list(ARGUMENT, 0))

// The function gets spare arguments, which both vendors' ABIs ignore and the optimiser drops.
ALWAYS_INLINE void tomte_call_outlined(outlined_function outlined, int32_t *level, int32_t *unused,
                                       void **arguments, size_t count, bool never) {
  if (never) {
    outlined = tomte_some_region;
    // Where this is not inlined, the region's frame lies on top of this one.
    gpu_admit_spare_arguments();
  }
  if (count == 0)
    ((void (*)(int32_t *, int32_t *))outlined)(level, unused);
  else if (count == 1) // Exact, for flang: without LTO nothing admits spare arguments.
    ((void (*)(int32_t *, int32_t *, void *))outlined)(level, unused, arguments[0]);
  else if (count <= 32)
    CALL_WITH(LIST_32);
  else if (count <= 256)
    CALL_WITH(LIST_256);
  else
    fail_with_number("a parallel region uses %u outside variables, and the limit is 256", count);
}

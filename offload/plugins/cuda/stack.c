#include "cuda/stack.h"

#include "cuda/driver.h"
#include "cuda/records.h"

// Every thread that can be resident gets a stack, so each KiB costs an H100 264 MiB.
enum { RECURSION_BYTES = 8 << 10 };

enum { FRAME_SIZE = 0x11, MIN_STACK_SIZE = 0x12 };

void stack_make_room_for(const struct elf_image *image) {
  if (records_largest(image, SECTION_INFO, MIN_STACK_SIZE) != UINT32_MAX)
    return;
  size_t wanted = 2 * (size_t)records_largest(image, SECTION_INFO, FRAME_SIZE) + RECURSION_BYTES;
  size_t present;
  // Without the memory for that, shallow kernels still run.
  if (driver.cuCtxGetLimit(&present, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS && present < wanted)
    driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, wanted);
}

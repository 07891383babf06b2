#include "cuda/stack.h"

#include "cuda/records.h"

// Every thread that can be resident gets a stack, so each KiB costs an H100 264 MiB.
enum { RECURSION_BYTES = 8 << 10 };

enum { FRAME_SIZE = 0x11, MIN_STACK_SIZE = 0x12 };

size_t stack_bytes_to_reserve(const struct elf_image *image) {
  if (records_largest(image, SECTION_INFO, MIN_STACK_SIZE) != UINT32_MAX)
    return 0;
  return 2 * (size_t)records_largest(image, SECTION_INFO, FRAME_SIZE) + RECURSION_BYTES;
}

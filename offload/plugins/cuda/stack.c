#include "cuda/stack.h"

#include "cuda/records.h"

// Every thread that can be resident gets a stack, so each KiB costs an H100 264 MiB.
enum { ROOM_TO_GROW = 8 << 10 };

enum { FRAME_SIZE = 0x11, MIN_STACK_SIZE = 0x12 };

size_t stack_bytes_to_reserve(const struct elf_image *image, bool has_alloca) {
  size_t fixed = records_largest(image, SECTION_INFO, MIN_STACK_SIZE);
  if (fixed == UINT32_MAX)
    return 2 * (size_t)records_largest(image, SECTION_INFO, FRAME_SIZE) + ROOM_TO_GROW;
  return has_alloca ? fixed + ROOM_TO_GROW : 0;
}

#include "cuda/stack.h"

#include "cuda/driver.h"

#include <string.h>

// Every thread that can be resident gets a stack, so each KiB costs an H100 264 MiB.
enum { RECURSION_BYTES = 8 << 10 };

// The records of a cubin's .nv.info section, as `cuobjdump -elf` shows them.
enum { SECTION_INFO = SHT_LOPROC, FORMAT_WITH_PAYLOAD = 4 };
enum { FRAME_SIZE = 0x11, MIN_STACK_SIZE = 0x12 };

struct info_record {
  uint8_t format, attribute;
  uint16_t payload_size;
  uint32_t function, bytes; // the payload of those two attributes
};

struct stack_need {
  bool is_unbounded;
  size_t largest_frame;
};

static void read_records(const char *records, size_t size, struct stack_need *need) {
  struct info_record record;
  for (size_t at = 0; at + sizeof record <= size; at += offsetof(struct info_record, function)) {
    memcpy(&record, records + at, sizeof record);
    if (record.format != FORMAT_WITH_PAYLOAD)
      continue;
    at += record.payload_size;
    if (record.attribute == MIN_STACK_SIZE && record.bytes == UINT32_MAX)
      need->is_unbounded = true;
    else if (record.attribute == FRAME_SIZE && record.bytes > need->largest_frame)
      need->largest_frame = record.bytes;
  }
}

void stack_make_room_for(const struct elf_image *image) {
  struct stack_need need = {false, 0};
  for (size_t index = 0; index < image->header.e_shnum; index++) {
    Elf64_Shdr section;
    const char *records = elf_section(image, index, &section);
    if (records && section.sh_type == SECTION_INFO)
      read_records(records, section.sh_size, &need);
  }
  size_t wanted = (2 * need.largest_frame) + RECURSION_BYTES;
  size_t present;
  // Without the memory for that, shallow kernels still run.
  if (need.is_unbounded && driver.cuCtxGetLimit(&present, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS &&
      present < wanted)
    driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, wanted);
}

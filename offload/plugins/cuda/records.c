#include "cuda/records.h"

#include "base/basics.h"

#include <string.h>

enum { FORMAT_WITH_PAYLOAD = 4 };

struct header {
  uint8_t format, attribute;
  uint16_t value; // or the size of the payload
};

static uint32_t largest_in(const char *records, size_t size, uint8_t attribute) {
  uint32_t largest = 0;
  struct header header;
  for (size_t at = 0; at + sizeof header <= size;) {
    memcpy(&header, records + at, sizeof header);
    at += sizeof header;
    uint32_t words[2] = {0, header.value};
    if (header.format == FORMAT_WITH_PAYLOAD) {
      words[1] = 0;
      memcpy(words, records + at, smaller(smaller(header.value, size - at), sizeof words));
      at += header.value;
    }
    if (header.attribute == attribute)
      largest = larger(largest, words[1]);
  }
  return largest;
}

uint32_t records_largest(const struct elf_image *image, enum record_section kind,
                         uint8_t attribute) {
  uint32_t largest = 0;
  for (size_t index = 0; index < image->header.e_shnum; index++) {
    Elf64_Shdr section;
    const char *records = elf_section(image, index, &section);
    if (records && section.sh_type == kind)
      largest = larger(largest, largest_in(records, section.sh_size, attribute));
  }
  return largest;
}

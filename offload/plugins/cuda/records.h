// The records in a cubin's .nv.info and .nv.compat sections, as `cuobjdump -elf` shows them.
#pragma once

#include "elf_image.h"

#include <stdint.h>

enum record_section { SECTION_INFO = SHT_LOPROC, SECTION_COMPAT = SHT_LOPROC + 0x86 };

// The largest value that the image gives the attribute, or 0. A record's value is either in its
// header, or the second word of its payload, whose first names a function.
uint32_t records_largest(const struct elf_image *image, enum record_section kind,
                         uint8_t attribute);

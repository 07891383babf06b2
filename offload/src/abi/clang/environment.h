// Feeds the device runtime inside a GPU image, whether it is ours or LLVM's.
#pragma once

#include "elf_image.h"
#include "program/image.h"

failure environment_write(struct image *image, const struct elf_image *elf);

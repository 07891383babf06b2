// What Tomte's link step puts behind a cubin: perhaps the PTX, and then a footer. Whoever reads the
// image as an ELF file sees only the cubin.
#pragma once

#include "elf_image.h"

#include <stdint.h>

#define APPENDIX_MAGIC "Tomte 1"

struct appendix_footer {
  uint64_t ptx_size;      // with the zero at its end, or 0 if there is no PTX
  uint64_t stack_bytes;   // see stack.h
  uint64_t needs_linking; // whether the PTX must not be compiled as a whole program
  char magic[sizeof APPENDIX_MAGIC];
};

struct appendix {
  const char *ptx; // or NULL
  size_t stack_bytes;
  bool needs_linking;
};

// All zero for an image that has none.
struct appendix appendix_read(const struct elf_image *image);

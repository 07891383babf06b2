// From the PTX in a gcc image to the PTX that is given to the driver. docs/gcc-offloading.md has
// the outline, and each pass has its argument at the head of its file.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ptx_form {
  // gcc's entry and runtime. The parameters are the argument block's address, the soft stacks'
  // address and the size of one. A block is 32 by the team's threads.
  FORM_GCC,
};

struct ptx_kernel {
  const char *name; // given by the caller
  enum ptx_form form;
  size_t stack_bytes; // for each warp, in FORM_GCC
};

struct ptx_translation {
  struct ptx_kernel *kernels;
  size_t kernel_count;
  const char *const *variables; // that the host will look up
  size_t variable_count;
};

// Takes any bytes. Modules each end in a zero byte, in both directions. The caller frees the
// result.
char *ptx_translate(const char *modules, size_t *size, const struct ptx_translation *translation);

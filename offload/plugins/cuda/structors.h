// NVIDIA's linker has no .init_array. Clang gives each constructor a variable named
// __init_array_object_*_<priority>, and leaves it to the host to gather them into an array between
// __init_array_start and __init_array_end. Destructors are the same with "fini".
#pragma once

#include "cuda/driver.h"
#include "elf_image.h"

// `kind` is "init" or "fini". The caller frees the array, which is 0 if there is nothing in it.
plugin_error structors_list(CUmodule module, const struct elf_image *elf, const char *kind,
                            CUdeviceptr *array);

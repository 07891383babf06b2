// The host's dealings with the device runtime inside a GPU image from clang, whether that is ours
// or LLVM's. The first three are functions of a struct front_end.
#pragma once

#include "program/image.h"

failure device_runtime_prepare(struct image *image);
failure device_runtime_describe_kernel(const struct image *image, const char *name,
                                       struct kernel_traits *traits);
void device_runtime_write_scratch_header(void *header, void *slots);
// The hidden parameter of a GPU kernel from clang 23, given the device address of the header.
void *device_runtime_launch_environment_23(const struct image *image, char *header);

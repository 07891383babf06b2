// Feeds the device runtime inside a GPU image, whether it is ours or LLVM 19's.
#pragma once

#include "program/image.h"

failure environment_write(struct image *image);
// Gives back what the device's images shared. None may be loaded.
void environment_release(struct device *device);

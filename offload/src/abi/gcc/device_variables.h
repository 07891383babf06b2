// The variables that gcc's device runtime expects the host to fill in.
#pragma once

#include "program/image.h"

failure gcc_fill_device_variables(struct image *image);

// Decodes the sections of target update that are not contiguous.
#pragma once

#include "abi/clang/items.h"

// Adds an item for the argument with that index, unless it is empty.
failure strided_decode(struct items *items, const struct map_arguments *arguments, uint32_t index,
                       uint32_t modifiers, const char *name);

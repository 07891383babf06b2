// The sections of target update that are not contiguous.
#pragma once

#include "base/failure.h"
#include "mapping/item.h"

// Appends an item for each contiguous run of the argument with that index.
failure strided_expand(struct items *items, const struct map_arguments *arguments, uint32_t index);

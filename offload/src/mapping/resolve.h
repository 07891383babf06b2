// The first half of entering: finds or makes a mapping for every item, and decides what to copy
// and attach. All under the table's lock, and all of it can be taken back.
#pragma once

#include "mapping/maps.h"

// On success the claims are made but not yet counted or held.
struct obstacle resolve_items(struct maps *maps);

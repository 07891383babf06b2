// Device memory for a construct's new mappings and private items.
#pragma once

#include "mapping/maps.h"

// Without the table's lock. Sets device_base for the private items.
failure place_items(struct maps *maps);

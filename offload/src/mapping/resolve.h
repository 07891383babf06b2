// Finds or makes the mappings for the items of an entry.
#pragma once

#include "mapping/transaction.h"

// The `claim` of the rules for entering. It may leave mappings MAPPING_NEW and MAPPING_REVIVED.
struct obstacle resolve_items(struct transaction *transaction);

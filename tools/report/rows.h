// Merges the threads' totals into one row for each construct.
#pragma once

#include "report/profile.h"

void rows_gather(struct profile *profile);

// Looks through a profile's rows for faults that the programmer can mend.
#pragma once

#include "report/profile.h"

void findings_gather(struct profile *profile);

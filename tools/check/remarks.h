// Things that are legal, but hold up a parallel region. They are listed at exit.
#pragma once

#include "check/blocks.h"

enum remark { REMARK_ALLOCATION, REMARK_FREE, REMARK_DEVICE_WAIT };

bool remarks_are_wanted(void);
// Does nothing outside parallel regions.
void remarks_add(enum remark remark, struct place place);
void remarks_print(void);

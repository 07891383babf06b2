// The part of a profile that points out data which is copied again and again.
#pragma once

#include "report/recording.h"

#include <stdio.h>

void repeats_write(FILE *out, struct process *process);

// Writes a table for each process: time, imbalance and bytes moved, by source line.
#pragma once

#include "report/recording.h"

#include <stdio.h>

void profile_write(FILE *out, struct process *processes, size_t count);

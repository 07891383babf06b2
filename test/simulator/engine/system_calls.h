#pragma once

#include "machine.h"

#include <time.h>

// Charges for entering the kernel, and waits for the caller's turn.
void system_call_begin(void);
// NEVER for a null `time`.
picoseconds system_call_deadline(const struct timespec *time, bool is_relative);

// Comes first in every simulated file, and hands the simulator the instructions that
// -fsanitize=thread does not.
#pragma once

#ifndef __ASSEMBLER__
void simulated_pause(void);
void simulated_prefetch(const void *address, int to_write);
unsigned long long simulated_time_stamp(void);
#endif

#define __builtin_ia32_pause simulated_pause
#define __builtin_ia32_rdtsc simulated_time_stamp
#define SIMULATED_PREFETCH(address, to_write, ...) simulated_prefetch(address, to_write)
#define __builtin_prefetch(...) SIMULATED_PREFETCH(__VA_ARGS__, 0, 0)

// Hides the runtime's header of this name, to replace the one instruction that is in assembly.
#pragma once

#define processor_prefetch_to_write real_prefetch_to_write
#include_next "os/processor.h"
#undef processor_prefetch_to_write

#define processor_prefetch_to_write(address) simulated_prefetch(address, 1)

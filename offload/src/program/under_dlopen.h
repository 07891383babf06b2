// A GPU's driver takes the dynamic loader's lock as it starts, and dlopen holds that lock while a
// library's constructors run. If one of those waited for another thread to make the first use of a
// GPU, both would hang. Starting the driver as each library registers would cure that, but then a
// program could not fork children that use the GPU after it has imported such a library.
//
// So the thread that has registered one starts the driver only as it gives work to other threads.
#pragma once

#include <stdbool.h>

// The calling thread has registered a shared library.
void under_dlopen_note_library(void);
// The hooks of these names in tomte_link.h.
bool under_dlopen_may_be_asynchronous(int number);
void under_dlopen_before_team(void);

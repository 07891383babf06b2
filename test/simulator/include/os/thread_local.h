// Hides the runtime's header of this name, whose assembly would find the real thread's variables.
#pragma once

#include_next "os/thread_local.h"

#undef HOT_THREAD_LOCAL
#define HOT_THREAD_LOCAL(name) name##_storage

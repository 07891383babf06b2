// Annotations for the AddressSanitizer of a program, whether or not the runtime is instrumented.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

// Any access to poisoned memory is reported.
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t bytes);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t bytes);

static inline bool poison_is_available(void) { return UNLIKELY(__asan_poison_memory_region); }

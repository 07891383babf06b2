// Atomic access to variables that not every compiler updates with one instruction: long double,
// quadruple precision and complex numbers.
//
// gcc updates these with plain loads and stores, between GOMP_atomic_start and GOMP_atomic_end.
// clang goes through libatomic, which uses compare-and-swap if the size and alignment allow it.
// To agree with both, an update holds gcc's lock and also stores by compare-and-swap where it can.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

EXPORT void GOMP_atomic_start(void);
EXPORT void GOMP_atomic_end(void);

// Writes the new value to `result`. Compiled code passes such a function to __kmpc_atomic_N.
typedef void atomic_combiner(void *result, void *old, void *operand);

enum { MAX_ATOMIC_UPDATE_BYTES = 32 };

// Also copies out the value before the update and the value after it.
void atomic_bytes_update(size_t size, void *variable, atomic_combiner *combine, void *operand,
                         void *before, void *after);
void atomic_bytes_load(size_t size, const void *variable, void *value);
void atomic_bytes_store(size_t size, void *variable, const void *value);
// Copies the variable to `expected` if their bytes differ.
bool atomic_bytes_compare_exchange(size_t size, void *variable, void *expected,
                                   const void *desired);

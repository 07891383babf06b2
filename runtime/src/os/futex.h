#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define NO_DEADLINE INT64_MAX

// Sleeps while `word` holds `expected`, at most until clock_nanoseconds reaches `deadline`.
// May return early.
void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);
void futex_wake(_Atomic uint32_t *word, int thread_count);

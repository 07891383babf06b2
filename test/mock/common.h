// What all parts of a mock driver share: one lock, the settings, and the way to report a breach.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// "CUDA" or "HSA". Each mock defines it.
extern const char mock_name[];
// Recursive, for callbacks that call back.
extern pthread_mutex_t mock_lock;
// How many calls have been made to fail.
extern int mock_failures;

__attribute__((format(printf, 1, 2))) _Noreturn void breach(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : breach(__VA_ARGS__))

// Holds the lock until the end of the block.
void mock_unlock(const int *unused);
#define LOCK()                                                                                     \
  __attribute__((cleanup(mock_unlock), unused)) const int locked = pthread_mutex_lock(&mock_lock)

// The variable CUDA_MOCK_<name> or HSA_MOCK_<name>, or NULL.
const char *mock_setting(const char *name);
// Whether the setting FAIL has this call's number.
bool call_is_to_fail(const char *function);
// Whether the setting FAULT names this kind, and this is the occasion with its number.
bool fault_is_due(const char *kind);

// Zeroed. Records behind handles are never freed, so that a stale handle is always recognised.
void *new_record(size_t size);

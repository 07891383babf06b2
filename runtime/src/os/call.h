#pragma once

#include <stddef.h>

// Calls function(first, second, rest[0], ..., rest[count - 1]), for any count. Unless it is NULL,
// `frame` first gets the canonical frame address of that call.
void call_with_words(void (*function)(void), void *first, void *second, size_t count,
                     void *const *rest, void **frame);
// The return address that `function` gets.
extern const char call_with_words_resumes[];

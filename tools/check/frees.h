// Checks that memory goes back once, and to where it came from. These are the runtime's calls.
#pragma once

#include <stddef.h>
#include <stdint.h>

void frees_on_target_allocated(const char *routine, const void *address, size_t size, int device);
void frees_on_target_freeing(const char *routine, const void *address, int device);
void frees_on_allocated(const void *address, size_t size, uintptr_t asked, uintptr_t used);
void frees_on_naming_allocator(const void *address, uintptr_t allocator);
void frees_on_freeing(const void *address);

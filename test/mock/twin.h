// The x86-64 image that a program carries beside a GPU's. Its kernels and variables have the
// same names, so they can stand in for the GPU's.
#pragma once

#include "blocks.h"

struct twin {
  void *library; // NULL if the code object has no twin
  struct block *memory;
};

// Each call loads a copy of its own. The lock is given up meanwhile, for the image's constructors.
struct twin twin_load(uint32_t agents, const void *code_object, size_t size);
void twin_unload(struct twin *twin);
// The twin's own definition of the name, or NULL.
void *twin_find(const struct twin *twin, const char *name);
// Calls a kernel as the initial thread of an OpenMP device. The lock must not be held.
void twin_run(void *kernel, int device, const uint64_t *arguments, unsigned count);

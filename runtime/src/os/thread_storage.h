// The thread-local variables of a loaded module, as plain memory.
#pragma once

#include <stddef.h>

struct thread_storage {
  char *start; // NULL if the calling thread has yet to use any of them
  size_t bytes;
};

// The calling thread's, of the module that contains `code`.
struct thread_storage thread_storage_of(const void *code);

// The thread-local variables of a loaded module, as plain memory.
#pragma once

#include <stddef.h>

struct thread_storage {
  char *start; // NULL if the calling thread has yet to use any of them
  size_t bytes;
};

// The calling thread's, of the module that contains `code`.
struct thread_storage thread_storage_of(const void *code);

// Where glibc's table of the calling thread's modules begins. glibc keeps only a pointer into it,
// so valgrind calls it "possibly lost" if the thread is alive at the exit.
const void *thread_storage_table(void);

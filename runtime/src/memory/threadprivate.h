// Threadprivate variables that the compiler leaves to the runtime: flang's, and clang's under
// -fnoopenmp-use-tls. The first thread to use the runtime has the variable itself, and all others
// get copies, which last until the thread ends or the variable's library is unloaded.
#pragma once

#include "state/thread.h"

struct threadprivate_class {
  void *(*construct)(void *copy);
  void (*destroy)(void *copy);
};

void threadprivate_register(void *original, struct threadprivate_class class);

// `cache` is a word of the program's, zero at first, that saves looking the variable up again.
void *threadprivate_copy(struct thread *thread, void *original, size_t bytes,
                         _Atomic uintptr_t *cache);

// Destroys the calling thread's copies.
void threadprivate_release(struct thread *thread);
bool threadprivate_in_use(void);
void threadprivate_after_fork(void);

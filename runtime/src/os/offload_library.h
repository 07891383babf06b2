// Finding the public routines of libomptarget, Tomte's or LLVM's, however it was loaded.
#pragma once

// Tomte's own says when it is ready, which spares the search. `address` is any of its own.
void offload_library_is_at(const void *address);

// Loads Tomte's own from beside this library, unless the process has one, and finds a symbol in it.
// Takes the dynamic loader's lock. Returns NULL, or the reason for a failure.
const char *offload_library_load(const char *name, void **symbol);

// NULL if no such library is loaded or it lacks `name`. `cache` starts as NULL.
void *offload_library_symbol(void *_Atomic *cache, const char *name);

// The routine `name` of libomptarget, with the type that omp.h gives it, or NULL.
#define OFFLOAD_ROUTINE(name)                                                                      \
  ({                                                                                               \
    static void *_Atomic cache;                                                                    \
    (__typeof__(name) *)offload_library_symbol(&cache, #name);                                     \
  })

// Returns libomptarget's answer from the calling function, if there is a libomptarget.
#define DEFER_TO_OFFLOAD(name, ...)                                                                \
  do {                                                                                             \
    __typeof__(name) *routine = OFFLOAD_ROUTINE(name);                                             \
    if (routine)                                                                                   \
      return routine(__VA_ARGS__);                                                                 \
  } while (0)

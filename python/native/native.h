// What tomte_openmp/_native.py calls. All but the first need native_start to have succeeded.
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(default)

// Loads the libomp at `path`, unless the process has Tomte already. Libraries that are loaded
// afterwards bind to it, unless some library has bound to another runtime: code on two runtimes
// would miss each other's teams. Returns NULL, or the reason for a failure.
const char *native_start(const char *path);
// Whether libraries that are loaded from now on will bind to Tomte.
bool native_serves_new_libraries(void);

// Puts each OpenBLAS that has been loaded since the last call on Tomte's threads. Quick if none
// has.
void native_adopt_openblas(void);

// A line for each loaded library that runs threads through OpenMP or is an OpenBLAS with threads of
// its own. A line is three texts, each ended by a null: the path, "openmp" or "openblas", and why
// it is not on Tomte, or nothing. An empty path ends the list, which native_free releases.
char *native_list_libraries(void);
void native_free(void *memory);

// Until the matching end, on the same thread: the default size of the thread's teams, and the most
// threads of each OpenBLAS on Tomte.
struct limit *native_begin_limit(int threads);
void native_end_limit(struct limit *limit);

// In between, errors do not end the process. The second returns the first one's message, for
// native_free, or NULL.
struct catcher *native_begin_catching(void);
char *native_end_catching(struct catcher *catcher);

// Starts the OMPT tool in the library at `path`. Returns NULL, or the reason for a failure.
const char *native_start_tool(const char *path);
void native_stop_tool(void);

#pragma GCC visibility pop

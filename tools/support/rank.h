// Output files under MPI launchers, which start the same command line many times.
#pragma once

enum { NO_RANK = -1 };

// The rank that the launcher has given this process.
int rank_of_process(void);
// "run.json" becomes "run.rank3.json". The caller frees it.
char *rank_path(const char *path, int rank);

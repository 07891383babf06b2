// What an MPI launcher tells a process about its neighbours.
#pragma once

// The rank or count in an environment variable, or -1 if it holds none.
int launcher_number(const char *variable);

struct local_rank {
  int index;
  int count; // of the job's ranks on this node
};

// The first of one, if there is no launcher.
struct local_rank launcher_local_rank(void);

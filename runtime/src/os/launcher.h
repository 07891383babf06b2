// What an MPI launcher or Slurm's srun tells a process about its neighbours.
#pragma once

// The rank or count in an environment variable, or -1 if it holds none.
int launcher_number(const char *variable);

struct local_rank {
  int index;
  int count;
};

// This rank among those of its job that share its `cpu_count` CPUs. The result is {0, 1} if there
// is no launcher, or if that has bound the rank, since nothing then says who else has its CPUs.
struct local_rank launcher_sharing_rank(int cpu_count);

#include "os/launcher.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// -1 if `*text` starts with none.
static int take_number(const char **text) {
  char *end;
  long number = strtol(*text, &end, 10);
  bool valid = end != *text && number >= 0 && number <= INT_MAX;
  *text = end;
  return valid ? (int)number : -1;
}

static bool take(const char **text, const char *wanted) {
  bool found = strncmp(*text, wanted, strlen(wanted)) == 0;
  *text += found ? strlen(wanted) : 0;
  return found;
}

int launcher_number(const char *variable) {
  const char *text = getenv(variable);
  int number = text ? take_number(&text) : -1;
  return number >= 0 && !*text ? number : -1;
}

// In "2(x3),1" the first three nodes have two tasks each, and the fourth has one.
static int tasks_on_node(const char *counts, int node) {
  do {
    int tasks = take_number(&counts);
    int nodes = 1;
    if (take(&counts, "(x") && ((nodes = take_number(&counts)) < 1 || !take(&counts, ")")))
      return -1;
    if (node < nodes)
      return node < 0 ? -1 : tasks;
    node -= nodes;
  } while (take(&counts, ","));
  return -1;
}

// A batch script is one process, although it has SLURM_LOCALID and SLURM_TASKS_PER_NODE. Only srun
// sets the step's variables. With --pty its first task is a shell, and the others end at once.
static struct local_rank slurm_rank(void) {
  const char *counts = getenv("SLURM_STEP_TASKS_PER_NODE");
  if (!counts || getenv("SLURM_PTY_PORT"))
    return (struct local_rank){0};
  return (struct local_rank){launcher_number("SLURM_LOCALID"),
                             tasks_on_node(counts, launcher_number("SLURM_NODEID"))};
}

// A step may have only a part of the node, and give all of that to each task.
static bool is_whole_slurm_step(int cpu_count) {
  const char *binding = getenv("SLURM_CPU_BIND_TYPE");
  return cpu_count == launcher_number("SLURM_CPUS_ON_NODE") &&
         (!binding || !*binding || strcmp(binding, "none") == 0);
}

static struct local_rank mpi_rank(const char *index_variable, const char *count_variable) {
  int count = launcher_number(count_variable);
  return (struct local_rank){count > 0 ? launcher_number(index_variable) : -1, count};
}

struct local_rank launcher_sharing_rank(int cpu_count) {
  // In a Slurm job, mpirun starts its daemons with srun. Its own variables describe the ranks.
  struct local_rank rank = mpi_rank("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE");
  if (rank.count < 1)
    rank = mpi_rank("MPI_LOCALRANKID", "MPI_LOCALNRANKS");
  bool is_from_srun = rank.count < 1;
  if (is_from_srun)
    rank = slurm_rank();
  bool shares = rank.count > 1 && rank.index >= 0 && rank.index < rank.count &&
                (cpu_count >= sysconf(_SC_NPROCESSORS_ONLN) ||
                 (is_from_srun && is_whole_slurm_step(cpu_count)));
  return shares ? rank : (struct local_rank){0, 1};
}

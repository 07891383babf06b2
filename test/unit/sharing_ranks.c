// Which ranks divide a node's CPUs, by the variables that each launcher sets.
#include "check.h"
#include "os/launcher.h"

#include <string.h>
#include <unistd.h>

// `variables` has blanks between its assignments.
static void expect(const char *variables, int cpu_count, int index, int count) {
  char text[512];
  char *entries[16] = {0};
  snprintf(text, sizeof text, "%s", variables);
  for (char *rest = text, **entry = entries; rest; entry++)
    *entry = strsep(&rest, " ");
  char **own = environ;
  environ = entries;
  struct local_rank rank = launcher_sharing_rank(cpu_count);
  environ = own;
  if (rank.index != index || rank.count != count)
    fprintf(stderr, "%s gives rank %d of %d\n", variables, rank.index, rank.count);
  CHECK(rank.index == index && rank.count == count);
}

#define STEP(counts, node, id)                                                                     \
  "SLURM_STEP_TASKS_PER_NODE=" counts " SLURM_NODEID=" #node " SLURM_LOCALID=" #id

int main(void) {
  enum { ALL = 8192, SOME = 0 }; // on any machine
  expect(STEP("4", 0, 3), ALL, 3, 4);
  expect(STEP("2(x3),1", 2, 1), ALL, 1, 2);
  expect(STEP("2(x3),1", 3, 0), ALL, 0, 1);
  expect(STEP("1,2(x2),8(x100),3", 102, 5), ALL, 5, 8);
  expect(STEP("1,2(x2),8(x100),3", 103, 2), ALL, 2, 3);

  // A batch script, an interactive shell, and the ranks of an mpirun that srun has started.
  expect("SLURM_TASKS_PER_NODE=8 SLURM_NODEID=0 SLURM_LOCALID=0 SLURM_NTASKS=8", ALL, 0, 1);
  expect(STEP("8", 0, 0) " SLURM_PTY_PORT=4000", ALL, 0, 1);
  expect(STEP("1(x2)", 1, 0) " OMPI_COMM_WORLD_LOCAL_RANK=2 OMPI_COMM_WORLD_LOCAL_SIZE=6", ALL, 2,
         6);
  expect(STEP("4", 0, 3) " MPI_LOCALRANKID=0 MPI_LOCALNRANKS=1", ALL, 0, 1);

  // Bound ranks, and unbound ones in a step that has a part of the node.
  expect(STEP("4", 0, 3) " SLURM_CPUS_ON_NODE=16", SOME, 0, 1);
  expect(STEP("4", 0, 3) " SLURM_CPUS_ON_NODE=0 SLURM_CPU_BIND_TYPE=mask_cpu:", SOME, 0, 1);
  expect(STEP("4", 0, 3) " SLURM_CPUS_ON_NODE=0 SLURM_CPU_BIND_TYPE=none", SOME, 3, 4);
  expect("MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 SLURM_CPUS_ON_NODE=0", SOME, 0, 1);

  expect(STEP("2(x3)", 3, 1), ALL, 0, 1);
  expect(STEP("2(x3", 0, 1), ALL, 0, 1);
  expect(STEP("2(x0),4", 0, 1), ALL, 0, 1);
  expect(STEP("2", 0, 2), ALL, 0, 1);
  expect(STEP("2", x, 1), ALL, 0, 1);
  expect(STEP("99999999999", 0, 1), ALL, 0, 1);
}

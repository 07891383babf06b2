// Every thread of a rank keeps to the CPUs that the launcher gave it. Unbound ranks divide the
// node: by default they have no more threads than it has CPUs, and they bind no two threads to one
// CPU.
// RUN: %compile
// RUN: mpirun.openmpi -n 2 --bind-to hwthread:overload-allowed \
// RUN:   env OMP_PROC_BIND=spread OMP_PLACES=threads %run
// RUN: mpirun.openmpi -n 2 --bind-to none %run
// RUN: mpirun.openmpi -n 2 --bind-to none env OMP_PROC_BIND=spread OMP_PLACES=threads %run
// Each rank writes a trace of its own.
// RUN: mpirun.openmpi -n 2 --bind-to none %build/bin/tomte trace -o t.json %run
// RUN: grep -q 'rank 0' t.rank0.json && grep -q 'rank 1' t.rank1.json

// MPICH's launcher has other names for the same facts, and OMP_NUM_THREADS overrides the share.
// RUN: export MPI_LOCALNRANKS=9000 MPI_LOCALRANKID=7
// RUN: test "$(nproc)" != "$(getconf _NPROCESSORS_ONLN)" || \
// RUN:   %build/bin/tomte info | grep "OMP_NUM_THREADS='1' .*ranks"
// RUN: OMP_NUM_THREADS=3 %build/bin/tomte info | grep "OMP_NUM_THREADS='3'"
// So has srun.
// RUN: unset MPI_LOCALNRANKS MPI_LOCALRANKID
// RUN: SLURM_STEP_TASKS_PER_NODE='1(x2),9000' SLURM_NODEID=2 SLURM_LOCALID=7 \
// RUN:   SLURM_CPUS_ON_NODE=$(nproc) %build/bin/tomte info | grep "OMP_NUM_THREADS='1' .*ranks"
#include "check.h"

#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <sys/param.h>
#include <unistd.h>

static int strays_from(const cpu_set_t *given) {
  cpu_set_t own;
  sched_getaffinity(0, sizeof own, &own);
  CPU_OR(&own, &own, given);
  return !CPU_EQUAL(&own, given);
}

static void threads_keep_to(const cpu_set_t *given) {
  int strays = 0;
#pragma omp parallel num_threads(4) reduction(+ : strays)
  strays += strays_from(given);
#pragma omp target teams num_teams(2) reduction(+ : strays) nowait
  strays += strays_from(given);
#pragma omp taskwait
  CHECK_EQUAL(strays, 0);
}

static void ranks_divide(int cpus) {
  int ranks;
  int threads_at[CPU_SETSIZE] = {0};
#pragma omp parallel
#pragma omp atomic
  threads_at[sched_getcpu()]++;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Allreduce(MPI_IN_PLACE, threads_at, CPU_SETSIZE, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  int threads = 0;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    threads += threads_at[cpu];
    CHECK(threads_at[cpu] <= 1 || omp_get_proc_bind() == omp_proc_bind_false || ranks > cpus);
  }
  CHECK(threads <= MAX(cpus, ranks));
}

int main(int argc, char **argv) {
  cpu_set_t given;
  CHECK_EQUAL(sched_getaffinity(0, sizeof given, &given), 0);
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  threads_keep_to(&given);
  CHECK(omp_get_max_threads() <= CPU_COUNT(&given));
  if (CPU_COUNT(&given) == sysconf(_SC_NPROCESSORS_ONLN))
    ranks_divide(CPU_COUNT(&given));
  MPI_Finalize();
}

// Times a step of a typical hybrid code, a short parallel loop and an MPI_Allreduce, to show what
// a choice of binding and team size costs on a node.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

enum { CELLS = 1 << 16 };
static const double SECONDS = 0.4;
static double cells[CELLS];

int main(int argc, char **argv) {
  int threading, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Barrier(MPI_COMM_WORLD);

  enum { SUM, RANKS_OUT_OF_TIME };
  double totals[2] = {0};
  long steps = 0;
  double start = MPI_Wtime();
  for (; totals[RANKS_OUT_OF_TIME] == 0; steps++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < CELLS; i++)
      sum += cells[i] += 1;
    totals[SUM] = sum;
    totals[RANKS_OUT_OF_TIME] = MPI_Wtime() - start > SECONDS;
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  double step = (MPI_Wtime() - start) / (double)steps;
  if (rank == 0)
    printf("%d ranks of %d threads: %.0f us a step\n", ranks, omp_get_max_threads(), step * 1e6);
  MPI_Finalize();
  return totals[SUM] != (double)steps * CELLS * ranks;
}

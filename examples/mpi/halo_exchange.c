// A stencil on a torus that is cut into one slab of rows for each MPI rank. While the device
// computes a slab's inner rows, a detached task exchanges its edge rows with the neighbours.
// docs/clusters.md shows how to build and run it.
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

// A slab has the rows 1 to ROWS. Rows 0 and ROWS + 1, the ghosts, copy the neighbours' edges.
enum { ROWS = 64, COLUMNS = 256, STEPS = 50 };
typedef unsigned row[COLUMNS];

// The last three members only name parts of the slab in depend clauses. Each step reads one
// slab and writes the other.
static struct slab {
  row rows[ROWS + 2];
  char inner, edges, ghosts;
} slabs[2];

// A thread outside OpenMP does the waiting for MPI, so no OpenMP thread is held up by it.
// The dependences let only one exchange be under way at a time.
static struct {
  sem_t posted;
  row *rows;
  omp_event_handle_t arrived;
} exchange;

static int rank, ranks;

static void pass_row(row sent, int receiver, row received, int sender) {
  MPI_Sendrecv(sent, COLUMNS, MPI_UNSIGNED, receiver, 0, received, COLUMNS, MPI_UNSIGNED, sender, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *serve_exchanges(void *unused) {
  int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
  for (int step = 0; step < STEPS; step++) {
    sem_wait(&exchange.posted);
    pass_row(exchange.rows[1], above, exchange.rows[ROWS + 1], below);
    pass_row(exchange.rows[ROWS], below, exchange.rows[0], above);
    omp_fulfill_event(exchange.arrived);
  }
  return unused;
}

static unsigned stencil(row above, row here, row below, int x) {
  return above[x] + 3 * below[x] + 5 * here[(x + COLUMNS - 1) % COLUMNS] +
         8 * here[(x + 1) % COLUMNS];
}

static void start_exchange(int old) {
  // clang takes only one section of an array in a construct, so each row gets a name.
  row *rows = slabs[old].rows, *top = &rows[1], *bottom = &rows[ROWS];
  row *above = top - 1, *below = bottom + 1; // NOLINT(*DeadStores): read by a map clause
  omp_event_handle_t arrived = 0;
#pragma omp target update from(top[0 : 1], bottom[0 : 1]) nowait depend(in : slabs[old].edges)     \
    depend(out : slabs[old].ghosts)
#pragma omp task detach(arrived) depend(inout : slabs[old].ghosts)
  {
    exchange.rows = rows;
    exchange.arrived = arrived;
    sem_post(&exchange.posted);
  }
#pragma omp target update to(above[0 : 1], below[0 : 1]) nowait depend(inout : slabs[old].ghosts)
}

static void start_step(int old, int next) {
  row *from = slabs[old].rows, *to = slabs[next].rows;
  start_exchange(old);
#pragma omp target teams distribute parallel for collapse(2) depend(out : slabs[next].inner)       \
    depend(in : slabs[old].inner, slabs[old].edges) nowait
  for (int y = 2; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      to[y][x] = stencil(from[y - 1], from[y], from[y + 1], x);
#pragma omp target teams distribute parallel for collapse(2) depend(out : slabs[next].edges)       \
    depend(in : slabs[old].inner, slabs[old].edges, slabs[old].ghosts) nowait
  for (int y = 1; y <= ROWS; y += ROWS - 1)
    for (int x = 0; x < COLUMNS; x++)
      to[y][x] = stencil(from[y - 1], from[y], from[y + 1], x);
}

static void solve(void) {
  pthread_t server;
  sem_init(&exchange.posted, 0, 0);
  if (pthread_create(&server, NULL, serve_exchanges, NULL) != 0)
    MPI_Abort(MPI_COMM_WORLD, 1);
#pragma omp target data map(tofrom : slabs)
#pragma omp parallel
#pragma omp single
  for (int step = 0; step < STEPS; step++)
    start_step(step % 2, (step + 1) % 2);
  pthread_join(server, NULL);
}

static unsigned initial_value(int y, int x) {
  unsigned cell = y * COLUMNS + x;
  return cell * cell % 65521;
}

// Solves the whole torus again, serially.
static int count_wrong_cells(const struct slab *slab) {
  int height = ranks * ROWS, wrong = 0;
  row(*torus)[height] = malloc(2 * sizeof *torus);
  if (!torus)
    return ROWS * COLUMNS;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < COLUMNS; x++)
      torus[0][y][x] = initial_value(y, x);
  for (int step = 0; step < STEPS; step++) {
    row *from = torus[step % 2], *to = torus[(step + 1) % 2];
    for (int y = 0; y < height; y++)
      for (int x = 0; x < COLUMNS; x++)
        to[y][x] = stencil(from[(y + height - 1) % height], from[y], from[(y + 1) % height], x);
  }
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      wrong += slab->rows[y + 1][x] != torus[STEPS % 2][rank * ROWS + y][x];
  free(torus);
  return wrong;
}

int main(int argc, char **argv) {
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
  if (threading < MPI_THREAD_SERIALIZED) {
    fputs("this MPI cannot be called from a second thread\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      slabs[0].rows[y + 1][x] = initial_value(rank * ROWS + y, x);
  solve();
  int wrong = count_wrong_cells(&slabs[STEPS % 2]);
  printf("rank %d of %d: %d steps on device %d, %d wrong cells\n", rank, ranks, STEPS,
         omp_get_default_device(), wrong);
  MPI_Finalize();
  return wrong != 0;
}

// Rows for the host device alone: the mapping table, and what the runtime takes from the machine.
#include "bench.h"
#include "block_matrix.h"

#include <glob.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static double *mapped;
static long mapped_count;

static void look_up(long count) {
  static unsigned long random = 1;
  int device = omp_get_default_device();
  for (long i = 0; i < count; i++) {
    random = random * 6364136223846793005 + 1;
    long index = (random >> 33) % (2 * mapped_count);
    CHECK_EQUAL(!omp_target_is_present(mapped + index, device), index % 2);
  }
}

// Every second element is a mapping of its own.
static double look_up_among(long count) {
  mapped = allocate(2 * count * sizeof *mapped);
  mapped_count = count;
  for (double *element = mapped; element < mapped + 2 * count; element += 2) {
#pragma omp target enter data map(alloc : element[0 : 1])
  }
  return seconds_per_repetition(look_up);
}

static double lookup_1k(void) { return look_up_among(1 << 10); }
static double lookup_32k(void) { return look_up_among(1 << 15); }
static double lookup_1m(void) { return look_up_among(1 << 20); }

static int runnable_threads(void) {
  glob_t files;
  int runnable = 0;
  CHECK(!glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &files));
  for (size_t i = 0; i < files.gl_pathc; i++) {
    char line[256];
    FILE *file = fopen(files.gl_pathv[i], "r");
    if (!file)
      continue;
    runnable += fgets(line, sizeof line, file) && strstr(line, ") R ");
    fclose(file);
  }
  globfree(&files);
  return runnable;
}

enum { MOST_SAMPLES = 10000 };
static double busy[MOST_SAMPLES];
static int samples;
static atomic_bool finished;

static void *sample_busy_threads(void *unused) {
  while (!atomic_load(&finished) && samples < MOST_SAMPLES) {
    busy[samples++] = runnable_threads() - 1;
    usleep(500);
  }
  return unused;
}

// The 99th percentile. The states are read one by one, so the highest count may never have held.
static double busy_threads_over_cpus(void) {
  enum { SIZE = 1024, BLOCK = 64 };
  matrix a = make_matrix(SIZE, BLOCK, left), b = make_matrix(SIZE, BLOCK, right);
  matrix product = make_matrix(SIZE, BLOCK, NULL);
  pthread_t sampler;
  CHECK(!pthread_create(&sampler, NULL, sample_busy_threads, NULL));
  multiply(product, a, b);
  atomic_store(&finished, 1);
  pthread_join(sampler, NULL);
  CHECK_EQUAL(count_wrong_cells(product), 0);
  free(a.cells);
  free(b.cells);
  free(product.cells);
  sort(busy, samples);
  return busy[samples * 99 / 100] - omp_get_num_procs();
}

static void sleep_a_while(void) { usleep(200000); }

static double idle_cpu(void) {
  enum { REGIONS = 16 };
  int written[REGIONS];
#pragma omp parallel for
  for (int i = 0; i < REGIONS; i++) {
    int *own = written + i;
#pragma omp target nowait map(from : own[0 : 1])
    *own = i;
  }
  for (int i = 0; i < REGIONS; i++)
    CHECK_EQUAL(written[i], i);
  usleep(400000);
  return cpu_share_during(sleep_a_while);
}

// A pause waits for the regions in flight just as exit does.
static void pause_beside_region(void) {
  int done = 0;
#pragma omp target nowait map(done)
  done = !usleep(500000);
  omp_pause_resource_all(omp_pause_soft);
#pragma omp taskwait
  CHECK(done);
}

static double draining_cpu(void) { return cpu_share_during(pause_beside_region); }

ROWS(MEASURED(lookup_1k), MEASURED(lookup_32k), MEASURED(lookup_1m),
     MEASURED(busy_threads_over_cpus), MEASURED(idle_cpu), MEASURED(draining_cpu),
     MEASURED(start_time), MEASURED(start_memory))

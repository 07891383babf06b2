// Random chains of deferred regions, data constructs and host tasks over a few arrays must give
// what they give in sequence. The sizes cover packed, staged, direct and bulk transfers, and the
// sections overlap in every way, so regions meet copies that have not yet reached the host.
// RUN: %compile
// RUN: %run 1 6
// RUN: env LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 OMP_NUM_THREADS=4 LATE_SEED=2 %run 100 3
#include "check.h"

#include <omp.h>
#include <string.h>

enum { ARRAYS = 6, STEPS = 120, STRIDE = 61 };
enum step { WHOLE, SECTION, OVERWRITE, MIX, RESIDENT, ON_HOST, STEP_KINDS };

static const int lengths[ARRAYS] = {3, 64, 4000, 40000, 300000, 40000};
static unsigned *arrays[ARRAYS], *models[ARRAYS];

#pragma omp declare target
static void stir(unsigned *v, int first, int count, unsigned salt) {
  for (int i = first; i < first + count; i += 1 + count / STRIDE)
    v[i] = v[i] * 3 + salt;
}
#pragma omp end declare target

static void go_resident(unsigned *v, int n, int first, int count, unsigned salt) {
#pragma omp target enter data nowait map(to : v[ : n]) depend(inout : v[0])
#pragma omp target nowait depend(inout : v[0])
  stir(v, first, count, salt);
#pragma omp target update nowait from(v[first : count]) depend(inout : v[0])
  if (salt % 2) {
#pragma omp task depend(inout : v[0])
    v[first]++;
  }
#pragma omp target update nowait to(v[first : 1]) depend(inout : v[0])
#pragma omp target exit data nowait map(from : v[ : n]) depend(inout : v[0])
}

static void take_step(unsigned *seed) {
  int which = rand_r(seed) % ARRAYS, other = (which + 1 + rand_r(seed) % (ARRAYS - 1)) % ARRAYS;
  unsigned *v = arrays[which], *w = arrays[other], *model = models[which], salt = rand_r(seed);
  int n = lengths[which], m = lengths[other];
  int first = rand_r(seed) % n, count = 1 + rand_r(seed) % (n - first);
  switch (rand_r(seed) % STEP_KINDS) {
  case WHOLE:
#pragma omp target nowait map(v[ : n]) depend(inout : v[0])
    stir(v, 0, n, salt);
    stir(model, 0, n, salt);
    break;
  case SECTION:
#pragma omp target nowait map(v[first : count]) depend(inout : v[0])
    stir(v, first, count, salt);
    stir(model, first, count, salt);
    break;
  case OVERWRITE:
#pragma omp target nowait map(from : v[first : 1]) depend(inout : v[0])
    v[first] = salt;
    model[first] = salt;
    break;
  case MIX:
#pragma omp target nowait map(v[ : n]) map(to : w[ : m]) depend(inout : v[0]) depend(in : w[0])
    stir(v, 0, n, w[0] + w[m - 1]);
    stir(model, 0, n, models[other][0] + models[other][m - 1]);
    break;
  case RESIDENT:
    go_resident(v, n, first, count, salt);
    stir(model, first, count, salt);
    model[first] += salt % 2;
    break;
  default:
#pragma omp task depend(inout : v[0])
    stir(v, 0, n, salt);
    stir(model, 0, n, salt);
  }
}

static void run_program(unsigned seed) {
  unsigned state = seed;
#pragma omp parallel if (seed % 2)
#pragma omp single
  for (int step = 0; step < STEPS; step++)
    take_step(&state);
  for (int i = 0; i < ARRAYS; i++) {
    if (memcmp(arrays[i], models[i], lengths[i] * sizeof **arrays) != 0) {
      fprintf(stderr, "seed %u: array %d is wrong\n", seed, i);
      exit(1);
    }
    CHECK(!omp_target_is_present(arrays[i], omp_get_default_device()));
  }
}

// Arguments: the first seed, and how many.
int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 3);
  for (int i = 0; i < ARRAYS; i++) {
    size_t size = lengths[i] * sizeof **arrays;
    arrays[i] = i == ARRAYS - 1 ? llvm_omp_target_alloc_host(size, 0) : malloc(size);
    models[i] = calloc(1, size);
    memset(arrays[i], 0, size);
  }
  unsigned first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
  for (unsigned seed = first; seed < first + count; seed++)
    run_program(seed);
}

// A whole process with one region: a target region if ON_DEVICE is defined, and none without
// -fopenmp. Given a file descriptor, it writes its peak memory there.
#include "process_status.h"

#include <unistd.h>

int main(int argc, char **argv) {
  int visits = 0;
#ifdef ON_DEVICE
#pragma omp target map(tofrom : visits)
#elif defined(_OPENMP)
#pragma omp parallel reduction(+ : visits)
#endif
  visits++;
  CHECK(visits > 0);
  if (argc > 1) {
    long bytes = peak_memory();
    CHECK(write(strtol(argv[1], NULL, 10), &bytes, sizeof bytes) == sizeof bytes);
  }
  return 0;
}

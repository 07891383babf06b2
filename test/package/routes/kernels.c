// A library for scenarios.py.
#include "../../../examples/python/kernels.c" // NOLINT(bugprone-suspicious-include)

int count_default_team(void) {
  int members = 0;
#pragma omp parallel reduction(+ : members)
  members++;
  return members;
}

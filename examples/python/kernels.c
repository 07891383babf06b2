// A library for catch_error.py.

// Returns the size of the team that ran.
int count_team(int threads) {
  int members = 0;
#pragma omp parallel num_threads(threads) reduction(+ : members)
  members++;
  return members;
}

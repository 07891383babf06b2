#include "os/launcher.h"

#include <limits.h>
#include <stdlib.h>

int launcher_number(const char *variable) {
  const char *text = getenv(variable);
  char *end = NULL;
  long number = text ? strtol(text, &end, 10) : -1;
  return number >= 0 && number <= INT_MAX && end != text && !*end ? (int)number : -1;
}

struct local_rank launcher_local_rank(void) {
  struct local_rank open_mpi = {launcher_number("OMPI_COMM_WORLD_LOCAL_RANK"),
                                launcher_number("OMPI_COMM_WORLD_LOCAL_SIZE")};
  struct local_rank hydra = {launcher_number("MPI_LOCALRANKID"),
                             launcher_number("MPI_LOCALNRANKS")};
  struct local_rank rank = open_mpi.count > 0 ? open_mpi : hydra;
  return rank.index >= 0 && rank.index < rank.count ? rank : (struct local_rank){0, 1};
}

#include "support/rank.h"

#include "support/basics.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static int rank_in(const char *variable) {
  const char *text = getenv(variable);
  char *end = NULL;
  long rank = text ? strtol(text, &end, 10) : NO_RANK;
  return rank >= 0 && rank <= INT_MAX && end != text && !*end ? (int)rank : NO_RANK;
}

int rank_of_process(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                          "MV2_COMM_WORLD_RANK", "PALS_RANKID"};
  for (size_t index = 0; index < COUNT_OF(variables); index++)
    if (rank_in(variables[index]) != NO_RANK)
      return rank_in(variables[index]);
  // A batch script has SLURM_PROCID too, but is no step.
  return getenv("SLURM_STEP_NUM_TASKS") ? rank_in("SLURM_PROCID") : NO_RANK;
}

char *rank_path(const char *path, int rank) {
  if (rank == NO_RANK || strncmp(path, "/dev/", strlen("/dev/")) == 0)
    return new_text("%s", path);
  const char *name = basename(path);
  const char *suffix = strrchr(name, '.');
  if (!suffix || suffix == name)
    suffix = name + strlen(name);
  return new_text("%.*s.rank%d%s", (int)(suffix - path), path, rank, suffix);
}

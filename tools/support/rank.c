#include "support/rank.h"

#include "os/launcher.h"
#include "support/basics.h"

#include <stdlib.h>
#include <string.h>

int rank_of_process(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                          "MV2_COMM_WORLD_RANK", "PALS_RANKID"};
  for (size_t index = 0; index < COUNT_OF(variables); index++)
    if (launcher_number(variables[index]) != NO_RANK)
      return launcher_number(variables[index]);
  // A batch script has SLURM_PROCID too, but is no step.
  return getenv("SLURM_STEP_NUM_TASKS") ? launcher_number("SLURM_PROCID") : NO_RANK;
}

char *rank_path(const char *path, int rank) {
  if (rank == NO_RANK || after_prefix(path, "/dev/"))
    return new_text("%s", path);
  const char *name = basename(path);
  const char *end = name + strlen(name) - (has_suffix(name, ".gz") ? strlen(".gz") : 0);
  const char *suffix = memrchr(name, '.', end - name);
  if (!suffix || suffix == name)
    suffix = end;
  return new_text("%.*s.rank%d%s", (int)(suffix - path), path, rank, suffix);
}

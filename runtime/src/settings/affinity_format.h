// The format strings of OMP_AFFINITY_FORMAT and omp_capture_affinity.
#pragma once

#include "os/cpu_mask.h"

// Wider fields are cut down to this.
enum { MAX_FIELD_WIDTH = 4096 };

// The fields that are numbers.
enum affinity_number {
  AFFINITY_TEAM_NUM,
  AFFINITY_NUM_TEAMS,
  AFFINITY_LEVEL,
  AFFINITY_THREAD_NUM,
  AFFINITY_NUM_THREADS,
  AFFINITY_ANCESTOR_NUM,
  AFFINITY_PROCESS_ID,
  AFFINITY_THREAD_ID,
  AFFINITY_NUMBER_COUNT,
};

struct affinity_facts {
  int numbers[AFFINITY_NUMBER_COUNT];
  const char *host;
  const char *cpus;
};

// A field that is unknown or malformed comes out as "undefined".
void affinity_format_expand(FILE *out, const char *format, const struct affinity_facts *facts);

// The process's places, and which thread goes where.
#pragma once

#include "os/cpu_mask.h"
#include "settings/icvs.h"

struct place_request;

struct placement {
  int place; // -1 if the thread is not bound
  int first; // the place partition
  int count;
};

// 0 unless the settings name places or ask for binding.
int places_count(void);
// For an initial thread: all the places, and the first of them if binding is on.
struct placement places_initial(void);
// Where a member of a new team goes. With BIND_FALSE or no places, that is where the primary is.
// BIND_TRUE deals threads out to consecutive places, and starts again when they run out.
struct placement places_assign(struct placement primary, enum proc_bind policy, int team_size,
                               int thread_num);

void places_bind_thread(int place);
// Back to the process's mask.
void places_unbind_thread(void);

// NULL if there is no such place.
const struct cpu_mask *places_mask(int place);
// The affinity mask at the first use of the runtime.
const struct cpu_mask *places_process_mask(void);
int places_process_cpu_count(void);
// How many MPI ranks, this one included, are known to have those same CPUs.
int places_sharing_ranks(void);
void places_print(FILE *out);

// For settings.c, in this order. Places that exist are never replaced.
void places_note_process_mask(void);
void places_create(const struct place_request *request, bool bind_initial_threads);

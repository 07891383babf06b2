// The process's CPUs and places, and which thread goes where.
#pragma once

#include "os/cpu_mask.h"
#include "settings/icvs.h"

struct placement {
  int place; // -1 if the thread is not bound
  int first; // the place partition
  int count;
};

// 0 unless the settings name places or ask for binding.
int places_count(void);
// For a new initial thread: all the places, and the first of them if binding is on. If the settings
// have chosen other CPUs than the affinity mask, it moves the caller there, for workers to inherit.
struct placement places_enter_initial(void);
// Where a member of a new team goes. With BIND_FALSE or no places, that is where the primary is.
// BIND_TRUE deals threads out to consecutive places, and starts again when they run out.
struct placement places_assign(struct placement primary, enum proc_bind policy, int team_size,
                               int thread_num);

void places_bind_thread(int place);
// Gives the caller all the process's CPUs, if it has only some of them.
void places_unbind_thread(void);

// NULL if there is no such place.
const struct cpu_mask *places_mask(int place);
// The CPUs that the process had at the first use of the runtime, or those that the settings chose.
const struct cpu_mask *places_process_mask(void);
int places_process_cpu_count(void);
// The same count, unless the process has been given more CPUs since and the settings chose none.
int places_current_cpu_count(void);
// How many ranks, this one included, divide those CPUs among them.
int places_sharing_ranks(void);
void places_print(FILE *out);

// For settings.c, in this order, after it has read the variables. Places that exist are never
// replaced. The first returns whether KMP_HW_SUBSET chose the CPUs.
bool places_choose_cpus(void);
void places_create(void);

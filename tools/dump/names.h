// OMPT's enumerations and flags as text: the specification's names without their prefixes.
#pragma once

#include <omp-tools.h>

const char *name_of_endpoint(ompt_scope_endpoint_t endpoint);
const char *name_of_thread(ompt_thread_t type);
const char *name_of_work(ompt_work_t type);
const char *name_of_dispatch(ompt_dispatch_t kind);
const char *name_of_task_status(ompt_task_status_t status);
const char *name_of_dependence(ompt_dependence_type_t type);
const char *name_of_sync_region(ompt_sync_region_t kind);
const char *name_of_mutex(ompt_mutex_t kind);
const char *name_of_target(ompt_target_t kind);
const char *name_of_data_op(ompt_target_data_op_t type);

// Such as "explicit|untied".
struct flag_names {
  char text[160];
};

struct flag_names names_of_parallel_flags(unsigned flags);
struct flag_names names_of_task_flags(unsigned flags);
struct flag_names names_of_cancel_flags(unsigned flags);
struct flag_names names_of_map_flags(unsigned flags);

// What the replaced runtimes have and Tomte lacks. The names are exported, so that a library which
// uses one on only some paths still loads.
#include "base/compiler.h"
#include "base/message.h"

#include <stddef.h>

EXPORT _Noreturn void unsupported_openacc(void) {
  message_fatal(NULL,
                "this program uses OpenACC, which Tomte does not provide; run it on GCC's libgomp");
}

EXPORT _Noreturn void unsupported_plugin(void) {
  message_fatal(NULL, "a device plugin of GCC's libgomp was called, and Tomte cannot run those");
}

static _Noreturn void refuse(const char *name) {
  message_fatal(NULL,
                "this program calls %s, which Tomte does not provide; run it on the runtime "
                "that it was built for",
                name);
}

#define UNSUPPORTED(name)                                                                          \
  EXPORT _Noreturn void name(void) { refuse(#name); }

// What only Microsoft's compiler calls.
UNSUPPORTED(__kmpc_sections_init)
UNSUPPORTED(__kmpc_next_section)
UNSUPPORTED(__kmpc_end_sections)
UNSUPPORTED(__kmpc_for_collapsed_init)
UNSUPPORTED(__kmpc_process_loop_nest_rectang)
UNSUPPORTED(__kmpc_calc_original_ivs_rectang)

// Views of libomp's own records.
UNSUPPORTED(__kmpc_get_taskid)
UNSUPPORTED(__kmpc_get_parent_taskid)
UNSUPPORTED(__kmpc_task_get_depnode)
UNSUPPORTED(__kmpc_task_get_successors)
UNSUPPORTED(__kmpc_invoke_task_func)
UNSUPPORTED(__kmpc_global_num_threads)
UNSUPPORTED(kmp_get_num_known_threads)
UNSUPPORTED(kmp_get_num_known_threads_)

// Threadprivate arrays of objects, from Intel's classic compilers.
UNSUPPORTED(__kmpc_threadprivate_register_vec)

// For offloading to Intel's GPUs, and the procedures of ifx's omp_lib module that go with it.
UNSUPPORTED(__kmpc_get_current_task)
UNSUPPORTED(__kmpc_get_offload_device_num)
UNSUPPORTED(omp_lib_mp_omp_get_interop_name_)
UNSUPPORTED(omp_lib_mp_omp_get_interop_ptr_)
UNSUPPORTED(omp_lib_mp_omp_get_interop_rc_desc_)
UNSUPPORTED(omp_lib_mp_omp_get_interop_str_)
UNSUPPORTED(omp_lib_mp_omp_get_interop_type_desc_)
UNSUPPORTED(omp_lib_mp_omp_get_uid_from_device_)
UNSUPPORTED(omp_target_memcpy_async_)
UNSUPPORTED(omp_target_memcpy_rect_async_)

// OpenMP 6.1's routines, from gcc's trunk.
UNSUPPORTED(omp_get_device_distances)
UNSUPPORTED(omp_get_num_teams_dim)
UNSUPPORTED(omp_get_num_threads_dim)
UNSUPPORTED(omp_get_supported_active_league_dims)
UNSUPPORTED(omp_get_supported_active_team_dims)
UNSUPPORTED(omp_get_supported_teams_dim)
UNSUPPORTED(omp_get_supported_threads_dim)
UNSUPPORTED(omp_get_team_num_dim)
UNSUPPORTED(omp_get_thread_limit_dim)
UNSUPPORTED(omp_get_thread_num_dim)

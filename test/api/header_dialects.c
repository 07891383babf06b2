// omp.h works in old and new C and C++, and its types have the sizes of the compiler's own.
// DEFINE: %{check} = -fopenmp -Wall -Wextra -Werror -I%lib/include -fsyntax-only %s
// RUN: %if clang %{ clang-22 %} %else %{ gcc %} -std=gnu89 -xc %{check}
// RUN: %if clang %{ clang-22 %} %else %{ gcc %} -std=c++98 -xc++ %{check}
// RUN: %if clang %{ clang-22 %} %else %{ gcc %} -std=c++20 -xc++ %{check}
#include <omp.h>
#include <tomte.h>

#define SIZE_IS(type, bytes) typedef char size_of_##type[sizeof(type) == (bytes) ? 1 : -1]

#ifdef __clang__
SIZE_IS(omp_lock_t, 8);
SIZE_IS(omp_nest_lock_t, 8);
SIZE_IS(omp_depend_t, 8);
#else
SIZE_IS(omp_lock_t, 4);
SIZE_IS(omp_nest_lock_t, 16);
SIZE_IS(omp_depend_t, 16);
#endif
SIZE_IS(omp_allocator_handle_t, 8);
SIZE_IS(omp_memspace_handle_t, 8);
SIZE_IS(omp_event_handle_t, 8);
SIZE_IS(omp_sched_t, 4);

#ifdef __cplusplus
void *with_default_argument() { return omp_alloc(1); }
#endif

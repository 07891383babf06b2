// The Fortran library is what flang's device code calls, beyond clang's entry points. tools/flang
// copies the functions that a file needs into it, for a GPU or for the host device. This header
// gives those three the same few services.
#ifndef TOMTE_FORTRAN_PLATFORM_H
#define TOMTE_FORTRAN_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int omp_get_thread_num(void);
int32_t __kmpc_global_thread_num(const void *place);
void __kmpc_barrier(const void *place, int32_t gtid);

#if defined(__NVPTX__) || defined(__AMDGCN__)
#include "fortran/platform_gpu.h"
#else
#include "fortran/platform_host.h"
#endif

// Each of those defines:
//   uint32_t team_number(void), team_count(void)
//   exchangeable_index(index, total)     the index, unless the link step renumbers the threads
//   void *require_memory(size_t size)    ends the program if there is no room
//   void print_text(const char *text)    in one piece, whatever other threads print
//   fail_with_text(text)                 ends the program with an error
//   stop_with_status(status, text)       ends it as STOP does; the text may be empty

#endif

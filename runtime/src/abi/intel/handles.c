// Variables that libiomp5 and libomp export, and that older compilers' code refers to. This file
// cannot include omp.h, where the handles are constants of the same names.
#include "base/compiler.h"

#include <stdint.h>

EXPORT const uintptr_t omp_null_allocator = 0;
EXPORT const uintptr_t omp_default_mem_alloc = 1;
EXPORT const uintptr_t omp_large_cap_mem_alloc = 2;
EXPORT const uintptr_t omp_const_mem_alloc = 3;
EXPORT const uintptr_t omp_high_bw_mem_alloc = 4;
EXPORT const uintptr_t omp_low_lat_mem_alloc = 5;
EXPORT const uintptr_t omp_cgroup_mem_alloc = 6;
EXPORT const uintptr_t omp_pteam_mem_alloc = 7;
EXPORT const uintptr_t omp_thread_mem_alloc = 8;
EXPORT const uintptr_t omp_target_host_mem_alloc = 100;
EXPORT const uintptr_t omp_target_shared_mem_alloc = 101;
EXPORT const uintptr_t omp_target_device_mem_alloc = 102;

EXPORT const uintptr_t omp_null_mem_space = 0;
EXPORT const uintptr_t omp_default_mem_space = 99;
EXPORT const uintptr_t omp_large_cap_mem_space = 1;
EXPORT const uintptr_t omp_const_mem_space = 2;
EXPORT const uintptr_t omp_high_bw_mem_space = 3;
EXPORT const uintptr_t omp_low_lat_mem_space = 4;
EXPORT const uintptr_t omp_cgroup_mem_space = 5;
EXPORT const uintptr_t omp_target_host_mem_space = 100;
EXPORT const uintptr_t omp_target_shared_mem_space = 101;
EXPORT const uintptr_t omp_target_device_mem_space = 102;

// Only their presence matters.
EXPORT int _You_must_link_with_Intel_OpenMP_library = 1;
EXPORT int _You_must_link_with_exactly_one_OpenMP_library = 1;

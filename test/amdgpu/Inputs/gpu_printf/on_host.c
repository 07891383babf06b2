// The GPU runtime's printf, with the host standing in for the hardware.
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TOMTE_DEVICE_GPU_H
#define address_space(number)
#define NOINLINE
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define relaxed_load(at, scope) __atomic_load_n(at, __ATOMIC_SEQ_CST)
#define relaxed_store(at, value, scope) __atomic_store_n(at, value, __ATOMIC_SEQ_CST)
#define relaxed_add(at, value, scope) __atomic_fetch_add(at, value, __ATOMIC_SEQ_CST)
#define gpu_fence_system()
#define gpu_pause() sched_yield()
typedef uint64_t lane_mask;
#define gpu_active_lanes() 1
#define gpu_lane() 0U
#define gpu_broadcast(lanes, value, from_lane) (value)

// Only tomte_print is called. The variadic form relies on AMDGPU's va_list.
#define printf unused_printf
#pragma clang diagnostic ignored "-Wincompatible-pointer-types"

#include "libc/print_amdgcn.c" // NOLINT(bugprone-suspicious-include)

struct device_environment tomte_environment;

// flang outlines a loop's body and has the runtime call it for each iteration. flang passes no
// chunk size but 0, so those parameters go unread. It also leaves out the barrier after a `do`
// construct, so here every one has it, `nowait` or not.
#include "fortran/platform.h"

// The iterations from `first`, in steps of `step`, that are below `end`.
struct share {
  uint64_t first, end, step;
};

INLINE struct share share_of(uint64_t count, uint64_t callers, uint64_t caller) {
  if (THREADS_INTERLEAVE)
    return (struct share){caller, count, callers};
  uint64_t least = count / callers;
  uint64_t first = caller * least + MIN(caller, count % callers);
  return (struct share){first, first + least + (caller < count % callers), 1};
}

#define DEFINE_LOOPS(suffix, type)                                                                 \
  typedef void (*loop_body_##suffix)(type iteration, void *argument);                              \
                                                                                                   \
  INLINE void run_##suffix(loop_body_##suffix body, void *argument, struct share share) {          \
    for (uint64_t iteration = share.first; iteration < share.end; iteration += share.step)         \
      body((type)iteration, argument);                                                             \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE void __kmpc_distribute_for_static_loop_##suffix(                                   \
      const void *place, loop_body_##suffix body, void *argument, type count, type threads,        \
      type team_chunk, type thread_chunk, uint8_t has_thread_for_each) {                           \
    uint32_t thread = omp_get_thread_num();                                                        \
    if (THREADS_INTERLEAVE) {                                                                      \
      uint64_t total = (uint64_t)team_count() * threads;                                           \
      uint64_t index = exchangeable_index((uint64_t)team_number() * threads + thread, total);      \
      run_##suffix(body, argument, share_of(count, total, index));                                 \
      return;                                                                                      \
    }                                                                                              \
    /* The host's teams may differ in size. */                                                     \
    struct share team = share_of(count, team_count(), team_number());                              \
    struct share own = share_of(team.end - team.first, threads, thread);                           \
    run_##suffix(body, argument, (struct share){team.first + own.first, team.first + own.end, 1}); \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE void __kmpc_distribute_static_loop_##suffix(                                       \
      const void *place, loop_body_##suffix body, void *argument, type count, type team_chunk,     \
      uint8_t has_thread_for_each) {                                                               \
    run_##suffix(body, argument, share_of(count, team_count(), team_number()));                    \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE void __kmpc_for_static_loop_##suffix(                                              \
      const void *place, loop_body_##suffix body, void *argument, type count, type threads,        \
      type thread_chunk, uint8_t has_thread_for_each) {                                            \
    run_##suffix(body, argument, share_of(count, threads, (uint32_t)omp_get_thread_num()));        \
    __kmpc_barrier(place, __kmpc_global_thread_num(place));                                        \
  }

DEFINE_LOOPS(4u, uint32_t)
DEFINE_LOOPS(8u, uint64_t)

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

#if THREADS_INTERLEAVE
#include "constructs/loop.h"

// `threads` goes unread, since flang's call of omp_get_num_threads would keep the host from
// choosing the grid.
INLINE struct share share_in_league(uint64_t count, uint64_t threads) {
  uint64_t size = team_size_at(thread_level());
  uint64_t teams = any_number_of_teams();
  uint64_t chunk = size * (tomte_slot_size ? 1 : iterations_each());
  uint64_t start = gpu_block() * chunk;
  if (teams * chunk < count)
    return share_of(count, teams * size, gpu_block() * size + omp_get_thread_num());
  return (struct share){start + omp_get_thread_num(), MIN(start + chunk, count), size};
}
#else
// The host's teams may differ in size.
INLINE struct share share_in_league(uint64_t count, uint64_t threads) {
  struct share team = share_of(count, team_count(), team_number());
  struct share own = share_of(team.end - team.first, threads, omp_get_thread_num());
  return (struct share){team.first + own.first, team.first + own.end, 1};
}
#endif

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
    run_##suffix(body, argument, share_in_league(count, threads));                                 \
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

// The loops of flang, which outlines the body and has the runtime call it for each iteration.
// flang 22 passes no chunk size but 0, so those parameters go unread. It also leaves out the
// barrier after a `do` construct, so here every one has it, `nowait` or not.
#include "team/barrier.h"

#define DEFINE_CALLBACK_LOOPS(suffix, type)                                                        \
  typedef void (*loop_body_##suffix)(type iteration, void *argument);                              \
                                                                                                   \
  INLINE void call_in_turn_##suffix(loop_body_##suffix body, void *argument, uint64_t count,       \
                                    uint64_t callers, uint64_t caller) {                           \
    for (uint64_t iteration = caller; iteration < count; iteration += callers)                     \
      body((type)iteration, argument);                                                             \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE void __kmpc_distribute_for_static_loop_##suffix(                                   \
      const struct ident *place, loop_body_##suffix body, void *argument, type count,              \
      type threads, type team_chunk, type thread_chunk, uint8_t has_thread_for_each) {             \
    call_in_turn_##suffix(body, argument, count, (uint64_t)gpu_block_count() * threads,            \
                          (uint64_t)gpu_block() * threads + region_member());                      \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE void __kmpc_distribute_static_loop_##suffix(                                       \
      const struct ident *place, loop_body_##suffix body, void *argument, type count,              \
      type team_chunk, uint8_t has_thread_for_each) {                                              \
    call_in_turn_##suffix(body, argument, count, gpu_block_count(), gpu_block());                  \
  }                                                                                                \
                                                                                                   \
  ALWAYS_INLINE void __kmpc_for_static_loop_##suffix(                                              \
      const struct ident *place, loop_body_##suffix body, void *argument, type count,              \
      type threads, type thread_chunk, uint8_t has_thread_for_each) {                              \
    call_in_turn_##suffix(body, argument, count, threads, member_at(thread_level()));              \
    if (threads > 1)                                                                               \
      region_barrier();                                                                            \
  }

DEFINE_CALLBACK_LOOPS(4u, uint32_t)
DEFINE_CALLBACK_LOOPS(8u, uint64_t)

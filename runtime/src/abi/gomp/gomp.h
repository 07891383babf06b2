// What the entry points of gcc's ABI have in common.
#pragma once

#include "abi/dependence_buffer.h"
#include "abi/entry.h"
#include "state/team.h"
#include "team/lifecycle.h"

// Another name for an entry point with the same meaning.
#define ALIAS(name, target) EXPORT __typeof__(target) name __attribute__((alias(#target)))

// ENTRY_SCOPE for gcc's ABI, where nearly any call may be the process's first.
#define GOMP_ENTRY(...)                                                                            \
  thread_current();                                                                                \
  ENTRY_SCOPE(__VA_ARGS__)

typedef void gomp_function(void *data);

// `flags` holds the proc_bind clause.
struct team *gomp_prepare_team(struct thread *thread, unsigned size, unsigned flags);

// `depend` may be NULL.
struct dependence_list gomp_decode_dependences(struct dependence_buffer *buffer, void **depend);

// A task with dependences and no body. Does nothing if `depend` is NULL.
void gomp_empty_task(void **depend, bool wait);

// What task reductions ask of a task that the thread is about to create.
uint32_t gomp_reduction_task_flags(const struct thread *thread);
// Opens the taskgroup of a worksharing construct with task reductions.
void gomp_begin_workshare_reductions(struct thread *thread, uintptr_t *words);
EXPORT void GOMP_taskgroup_reduction_register(uintptr_t *reductions);

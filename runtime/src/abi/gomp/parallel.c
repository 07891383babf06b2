// parallel, teams, and the synchronisation constructs.
#include "abi/gomp/gomp.h"
#include "base/message.h"
#include "team/barrier.h"
#include "team/cancel.h"
#include "team/fork.h"
#include "team/league.h"
#include "team/single.h"

#include <dlfcn.h>
#include <string.h>

static void run_function(UNUSED struct thread *thread, void *const *words) {
  ((gomp_function *)words[0])(words[1]);
}

struct team *gomp_prepare_team(struct thread *thread, unsigned size, unsigned flags) {
  enum { PROC_BIND_MASK = 7 };
  if (UNLIKELY((int)size < 0))
    message_warn(NULL, "num_threads(%d) is not positive; using the default", (int)size);
  thread->clauses.team_size = (int)size;
  thread->clauses.proc_bind = flags & PROC_BIND_MASK;
  return fork_prepare(thread, NULL);
}

EXPORT void GOMP_parallel(gomp_function *function, void *data, unsigned size, unsigned flags) {
  struct thread *thread = thread_current();
  fork_run(thread, gomp_prepare_team(thread, size, flags),
           &(struct region){run_function, {(void *)function, data}});
}

// Before gcc 4.9, compiled code called the function itself between these two.
EXPORT void GOMP_parallel_start(gomp_function *function, void *data, unsigned size) {
  fork_start(gomp_prepare_team(thread_current(), size, 0),
             &(struct region){run_function, {(void *)function, data}});
}

EXPORT void GOMP_parallel_end(void) { fork_join(thread_self); }

EXPORT void GOMP_teams_reg(gomp_function *function, void *data, unsigned size,
                           unsigned thread_limit, UNUSED unsigned flags) {
  struct thread *thread = thread_current();
  thread->clauses.league_size = (int)size;
  thread->clauses.thread_limit = (int)thread_limit;
  league_run(thread, &(struct region){run_function, {(void *)function, data}});
}

EXPORT void GOMP_barrier(void) { barrier_wait(thread_current()); }
EXPORT bool GOMP_barrier_cancel(void) { return barrier_wait(thread_current()); }

EXPORT bool GOMP_single_start(void) { return single_claim(thread_current()->member); }

// NULL for the thread that runs the construct. A barrier follows the others' copying.
EXPORT void *GOMP_single_copy_start(void) {
  struct thread *thread = thread_current();
  if (single_claim(thread->member) || barrier_wait(thread))
    return NULL;
  return thread->member->team->copyprivate_data;
}

EXPORT void GOMP_single_copy_end(void *data) {
  thread_self->member->team->copyprivate_data = data;
  barrier_wait(thread_self);
}

// Clang keeps the lock of the unnamed critical section in a common symbol of this name. Since this
// library defines it too, the linker exports a program's own, and both ABIs then use the first.
#define CLANG_UNNAMED_CRITICAL ".gomp_critical_user_.var"
EXPORT _Alignas(CACHE_LINE) struct mutex clang_unnamed_critical[8] __asm__(CLANG_UNNAMED_CRITICAL);

static struct mutex *_Atomic unnamed_critical;

static NOINLINE struct mutex *find_unnamed_critical(void) {
  struct mutex *found = dlsym(RTLD_DEFAULT, CLANG_UNNAMED_CRITICAL);
  struct mutex *chosen = NULL;
  atomic_compare_exchange_strong_explicit(&unnamed_critical, &chosen,
                                          found ? found : clang_unnamed_critical,
                                          memory_order_relaxed, memory_order_relaxed);
  return atomic_load_explicit(&unnamed_critical, memory_order_relaxed);
}

// A name is a zeroed pointer in the program, which has room for the lock.
EXPORT void GOMP_critical_name_start(struct mutex *name) {
  thread_current();
  mutex_lock(name);
}

EXPORT void GOMP_critical_name_end(struct mutex *name) { mutex_unlock(name); }

EXPORT void GOMP_critical_start(void) {
  struct mutex *lock = atomic_load_explicit(&unnamed_critical, memory_order_relaxed);
  GOMP_critical_name_start(LIKELY(lock) ? lock : find_unnamed_critical());
}

EXPORT void GOMP_critical_end(void) {
  mutex_unlock(atomic_load_explicit(&unnamed_critical, memory_order_relaxed));
}

// For updates that the processor cannot do atomically, and for reductions of several variables.
static OWN_LINE struct mutex atomic_lock;

EXPORT void GOMP_atomic_start(void) { GOMP_critical_name_start(&atomic_lock); }
EXPORT void GOMP_atomic_end(void) { mutex_unlock(&atomic_lock); }

static enum cancel_kind decode_cancel_kind(int kind) {
  enum { PARALLEL = 1, TASKGROUP = 8 };
  return kind == PARALLEL    ? CANCEL_PARALLEL
         : kind == TASKGROUP ? CANCEL_TASKGROUP
                             : CANCEL_WORKSHARE;
}

EXPORT bool GOMP_cancellation_point(int kind) {
  return cancel_check(thread_current(), decode_cancel_kind(kind));
}

EXPORT bool GOMP_cancel(int kind, bool condition) {
  return (condition ? cancel_request : cancel_check)(thread_current(), decode_cancel_kind(kind));
}

// Fortran gives a length; C gives SIZE_MAX and a terminator.
#define DIRECTIVE_MESSAGE(text, length)                                                            \
  "error directive: %.*s", (text) ? (int)MIN(length, INT32_MAX) : INT32_MAX,                       \
      (text) ? (text) : "no message"

EXPORT void GOMP_warning(const char *text, size_t length) {
  thread_current();
  message_warn_always(NULL, DIRECTIVE_MESSAGE(text, length));
}

EXPORT void GOMP_error(const char *text, size_t length) {
  message_fatal(NULL, DIRECTIVE_MESSAGE(text, length));
}

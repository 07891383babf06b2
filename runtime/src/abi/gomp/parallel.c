// parallel, teams, and the synchronisation constructs.
#include "abi/gomp/gomp.h"
#include "abi/observed.h"
#include "base/message.h"
#include "os/loaded_objects.h"
#include "state/program_lock.h"
#include "team/barrier.h"
#include "team/cancel.h"
#include "team/fork.h"
#include "team/league.h"
#include "team/single.h"
#include "tool/waits.h"

#include <string.h>

static void run_function(UNUSED struct thread *thread, void *const *words) {
  call_body((gomp_function *)words[0], words[1]);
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
  ENTRY_SCOPE(.body = function);
  fork_run(thread, gomp_prepare_team(thread, size, flags),
           &(struct region){run_function, {(void *)function, data}});
}

// Before gcc 4.9, compiled code called the function itself between these two.
EXPORT void GOMP_parallel_start(gomp_function *function, void *data, unsigned size) {
  GOMP_ENTRY(.program_runs_region = true);
  fork_start(gomp_prepare_team(thread_self, size, 0),
             &(struct region){run_function, {(void *)function, data}});
}

EXPORT void GOMP_parallel_end(void) { ENTRY(fork_join(thread_self)); }

EXPORT void GOMP_teams_reg(gomp_function *function, void *data, unsigned size,
                           unsigned thread_limit, UNUSED unsigned flags) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(.body = function);
  thread->clauses.league_size = (int)size;
  thread->clauses.thread_limit = (int)thread_limit;
  league_run(thread, &(struct region){run_function, {(void *)function, data}});
}

// gcc makes the same call for a barrier directive and for the end of a construct.
EXPORT void GOMP_barrier(void) {
  struct thread *thread = thread_current();
  if (OBSERVED)
    observed_barrier(ompt_sync_region_barrier_implementation, NULL, ENTRY_ARGUMENTS);
  else
    barrier_wait(thread);
}

EXPORT bool GOMP_barrier_cancel(void) {
  struct thread *thread = thread_current();
  ENTRY(return barrier_wait(thread));
}

EXPORT bool GOMP_single_start(void) {
  struct thread *thread = thread_current();
  return OBSERVED ? observed_single(NULL, ENTRY_ARGUMENTS) : single_claim(thread->member);
}

// NULL for the thread that runs the construct. A barrier follows the others' copying.
EXPORT void *GOMP_single_copy_start(void) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE();
  if (GOMP_single_start() || barrier_wait(thread))
    return NULL;
  return thread->member->team->copyprivate_data;
}

EXPORT void GOMP_single_copy_end(void *data) {
  thread_self->member->team->copyprivate_data = data;
  ENTRY(barrier_wait(thread_self));
}

// Clang keeps the lock of the unnamed critical section in a common symbol of this name. Since this
// library defines it too, the linker exports a program's own, and both ABIs then use the first.
#define CLANG_UNNAMED_CRITICAL ".gomp_critical_user_.var"
EXPORT _Alignas(CACHE_LINE) struct mutex clang_unnamed_critical[8] __asm__(CLANG_UNNAMED_CRITICAL);

static struct mutex *_Atomic unnamed_critical;

static bool find_clangs_lock(const loaded_object *object, void *found) {
  return (*(void **)found = loaded_object_symbol(object, CLANG_UNNAMED_CRITICAL)) != NULL;
}

// Threads that race here all find the same lock. Libraries from dlopen are not searched, since
// their lock could be unloaded.
static NOINLINE struct mutex *find_unnamed_critical(void) {
  void *found = NULL;
  struct mutex *lock = loaded_objects_visit_permanent(find_clangs_lock, (void *)&found)
                           ? found
                           : clang_unnamed_critical;
  atomic_store_explicit(&unnamed_critical, lock, memory_order_relaxed);
  return lock;
}

ALWAYS_INLINE void begin_exclusive(ompt_mutex_t kind, struct mutex *lock) {
  struct thread *thread = thread_self;
  if (OBSERVED || UNLIKELY(!thread))
    observed_lock(lock, kind, 0, NULL, ENTRY_ARGUMENTS);
  else
    program_lock_set(thread, lock);
}

ALWAYS_INLINE void end_exclusive(ompt_mutex_t kind, struct mutex *lock) {
  if (OBSERVED)
    observed_unlock(lock, kind, NULL, ENTRY_ARGUMENTS);
  else
    program_lock_unset(thread_self, lock);
}

// A name is a zeroed pointer in the program, which has room for the lock.
EXPORT void GOMP_critical_name_start(struct mutex *name) {
  begin_exclusive(ompt_mutex_critical, name);
}

EXPORT void GOMP_critical_name_end(struct mutex *name) { end_exclusive(ompt_mutex_critical, name); }

EXPORT void GOMP_critical_start(void) {
  struct mutex *lock = atomic_load_explicit(&unnamed_critical, memory_order_relaxed);
  begin_exclusive(ompt_mutex_critical, LIKELY(lock) ? lock : find_unnamed_critical());
}

EXPORT void GOMP_critical_end(void) {
  end_exclusive(ompt_mutex_critical, atomic_load_explicit(&unnamed_critical, memory_order_relaxed));
}

EXPORT void GOMP_atomic_start(void) {
  begin_exclusive(ompt_mutex_atomic, &program_atomic_lock.mutex);
}
EXPORT void GOMP_atomic_end(void) { end_exclusive(ompt_mutex_atomic, &program_atomic_lock.mutex); }

static enum cancel_kind decode_cancel_kind(int kind) {
  enum { PARALLEL = 1, TASKGROUP = 8 };
  return kind == PARALLEL    ? CANCEL_PARALLEL
         : kind == TASKGROUP ? CANCEL_TASKGROUP
                             : CANCEL_WORKSHARE;
}

static int cancel_flags(int kind, bool is_request) {
  enum { LOOP = 2, SECTIONS = 4 };
  int construct = kind == LOOP ? ompt_cancel_loop : kind == SECTIONS ? ompt_cancel_sections : kind;
  return construct | (is_request ? ompt_cancel_activated : ompt_cancel_detected);
}

ALWAYS_INLINE bool cancel(int kind, bool is_request) {
  bool cancels =
      (is_request ? cancel_request : cancel_check)(thread_current(), decode_cancel_kind(kind));
  if (cancels)
    ENTRY_HOOK(tool_cancel(cancel_flags(kind, is_request)));
  return cancels;
}

EXPORT bool GOMP_cancellation_point(int kind) { return cancel(kind, false); }
EXPORT bool GOMP_cancel(int kind, bool condition) { return cancel(kind, condition); }

// Fortran gives a length; C gives SIZE_MAX and a terminator.
#define DIRECTIVE_MESSAGE(text, length)                                                            \
  "error directive: %.*s", (text) ? (int)MIN(length, INT32_MAX) : INT32_MAX,                       \
      (text) ? (text) : "no message"

EXPORT void GOMP_warning(const char *text, size_t length) {
  thread_current();
  ENTRY_HOOK(tool_error_directive(false, text, length));
  message_warn_always(NULL, DIRECTIVE_MESSAGE(text, length));
}

EXPORT void GOMP_error(const char *text, size_t length) {
  thread_current();
  ENTRY_HOOK(tool_error_directive(true, text, length));
  message_fatal(NULL, DIRECTIVE_MESSAGE(text, length));
}

// parallel and teams.
#include "abi/kmpc/kmpc.h"
#include "base/message.h"
#include "settings/settings.h"
#include "team/fork.h"
#include "team/league.h"
#include "tool/waits.h"

#include <stdarg.h>

// An outlined region takes pointers to the gtid and the thread number, then one word for each
// variable that it captures. Up to four are copied to each worker with the region itself. More are
// put in the team's record, so that workers do not read stack lines that the primary keeps writing.
enum { DIRECT_ARGUMENTS = REGION_WORDS - 1 };

typedef void outlined(int32_t *gtid, int32_t *number, void *, void *, void *, void *);

// Both supported ABIs pass these words in registers, where spare ones do no harm.
__attribute__((no_sanitize("undefined"))) static void run_direct(struct thread *thread,
                                                                 void *const *words) {
  int32_t gtid = thread->gtid.value;
  int32_t number = thread->member->number;
  if (OBSERVED)
    tool_call_body((void (*)(void))words[0], &gtid, &number, DIRECT_ARGUMENTS, &words[1]);
  else
    ((outlined *)words[0])(&gtid, &number, words[1], words[2], words[3], words[4]);
}

static void run_indirect(struct thread *thread, void *const *words) {
  int32_t gtid = thread->gtid.value;
  int32_t number = thread->member->number;
  call_body_with_words((void (*)(void))words[0], &gtid, &number, (size_t)words[1], words[2]);
}

// `spill` has room for all the arguments.
ALWAYS_INLINE void read_region(struct region *region, void *function, int32_t count,
                               va_list arguments, void **spill) {
  if (count <= DIRECT_ARGUMENTS) {
    *region = (struct region){run_direct, {function}};
    spill = &region->words[1];
  } else {
    *region = (struct region){run_indirect, {function, (void *)(size_t)count, (void *)spill}};
  }
  for (int32_t i = 0; i < count; i++)
    spill[i] = va_arg(arguments, void *);
}

static struct team *prepare_team(struct thread *thread, const struct ident *ident) {
  thread->clauses.is_from_clang = true;
  return fork_prepare(thread, ident_source(ident));
}

EXPORT void __kmpc_fork_call(const struct ident *ident, int32_t count, void *function, ...) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(AT_IDENT);
  struct team *team = prepare_team(thread, ident);
  bool fits = count <= MORE_REGION_WORDS;
  void *spill[fits ? 1 : count];
  struct region region;
  va_list arguments;
  va_start(arguments, function);
  read_region(&region, function, count, arguments, fits ? team->more_words : spill);
  va_end(arguments);
  fork_run(thread, team, &region);
}

EXPORT void __kmpc_fork_teams(const struct ident *ident, int32_t count, void *function, ...) {
  struct thread *thread = thread_current();
  void *spill[count + 1];
  struct region region;
  va_list arguments;
  va_start(arguments, function);
  read_region(&region, function, count, arguments, spill);
  va_end(arguments);
  thread->clauses.is_from_clang = true;
  ENTRY(league_run(thread, &region), AT_IDENT);
}

static void ask_for_one_thread(struct thread *thread) {
  thread->clauses.team_size = 1;
  thread->clauses.strict = false;
}

EXPORT void __kmpc_fork_call_if(const struct ident *ident, UNUSED int32_t count, void *function,
                                int32_t condition, void *argument) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(AT_IDENT);
  if (!condition)
    ask_for_one_thread(thread);
  fork_run(thread, prepare_team(thread, ident), &(struct region){run_direct, {function, argument}});
}

EXPORT void __kmpc_serialized_parallel(CALL_SITE) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE(AT_IDENT, .program_runs_region = true);
  ask_for_one_thread(thread);
  fork_start(prepare_team(thread, ident), NULL);
}

EXPORT void __kmpc_end_serialized_parallel(CALL_SITE) { ENTRY(fork_join(thread_self), AT_IDENT); }

static int32_t checked_count(const struct ident *ident, const char *clause, int32_t value) {
  if (UNLIKELY(value < 0))
    message_warn(ident_source(ident), "%s(%d) is not positive; using the default", clause, value);
  return MAX(value, 0);
}

EXPORT void __kmpc_push_num_threads(CALL_SITE, int32_t size) {
  thread_current()->clauses.team_size = checked_count(ident, "num_threads", size);
}

enum { SEVERITY_WARNING = 1 };

EXPORT void __kmpc_push_num_threads_strict(CALL_SITE, int32_t size, int32_t severity,
                                           const char *message) {
  struct fork_clauses *clauses = &thread_current()->clauses;
  clauses->team_size = checked_count(ident, "num_threads", size);
  clauses->strict = true;
  clauses->strict_is_fatal = severity != SEVERITY_WARNING;
  clauses->strict_message = message;
}

// LLVM has two values for "primary", and others for "no clause".
EXPORT void __kmpc_push_proc_bind(CALL_SITE, int32_t policy) {
  enum { SECOND_PRIMARY = 5 };
  thread_current()->clauses.proc_bind = policy == SECOND_PRIMARY ? BIND_PRIMARY
                                        : policy <= BIND_SPREAD  ? (enum proc_bind)policy
                                                                 : BIND_FALSE;
}

EXPORT void __kmpc_push_num_teams(CALL_SITE, int32_t size, int32_t thread_limit) {
  struct fork_clauses *clauses = &thread_current()->clauses;
  clauses->league_size = checked_count(ident, "num_teams", size);
  clauses->thread_limit = checked_count(ident, "thread_limit", thread_limit);
}

EXPORT void __kmpc_push_num_teams_51(CALL_SITE, int32_t fewest, int32_t most,
                                     int32_t thread_limit) {
  thread_current();
  int32_t size = fewest > 0 ? MAX(MIN(settings.cpu_count, most), fewest) : most;
  __kmpc_push_num_teams(ident, gtid, size, thread_limit);
}

// The thread_limit clause of a target construct that runs on the host, in a task of its own.
EXPORT void __kmpc_set_thread_limit(CALL_SITE, int32_t limit) {
  if (limit > 0)
    thread_current()->task->icvs.thread_limit = limit;
}

EXPORT void __kmpc_error(const struct ident *ident, int32_t severity, const char *message) {
  thread_current();
  ENTRY_HOOK(tool_error_directive(severity != SEVERITY_WARNING, message, SIZE_MAX), AT_IDENT);
  if (severity != SEVERITY_WARNING)
    message_fatal(ident_source(ident), "error directive: %s", message ? message : "no message");
  message_warn_always(ident_source(ident), "error directive: %s", message ? message : "no message");
}

EXPORT int32_t __kmpc_global_thread_num(UNUSED const struct ident *ident) {
  return thread_current()->gtid.value;
}

EXPORT int32_t __kmpc_bound_thread_num(UNUSED const struct ident *ident) {
  return thread_current()->member->number;
}

EXPORT int32_t __kmpc_bound_num_threads(UNUSED const struct ident *ident) {
  return member_team_size(thread_current()->member);
}

EXPORT int32_t __kmpc_in_parallel(UNUSED const struct ident *ident) {
  return thread_current()->member->team->active_level > 0;
}

EXPORT void __kmpc_begin(UNUSED const struct ident *ident, UNUSED int32_t flags) {
  thread_current();
}

// The runtime outlives the program's last use of it, so there is nothing to end.
EXPORT void __kmpc_end(UNUSED const struct ident *ident) {}

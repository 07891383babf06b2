#include "check/hang.h"

#include "check/finding.h"

#include <stdio.h>
#include <string.h>

struct words {
  char text[256];
};

// A lock on a stack or the heap has no symbol, so it goes by what the call itself calls it.
static struct words name_from_call(const struct frame *wait) {
  static const char call_end[] = "_lock(";
  char *line = source_read_line(source_of_call(wait->code));
  const char *name = line ? strstr(line, call_end) : NULL;
  name = name ? name + strlen(call_end) + strspn(name + strlen(call_end), "& ") : "";
  int length = (int)strcspn(name, "()");
  struct words words;
  if (length && name[length] == ')')
    snprintf(words.text, sizeof words.text, "the lock `%.*s` (%#zx)", length, name, wait->subject);
  else
    snprintf(words.text, sizeof words.text, "the lock %#zx", wait->subject);
  free(line);
  return words;
}

// Both compilers keep a named critical section's lock in a variable named after it.
static struct words name_of_lock(const struct frame *wait) {
  static const char marker[] = "gomp_critical_user_";
  const struct source *variable = source_at((const void *)wait->subject);
  const char *name = variable->symbol ? strstr(variable->symbol, marker) : NULL;
  int length = name ? (int)strcspn(name += strlen(marker), ".") : 0;
  struct words words;
  if (wait->kind == ACTIVITY_CRITICAL && length)
    snprintf(words.text, sizeof words.text, "the critical section `%.*s`", length, name);
  else if (wait->kind == ACTIVITY_CRITICAL)
    snprintf(words.text, sizeof words.text, "the critical section");
  else if (variable->symbol && variable->offset)
    snprintf(words.text, sizeof words.text, "the lock `%s+%zu`", variable->symbol,
             variable->offset);
  else if (variable->symbol)
    snprintf(words.text, sizeof words.text, "the lock `%s`", variable->symbol);
  else
    words = name_from_call(wait);
  return words;
}

static struct words name_of_thread(const struct thread *thread) {
  const struct frame *member = thread_member(thread, 0);
  struct words words;
  if (thread->has_ended)
    snprintf(words.text, sizeof words.text, "T%u (which has ended)", thread->number);
  else if (member && member->kind == ACTIVITY_PARALLEL)
    snprintf(words.text, sizeof words.text, "T%u (thread %u of %u)", thread->number, member->number,
             member->team_size);
  else
    snprintf(words.text, sizeof words.text, "T%u", thread->number);
  return words;
}

static bool is_for_lock(const struct frame *wait) {
  return wait->kind == ACTIVITY_LOCK || wait->kind == ACTIVITY_CRITICAL;
}

static const char *phrase_for(enum activity_kind kind) {
  switch (kind) {
  case ACTIVITY_BARRIER:
    return "in the barrier";
  case ACTIVITY_JOIN:
    return "at the end of the region";
  case ACTIVITY_TASKWAIT:
    return "for tasks";
  case ACTIVITY_TASKGROUP:
    return "at the end of the taskgroup";
  case ACTIVITY_ORDERED:
    return "for its turn in the ordered region";
  default:
    return "for the atomic update";
  }
}

static void describe_holder(const struct threads *threads, uintptr_t id) {
  FOR_EACH(thread, threads) {
    const struct held_lock *lock = thread_holds(*thread, id);
    if (lock)
      finding_add_at(source_of_call(lock->code), "  %s took it", name_of_thread(*thread).text);
  }
}

static bool wait_alike(const struct thread *one, const struct thread *other) {
  const struct frame *a = thread_wait(one);
  const struct frame *b = thread_wait(other);
  return a && b && !other->has_ended && a->kind == b->kind && a->code == b->code &&
         (!is_for_lock(a) || a->subject == b->subject);
}

// `others` more threads wait in the same place.
static void describe_wait(const struct threads *threads, const struct thread *thread,
                          size_t others) {
  const struct frame *wait = thread_wait(thread);
  const struct source *source = source_of_call(wait->code);
  const struct frame *member = thread_member(thread, 0);
  char company[64] = "waits";
  if (others)
    snprintf(company, sizeof company, "and %zu other%s wait", others, plural(others));
  // A tail call leaves no trace of its line.
  bool is_vague = source == &source_unknown && member && member->code;
  finding_add_at(is_vague ? source_of_call(member->code) : source, "%s %s %s%s%s",
                 name_of_thread(thread).text, company,
                 is_for_lock(wait) ? "for " : phrase_for(wait->kind),
                 is_for_lock(wait) ? name_of_lock(wait).text : "",
                 is_vague ? " that ends the code of the region" : "");
  if (is_for_lock(wait))
    describe_holder(threads, wait->subject);
}

static void describe_all_waits(const struct threads *threads) {
  FOR_EACH(thread, threads) {
    size_t before = 0;
    size_t after = 0;
    FOR_EACH(other, threads) {
      before += other < thread && wait_alike(*thread, *other);
      after += other > thread && wait_alike(*thread, *other);
    }
    const struct frame *member = thread_member(*thread, 0);
    if ((*thread)->has_ended || before)
      continue;
    if (thread_wait(*thread))
      describe_wait(threads, *thread, after);
    else if (member && member->kind == ACTIVITY_PARALLEL)
      finding_add_at(source_of_call(member->code), "%s is blocked inside the region",
                     name_of_thread(*thread).text);
  }
}

static bool any_waits_in(const struct threads *threads, enum activity_kind kind) {
  FOR_EACH(thread, threads) {
    if (!(*thread)->has_ended && thread_wait(*thread) && thread_wait(*thread)->kind == kind)
      return true;
  }
  return false;
}

void hang_report_cycle(const struct threads *threads, const struct threads *cycle) {
  if (any_waits_in(cycle, ACTIVITY_BARRIER) || any_waits_in(cycle, ACTIVITY_JOIN)) {
    finding_begin(any_waits_in(cycle, ACTIVITY_BARRIER)
                      ? "a barrier that part of the team never reaches"
                      : "a lock is held to the end of a region, which its waiters never reach");
    describe_all_waits(threads);
    finding_end();
  }
  if (cycle->count == 1)
    finding_begin("%s is taken again by its holder", name_of_lock(thread_wait(*cycle->items)).text);
  else
    finding_begin("a cycle of locks: %zu threads wait for each other", cycle->count);
  FOR_EACH(thread, cycle) { describe_wait(threads, *thread, 0); }
  finding_end();
}

static void describe_event(const void *code, int64_t count) {
  finding_add_at(source_of_call(code), "%ld event%s not been fulfilled, of the task", count,
                 count == 1 ? " has" : "s have");
}

void hang_report_standstill(const struct threads *threads) {
  const char *cause = "every thread of the process is blocked";
  if (threads_visit_events(NULL))
    cause = "nobody is left to fulfil an event";
  else if (any_waits_in(threads, ACTIVITY_LOCK))
    cause = "nobody is left to unset a lock";
  else if (any_waits_in(threads, ACTIVITY_BARRIER))
    cause = "part of the team never reaches a barrier";
  finding_begin("a wait can never end: %s", cause);
  threads_visit_events(describe_event);
  describe_all_waits(threads);
  finding_end();
}

void hang_report_long_wait(const struct threads *threads, int seconds) {
  say("check: note: all OpenMP threads have waited for %d s; only another thread or a timer can "
      "release them",
      seconds);
  threads_visit_events(describe_event);
  describe_all_waits(threads);
}

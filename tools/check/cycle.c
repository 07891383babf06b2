#include "check/cycle.h"

// The members of a cancelled team skip barriers.
static bool is_cancelled(const struct threads *threads, uintptr_t team) {
  FOR_EACH(thread, threads) {
    const struct frame *member = thread_member(*thread, team);
    if (member && member->has_cancelled)
      return true;
  }
  return false;
}

static bool waits_for(const struct threads *threads, const struct thread *waiter,
                      const struct thread *other) {
  const struct frame *wait = thread_wait(waiter);
  if (!wait || waiter->has_ended)
    return false;
  if (activity_is_lock(wait->kind))
    return thread_holds(other, wait->subject) != NULL;
  const struct frame *own = thread_member(waiter, 0);
  const struct frame *theirs =
      own && own->kind != ACTIVITY_INITIAL ? thread_member(other, own->team) : NULL;
  if (!theirs)
    return false;
  if (wait->kind == ACTIVITY_JOIN)
    return !theirs->has_joined;
  return wait->kind == ACTIVITY_BARRIER && theirs->barriers < own->barriers &&
         !is_cancelled(threads, own->team);
}

enum mark { UNSEEN, ON_PATH, DONE };

struct search {
  const struct threads *threads;
  enum mark *marks;
  struct threads path;
};

// Depth first. On success the path ends with the thread that it has met again.
static bool explore(struct search *search, size_t index) {
  const struct threads *threads = search->threads;
  if (search->marks[index] == DONE)
    return false;
  *APPEND(&search->path) = threads->items[index];
  if (search->marks[index] == ON_PATH)
    return true;
  search->marks[index] = ON_PATH;
  for (size_t other = 0; other < threads->count; other++)
    if (waits_for(threads, threads->items[index], threads->items[other]) && explore(search, other))
      return true;
  search->marks[index] = DONE;
  search->path.count--;
  return false;
}

struct threads cycle_find(const struct threads *threads) {
  struct search search = {threads, allocate((threads->count + 1) * sizeof(enum mark)), {0}};
  for (size_t index = 0; index < threads->count && !explore(&search, index);)
    index++;
  struct threads cycle = {0};
  bool within = false;
  for (size_t index = 0; index + 1 < search.path.count; index++)
    if ((within |= search.path.items[index] == search.path.items[search.path.count - 1]))
      *APPEND(&cycle) = search.path.items[index];
  free(search.marks);
  free(search.path.items);
  return cycle;
}

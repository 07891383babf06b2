#include "base/crew.h"

#include "base/basics.h"
#include "tomte_link.h"

enum {
  // Helpers wake one after another, which takes as long as copying a few MiB. So one that has run
  // out of work stays for the next, such as the copy back after a short kernel.
  LONGEST_IDLE_NS = 200 * MICROSECOND,
};

static struct {
  _Alignas(CACHE_LINE) pthread_mutex_t lock;
  _Atomic(struct crew_work *) first; // atomic so that idle helpers can watch it without the lock
  struct crew_work *last;
} open_work = {.lock = LOCK_INITIALIZER};

static struct member {
  struct helper_job job;
  atomic_bool is_called; // whoever sets it owns the job, until the helper that runs it leaves
} members[CREW_MOST_HELPERS];
static atomic_size_t present_count;

static struct crew_work *first_open(void) {
  return atomic_load_explicit(&open_work.first, memory_order_relaxed);
}

void crew_post(struct crew_work *work) {
  work->next = NULL;
  work->taken = 0;
  atomic_init(&work->unfinished, work->parts);
  if (!work->parts)
    return;
  lock(&open_work.lock);
  if (first_open())
    open_work.last->next = work;
  else
    atomic_store_explicit(&open_work.first, work, memory_order_relaxed);
  open_work.last = work;
  unlock(&open_work.lock);
}

bool crew_do_part(void) {
  if (!first_open())
    return false;
  lock(&open_work.lock);
  struct crew_work *work = first_open();
  size_t part = work ? work->taken++ : 0;
  if (work && work->taken == work->parts)
    atomic_store_explicit(&open_work.first, work->next, memory_order_relaxed);
  unlock(&open_work.lock);
  if (!work)
    return false;
  work->run_part(work, part);
  atomic_fetch_sub_explicit(&work->unfinished, 1, memory_order_release);
  return true;
}

static bool is_idling_over(void *until_ns) {
  return first_open() || now_ns() > *(const int64_t *)until_ns;
}

static void serve(struct helper_job *job) {
  atomic_fetch_add_explicit(&present_count, 1, memory_order_relaxed);
  int64_t until_ns;
  do {
    while (crew_do_part())
      ;
    until_ns = now_ns() + LONGEST_IDLE_NS;
  } while (!tomte_link_helper_is_wanted() && tomte_link_spin(is_idling_over, &until_ns) &&
           now_ns() <= until_ns);
  atomic_fetch_sub_explicit(&present_count, 1, memory_order_relaxed);
  // Pairs with the exchange in crew_call.
  atomic_store_explicit(&CONTAINER_OF(job, struct member, job)->is_called, false,
                        memory_order_release);
}

void crew_call(size_t helpers) {
  helpers = smaller(helpers, smaller(CREW_MOST_HELPERS, tomte_link_cpu_count() - 1));
  for (struct member *member = members; member < members + helpers; member++) {
    if (atomic_load_explicit(&member->is_called, memory_order_relaxed) ||
        atomic_exchange_explicit(&member->is_called, true, memory_order_acquire))
      continue;
    member->job.run = serve;
    if (!tomte_link_post_job(&member->job))
      atomic_store_explicit(&member->is_called, false, memory_order_release);
  }
}

size_t crew_helpers_present(void) {
  return atomic_load_explicit(&present_count, memory_order_relaxed);
}

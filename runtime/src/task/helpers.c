// Work goes into the inboxes of the submitter's shadow helper, and any helper that is awake takes
// from all of them. Helpers start on first need.
//
// Light work (jobs, and tasks for asynchronous devices) occupies a helper for microseconds. Heavy
// work (regions that run on the host) occupies a CPU. So one helper may always do each kind, and
// more may only while there are free CPUs.
//
// A submitter queues, then reads `searchers`, and recruits a helper if there is none. A searcher
// leaves that count, then looks at the queues again: after taking work it recruits for the rest,
// and before sleeping it stays if there is any that it may do. All of this is sequentially
// consistent, so work that may be done is never left with nobody coming. A thread that goes to
// sleep frees a CPU, and recruits too.
#include "task/helpers.h"

#include "base/heap.h"
#include "base/message.h"
#include "os/clock.h"
#include "task/execute.h"
#include "task/hidden_thread.h"
#include "wait/census.h"
#include "wait/spinner.h"

#include <sched.h>
#include <string.h>

enum weight { LIGHT, HEAVY, WEIGHTS };
enum queue { LIGHT_TASKS, JOBS, HEAVY_TASKS, QUEUES };
enum state { ABSENT, STARTING, AWAKE, ASLEEP, ENDED };

struct helper {
  OWN_LINE struct inbox inboxes[QUEUES];
  OWN_LINE _Atomic enum state state;
  atomic_bool should_end;
  struct thread *thread;
};

static struct {
  struct helper *_Atomic all;
  OWN_LINE _Atomic int searchers; // includes those being woken
  _Atomic int workers[WEIGHTS];   // without light workers that are blocked
  _Atomic int blocked_workers;
  OWN_LINE atomic_bool ever_started;
  struct mutex lock; // for the first start, and for stopping
} helpers;

static FAST_THREAD_LOCAL bool doing_light_work;

static int load(const _Atomic int *count) {
  return atomic_load_explicit(count, memory_order_seq_cst);
}

static void add(_Atomic int *count, int change) {
  atomic_fetch_add_explicit(count, change, memory_order_seq_cst);
}

static bool change_state(struct helper *helper, enum state from, enum state to) {
  return atomic_load_explicit(&helper->state, memory_order_seq_cst) == from &&
         atomic_compare_exchange_strong_explicit(&helper->state, &from, to, memory_order_seq_cst,
                                                 memory_order_seq_cst);
}

static struct helper *all_helpers(void) {
  return atomic_load_explicit(&helpers.all, memory_order_acquire);
}

static enum weight weight_of(enum queue queue) { return queue == HEAVY_TASKS ? HEAVY : LIGHT; }

static enum queue queue_for(const struct task *task) {
  return task->flags & TASK_ASYNCHRONOUS ? LIGHT_TASKS : HEAVY_TASKS;
}

static uint32_t backlog(enum queue queue) {
  struct helper *all = all_helpers();
  uint32_t count = 0;
  for (int i = 0; all && i < settings.helper_count; i++)
    count += inbox_length(&all[i].inboxes[queue]);
  return count;
}

// `free_cpus` does not count the helper that would do the work as using one.
static bool may_do(enum weight weight, int free_cpus) {
  return free_cpus > 0 || load(&helpers.workers[weight]) == 0;
}

static bool has_work_to_do(int free_cpus) {
  for (enum queue queue = 0; queue < QUEUES; queue++)
    if (may_do(weight_of(queue), free_cpus) && backlog(queue))
      return true;
  return false;
}

static void *helper_main(void *argument);

static bool start(struct helper *helper) {
  if (!helper->thread)
    helper->thread =
        thread_create_record(gtid_of_helper((struct helper_index){(int)(helper - all_helpers())}));
  int error = thread_start(helper->thread, helper_main, helper);
  if (error)
    message_warn(NULL, "cannot start a hidden helper thread (%s); going on with fewer",
                 strerror(error));
  atomic_store_explicit(&helper->state, error ? ABSENT : AWAKE, memory_order_seq_cst);
  return !error;
}

// The caller has counted the helper as a searcher.
static bool wake(struct helper *helper) {
  if (!change_state(helper, ASLEEP, AWAKE))
    return false;
  parker_wake(&helper->thread->parker);
  return true;
}

static struct helper *find_in_state(enum state state) {
  struct helper *all = all_helpers();
  for (int i = 0; i < settings.helper_count; i++)
    if (atomic_load_explicit(&all[i].state, memory_order_seq_cst) == state)
      return &all[i];
  return NULL;
}

static void recruit(void) {
  while (!load(&helpers.searchers) && has_work_to_do(census_free_cpus())) {
    struct helper *sleeper = find_in_state(ASLEEP);
    struct helper *absent = sleeper ? NULL : find_in_state(ABSENT);
    if (!sleeper && !absent)
      return;
    add(&helpers.searchers, 1);
    bool claimed = sleeper ? wake(sleeper) : change_state(absent, ABSENT, STARTING);
    if (claimed && (sleeper || start(absent)))
      return;
    add(&helpers.searchers, -1);
    if (claimed && !find_in_state(ASLEEP))
      return;
  }
}

// Follows successors of the same kind for as long as there is a CPU for this helper.
static void run_tasks(struct thread *thread, struct task *task) {
  enum queue queue = queue_for(task);
  while ((task = execute_on_helper(thread, task))) {
    if (queue_for(task) != queue ||
        (load(&helpers.workers[weight_of(queue)]) > 1 && census_free_cpus() < 0)) {
      helpers_submit(task);
      return;
    }
  }
}

static struct inbox_link *take_own_first(const struct helper *self, enum queue queue) {
  struct helper *all = all_helpers();
  struct inbox_link *link = NULL;
  for (int i = 0; !link && i < settings.helper_count; i++)
    link = inbox_take(&all[(self - all + i) % settings.helper_count].inboxes[queue], NULL, NULL);
  return link;
}

// Does one item of the queue, if it has one that this searcher may do.
static bool serve(struct helper *self, enum queue queue) {
  if (!backlog(queue))
    return false;
  _Atomic int *workers = &helpers.workers[weight_of(queue)];
  bool admitted =
      atomic_fetch_add_explicit(workers, 1, memory_order_seq_cst) == 0 || census_free_cpus() >= 0;
  struct inbox_link *link = admitted ? take_own_first(self, queue) : NULL;
  if (link) {
    add(&helpers.searchers, -1);
    recruit();
    doing_light_work = weight_of(queue) == LIGHT;
    if (queue == JOBS)
      ((struct helper_job *)link)->run((struct helper_job *)link);
    else
      run_tasks(self->thread, CONTAINER_OF(link, struct task, link));
    doing_light_work = false;
    add(&helpers.searchers, 1);
  }
  add(workers, -1);
  return link != NULL;
}

// One searcher is enough, and it must not take a CPU from a helper that has work.
static bool may_spin(const struct helper *self) {
  return load(&helpers.searchers) == 1 && may_do(HEAVY, census_free_cpus() + 1) &&
         !atomic_load_explicit(&self->should_end, memory_order_relaxed);
}

// Returns false if the helper is to end rather than search again.
static bool rest(struct helper *self) {
  struct parker *parker = &self->thread->parker;
  atomic_store_explicit(&self->state, ASLEEP, memory_order_seq_cst);
  add(&helpers.searchers, -1);
  for (;;) {
    parker_announce(parker);
    if (has_work_to_do(census_free_cpus()) && !load(&helpers.searchers)) {
      add(&helpers.searchers, 1);
      if (!change_state(self, ASLEEP, AWAKE))
        add(&helpers.searchers, -1);
    } else if (atomic_load_explicit(&self->should_end, memory_order_seq_cst) &&
               change_state(self, ASLEEP, ENDED)) {
      if (atomic_exchange_explicit(&self->should_end, false, memory_order_seq_cst))
        return false;
      // The stopper has just given up.
      add(&helpers.searchers, 1);
      atomic_store_explicit(&self->state, AWAKE, memory_order_seq_cst);
    }
    if (atomic_load_explicit(&self->state, memory_order_seq_cst) == AWAKE) {
      parker_cancel(parker);
      return true;
    }
    parker_sleep(parker, NO_DEADLINE);
  }
}

static void *helper_main(void *argument) {
  struct helper *self = argument;
  while (atomic_load_explicit(&self->state, memory_order_seq_cst) == STARTING)
    sched_yield();
  hidden_thread_begin(self->thread, "tomte-helper");
  do {
    for (struct spinner spinner = {0};;) {
      bool served = false;
      for (enum queue queue = 0; queue < QUEUES; queue++)
        served |= serve(self, queue);
      if (served)
        spinner = (struct spinner){0};
      else if (!may_spin(self) || !spinner_again(&spinner))
        break;
    }
  } while (rest(self));
  parker_cancel(&self->thread->parker);
  hidden_thread_end(self->thread);
  return NULL;
}

// Starts the first helper, so that work is queued only if somebody will do it.
static bool have_helpers(void) {
  if (LIKELY(atomic_load_explicit(&helpers.ever_started, memory_order_acquire)))
    return true;
  if (!settings.helper_count)
    return false;
  mutex_lock(&helpers.lock);
  if (!all_helpers())
    atomic_store_explicit(&helpers.all,
                          heap_allocate_zeroed(settings.helper_count * sizeof(struct helper),
                                               _Alignof(struct helper)),
                          memory_order_release);
  bool started = atomic_load_explicit(&helpers.ever_started, memory_order_relaxed);
  if (!started) {
    add(&helpers.searchers, 1);
    change_state(all_helpers(), ABSENT, STARTING);
    started = start(all_helpers());
    if (started)
      census_set_listener(recruit);
    else
      add(&helpers.searchers, -1);
    atomic_store_explicit(&helpers.ever_started, started, memory_order_release);
  }
  mutex_unlock(&helpers.lock);
  return started;
}

static bool submit(enum queue queue, struct inbox_link *link) {
  if (!have_helpers())
    return false;
  // A thread that only fulfils an event has no gtid.
  struct gtid gtid = thread_self ? thread_self->gtid : (struct gtid){0};
  inbox_add(&all_helpers()[gtid_shadow(gtid, settings.helper_count).value].inboxes[queue], link, 0);
  recruit();
  return true;
}

bool helpers_submit(struct task *task) { return submit(queue_for(task), &task->link); }

_Static_assert(offsetof(struct helper_job, next) == offsetof(struct inbox_link, next), "one link");
bool helpers_post(struct helper_job *job) { return submit(JOBS, (struct inbox_link *)job); }

void helpers_block(void (*block)(void *), void *argument) {
  if (doing_light_work) {
    add(&helpers.blocked_workers, 1);
    add(&helpers.workers[LIGHT], -1);
  }
  census_add(-1);
  census_offer_cpu();
  block(argument);
  census_add(1);
  spinner_note_sleep();
  if (doing_light_work) {
    add(&helpers.workers[LIGHT], 1);
    add(&helpers.blocked_workers, -1);
  }
}

bool helpers_are_short(void) {
  if (!backlog(LIGHT_TASKS) && !backlog(JOBS) && !backlog(HEAVY_TASKS))
    return false;
  recruit();
  return !load(&helpers.searchers);
}

bool helpers_lack_cpus(void) { return load(&helpers.workers[HEAVY]) && census_free_cpus() < 0; }

// Read in the order in which work moves.
bool helpers_are_idle(void) {
  return !backlog(LIGHT_TASKS) && !backlog(HEAVY_TASKS) && !load(&helpers.workers[LIGHT]) &&
         !load(&helpers.blocked_workers) && !load(&helpers.workers[HEAVY]) &&
         !load(&helpers.workers[LIGHT]) && !backlog(LIGHT_TASKS) && !backlog(HEAVY_TASKS);
}

// With regions queued, the CPUs are shared among them. Otherwise one CPU more may be used, since
// the thread that waits for the region is counted as awake until it has finished spinning.
int helpers_affordable_team(int reusable) {
  int queued = (int)MIN(backlog(HEAVY_TASKS), (uint32_t)settings.helper_count);
  int running = load(&helpers.workers[HEAVY]);
  int regions = MAX(MIN(running + queued, settings.helper_count), 1);
  int available = 1 + reusable + census_free_cpus() + (running == 1 && !queued);
  return MAX(MIN(available, settings.cpu_count / regions), 1);
}

static bool join_if_it_ends(struct helper *helper, int64_t deadline) {
  struct timespec until = clock_timespec(deadline);
  if (pthread_timedjoin_np(helper->thread->handle, NULL, &until) == 0)
    return true;
  return !atomic_exchange_explicit(&helper->should_end, false, memory_order_seq_cst) &&
         pthread_join(helper->thread->handle, NULL) == 0;
}

void helpers_stop(void (*after_end)(struct thread *helper)) {
  if (!all_helpers() || !mutex_try_lock(&helpers.lock))
    return;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  int64_t deadline = (int64_t)now.tv_sec * SECOND + now.tv_nsec + HIDDEN_THREAD_END_PATIENCE;
  for (int i = 0; i < settings.helper_count; i++) {
    struct helper *helper = &all_helpers()[i];
    enum state state = atomic_load_explicit(&helper->state, memory_order_seq_cst);
    if ((state != AWAKE && state != ASLEEP) || helper->thread == thread_self)
      continue;
    atomic_store_explicit(&helper->should_end, true, memory_order_seq_cst);
    parker_wake(&helper->thread->parker);
    if (join_if_it_ends(helper, deadline)) {
      after_end(helper->thread);
      atomic_store_explicit(&helper->state, ABSENT, memory_order_seq_cst);
    }
  }
  mutex_unlock(&helpers.lock);
  recruit();
}

void helpers_forget(void) {
  census_set_listener(NULL);
  heap_abandon(all_helpers());
  memset(&helpers, 0, sizeof helpers);
}

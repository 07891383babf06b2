// Work goes into the inboxes of the submitter's shadow helper, and any helper that is awake takes
// from all of them. Helpers start on first need.
//
// Light work (jobs, and bodies that only submit to a device) occupies a helper for microseconds.
// Heavy work (any other body) may occupy a CPU. So one helper may always do each kind, and more may
// only while there are free CPUs.
//
// A body for a GPU is known only to submit once it has done so: with a false `if` clause it runs
// the region on the host instead. So the first run of each such body starts whether or not a CPU is
// free, and the others wait as heavy work until that run shows them to be light. Two helpers are
// kept from heavy work in a program with such bodies: one for first runs, one for light work.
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
#include "state/devices.h"
#include "task/device_work.h"
#include "task/execute.h"
#include "task/hidden_thread.h"
#include "task/target.h"
#include "wait/census.h"
#include "wait/spinner.h"

#include <sched.h>
#include <string.h>

enum weight { LIGHT, HEAVY, WEIGHTS };
enum queue { LIGHT_TASKS, JOBS, FIRST_RUNS, HEAVY_TASKS, QUEUES };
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
  _Atomic int other_holders;      // of a task: light workers that are blocked, and sort_again
  OWN_LINE atomic_bool ever_started;
  atomic_bool has_seen_first_run;
  struct mutex lock; // for the first start, and for stopping
} helpers;

enum { HELPERS_KEPT_FOR_DEVICES = 2 };

static FAST_THREAD_LOCAL enum { NO_WORK, LIGHT_WORK, HEAVY_WORK } own_work;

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

static enum weight weight_of(enum queue queue) { return queue >= FIRST_RUNS ? HEAVY : LIGHT; }

static enum queue queue_for(const struct task *task) {
  return target_only_submits(task) ? LIGHT_TASKS : HEAVY_TASKS;
}

static uint32_t backlog(enum queue queue) {
  struct helper *all = all_helpers();
  uint32_t count = 0;
  for (int i = 0; all && i < settings.helper_count; i++)
    count += inbox_length(&all[i].inboxes[queue]);
  return count;
}

static int most_workers(enum queue queue) {
  if (weight_of(queue) == LIGHT ||
      !atomic_load_explicit(&helpers.has_seen_first_run, memory_order_seq_cst))
    return settings.helper_count;
  return MAX(settings.helper_count - HELPERS_KEPT_FOR_DEVICES, 1) + (queue == FIRST_RUNS);
}

// `workers` are those of the queue's weight. Neither count includes the helper that would work.
static bool admits(enum queue queue, int workers, int free_cpus) {
  return workers == 0 || (workers < most_workers(queue) && (free_cpus > 0 || queue == FIRST_RUNS));
}

static bool may_do(enum queue queue, int free_cpus) {
  return admits(queue, load(&helpers.workers[weight_of(queue)]), free_cpus);
}

static bool has_work_to_do(int free_cpus) {
  for (enum queue queue = 0; queue < QUEUES; queue++)
    if (may_do(queue, free_cpus) && backlog(queue))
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
                 strerrordesc_np(error));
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
static void run_tasks(struct thread *thread, enum queue queue, struct task *task) {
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
  bool admitted = admits(queue, atomic_fetch_add_explicit(workers, 1, memory_order_seq_cst),
                         census_free_cpus() + 1);
  struct inbox_link *link = admitted ? take_own_first(self, queue) : NULL;
  if (link) {
    add(&helpers.searchers, -1);
    recruit();
    own_work = weight_of(queue) == LIGHT ? LIGHT_WORK : HEAVY_WORK;
    if (queue == JOBS)
      ((struct helper_job *)link)->run((struct helper_job *)link);
    else
      run_tasks(self->thread, queue, CONTAINER_OF(link, struct task, link));
    own_work = NO_WORK;
    add(&helpers.searchers, 1);
  }
  add(workers, -1);
  return link != NULL;
}

// One searcher is enough, and it must not take a CPU from a helper that has work.
static bool may_spin(const struct helper *self) {
  return load(&helpers.searchers) == 1 && may_do(HEAVY_TASKS, census_free_cpus() + 1) &&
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
  inbox_add(&all_helpers()[gtid_shadow(gtid, settings.helper_count).value].inboxes[queue], link);
  recruit();
  return true;
}

// Moves the heavy tasks that have turned out to be light.
static void sort_again(void) {
  add(&helpers.other_holders, 1);
  for (uint32_t left = backlog(HEAVY_TASKS); left > 0; left--) {
    struct inbox_link *link = take_own_first(all_helpers(), HEAVY_TASKS);
    if (link)
      submit(queue_for(CONTAINER_OF(link, struct task, link)), link);
  }
  add(&helpers.other_holders, -1);
}

// A submitter queues its task as heavy, and then asks about the body again. A helper has the body
// declared, and then reads the queue's length. The fence and the change of `other_holders` keep
// each pair in order, so one of them moves the task.
bool helpers_submit(struct task *task) {
  enum queue queue = queue_for(task);
  if (queue == LIGHT_TASKS || !(task->flags & TASK_ASYNCHRONOUS))
    return submit(queue, &task->link);
  const struct offload_hooks *hooks = devices_hooks();
  const void *body = task->entry.address;
  int device = task->device_work->device;
  if (hooks->claim_first_run(body)) {
    atomic_store_explicit(&helpers.has_seen_first_run, true, memory_order_seq_cst);
    return submit(FIRST_RUNS, &task->link);
  }
  if (!submit(HEAVY_TASKS, &task->link))
    return false;
  atomic_thread_fence(memory_order_seq_cst);
  if (hooks->only_submits(body, device))
    sort_again();
  return true;
}

void helpers_note_submitting_body(void) {
  if (own_work == HEAVY_WORK)
    sort_again();
}

_Static_assert(offsetof(struct helper_job, next) == offsetof(struct inbox_link, next), "one link");
bool helpers_post(struct helper_job *job) { return submit(JOBS, (struct inbox_link *)job); }

void helpers_block(void (*block)(void *), void *argument) {
  bool doing_light_work = own_work == LIGHT_WORK;
  if (doing_light_work) {
    add(&helpers.other_holders, 1);
    add(&helpers.workers[LIGHT], -1);
  }
  bool entered = census_enter_sight();
  census_add(-1);
  census_offer_cpu();
  block(argument);
  census_add(1);
  census_leave_sight(entered);
  spinner_note_sleep();
  if (doing_light_work) {
    add(&helpers.workers[LIGHT], 1);
    add(&helpers.other_holders, -1);
  }
}

static bool has_queued_tasks(void) {
  return backlog(HEAVY_TASKS) || backlog(FIRST_RUNS) || backlog(LIGHT_TASKS);
}

bool helpers_are_short(void) {
  if (!has_queued_tasks() && !backlog(JOBS))
    return false;
  recruit();
  return !load(&helpers.searchers);
}

bool helpers_lack_cpus(void) { return load(&helpers.workers[HEAVY]) && census_free_cpus() < 0; }

// Read in the order in which work moves.
bool helpers_are_idle(void) {
  return !has_queued_tasks() && !load(&helpers.workers[LIGHT]) && !load(&helpers.other_holders) &&
         !load(&helpers.workers[HEAVY]) && !load(&helpers.workers[LIGHT]) && !has_queued_tasks();
}

// With regions queued, the CPUs are shared among them. Otherwise one CPU more may be used, since
// the thread that waits for the region is counted as awake until it has finished spinning.
int helpers_affordable_team(int reusable) {
  int queued = (int)MIN(backlog(HEAVY_TASKS), (uint32_t)settings.helper_count);
  int running = load(&helpers.workers[HEAVY]);
  int regions = MAX(MIN(running + queued, most_workers(HEAVY_TASKS)), 1);
  int available = 1 + reusable + census_free_cpus() + (running == 1 && !queued);
  return MAX(MIN(available, settings.cpu_count / regions), 1);
}

static bool join_if_it_ends(struct helper *helper, int64_t deadline) {
  if (thread_join(helper->thread, deadline))
    return true;
  return !atomic_exchange_explicit(&helper->should_end, false, memory_order_seq_cst) &&
         thread_join(helper->thread, NO_DEADLINE);
}

void helpers_stop(void (*after_end)(struct thread *helper)) {
  if (!all_helpers() || !mutex_try_lock(&helpers.lock))
    return;
  int64_t deadline = clock_nanoseconds() + HIDDEN_THREAD_END_PATIENCE;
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

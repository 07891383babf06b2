// Each core has a queue of threads, which take time slices in turn. A thread that wakes goes to the
// nearest idle core, or else to the front of its last core's queue. A core that runs out of threads
// takes one from another's queue.
#include "kernel.h"

#include "report.h"
#include "spins.h"
#include "timeline.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#define TIME_SLICE (3 * MS)
#define SHORTEST_SLICE (750 * US) // when a sleeper wakes

// How far a thread that only hits its cache may run ahead of the others. It is about the time that
// news of another core's write would take to arrive.
#define LOOKAHEAD (30 * NS)
#define LONGEST_RUN (10 * US) // between checks for a hang

// A program hangs if it makes no progress for HANG_TIME. Busy threads are slow to simulate, so
// BUSY_HANG_TIME is enough if their running times meanwhile add up to BUSY_HANG_EFFORT.
#define HANG_TIME (20000 * MS)
#define BUSY_HANG_TIME (20 * MS)
#define BUSY_HANG_EFFORT (500 * MS)

struct thread *running;
struct thread threads[MAX_THREADS];
int thread_count;

static struct core {
  struct thread *current;
  struct thread *queue;
  int load; // threads that have it or are queued for it
  picoseconds slice_start, slice_end;
} cores[MAX_CORES];

static struct thread *blocked;
static picoseconds latest_progress, effort_since_progress;

struct thread *kernel_thread_on(int core) { return cores[core].current; }

void kernel_note_progress(picoseconds time) {
  latest_progress = MAX(latest_progress, time);
  effort_since_progress = 0;
}

static void check_for_hang(void) {
  picoseconds stalled = running->now - latest_progress;
  if (stalled > HANG_TIME || (stalled > BUSY_HANG_TIME && effort_since_progress > BUSY_HANG_EFFORT))
    report_hang("livelock: threads keep running, but the program makes no progress");
}

static void append(struct thread **list, struct thread *thread) {
  while (*list)
    list = &(*list)->next;
  thread->next = NULL;
  *list = thread;
}

static void unlink_from(struct thread **list, const struct thread *thread) {
  while (*list != thread)
    list = &(*list)->next;
  *list = thread->next;
}

static void give_core(struct core *core, struct thread *thread, picoseconds time) {
  thread->now = MAX(thread->now, time);
  thread->state = THREAD_ON_CORE;
  thread->core = (int)(core - cores);
  core->current = thread;
  core->slice_start = thread->now;
  core->slice_end = thread->now + TIME_SLICE;
  spins_note_change(thread);
  timeline_add(thread, thread->now);
}

// Of the allowed cores: the nearest idle one, or else the thread's last, or else the least loaded.
static struct core *choose_core(const struct thread *thread, bool is_new) {
  int best = -1, best_rank = INT_MAX;
  struct core_set last = {0};
  core_set_add(&last, thread->core);
  for (int step = 0; step < machine.cores && best_rank > SAME_CACHE; step++) {
    int core = (is_new ? step : thread->core + step) % machine.cores;
    int rank = !cores[core].load                 ? (int)machine_nearest(core, &last)
               : core == thread->core && !is_new ? DISTANCES
                                                 : DISTANCES + cores[core].load;
    if (rank < best_rank && core_set_has(&thread->allowed, core)) {
      best = core;
      best_rank = rank;
    }
  }
  return &cores[best];
}

static void make_ready(struct thread *thread, picoseconds time, bool is_new) {
  struct core *core = choose_core(thread, is_new);
  if (core->load++ == 0) {
    give_core(core, thread, time + COST_LEAVE_IDLE);
    return;
  }
  thread->now = MAX(thread->now, time);
  thread->state = THREAD_QUEUED;
  thread->core = (int)(core - cores);
  thread->next = core->queue;
  core->queue = thread;
  core->slice_end = MIN(core->slice_end, core->slice_start + SHORTEST_SLICE);
  if (core->current->is_dozing)
    timeline_add(core->current, time);
}

static void pull_from_busiest(struct core *core) {
  struct thread *found = NULL;
  for (int other = 0; other < machine.cores; other++) {
    struct thread *first = cores[other].queue;
    if (first && core_set_has(&first->allowed, core - cores) &&
        (!found || cores[other].load > cores[found->core].load))
      found = first;
  }
  if (!found)
    return;
  cores[found->core].queue = found->next;
  cores[found->core].load--;
  append(&core->queue, found);
  core->load++;
}

static void pass_core_on(struct core *core) {
  struct thread *next = core->queue;
  core->current = NULL;
  if (next) {
    core->queue = next->next;
    give_core(core, next, running->now + COST_SWITCH);
  }
}

static void leave_core(void) {
  struct core *core = &cores[running->core];
  if (--core->load == 0)
    pull_from_busiest(core);
  pass_core_on(core);
}

static void unblock(struct thread *thread, picoseconds time, bool timed_out) {
  unlink_from(&blocked, thread);
  timeline_remove(thread);
  thread->timed_out = timed_out;
  make_ready(thread, time, false);
}

// Returns when the caller is next taken from the timeline.
static void run_others(void) {
  struct thread *next = NULL;
  while ((next = timeline_take_first()) && next->state == THREAD_BLOCKED)
    unblock(next, next->now, true);
  if (!next)
    report_hang("deadlock: every thread is asleep, with no time limit");
  next->resumed_at = next->now;
  fibre_switch(next);
}

static void go_to_back_of_queue(void) {
  struct core *core = &cores[running->core];
  running->state = THREAD_QUEUED;
  append(&core->queue, running);
  pass_core_on(core);
  run_others();
}

void kernel_take_turn(void) {
  struct thread *self = running;
  effort_since_progress += self->now - self->resumed_at;
  self->resumed_at = self->now;
  check_for_hang();
  if (timeline_first_due() < self->now) {
    timeline_add(self, self->now);
    run_others();
  }
  if (!core_set_has(&self->allowed, self->core)) {
    leave_core();
    make_ready(self, self->now + COST_WAKE, false);
    run_others();
  } else if (cores[self->core].queue && self->now >= cores[self->core].slice_end) {
    go_to_back_of_queue();
  }
  self->check_at = MIN(timeline_first_due(), self->now + LONGEST_RUN) + LOOKAHEAD;
}

picoseconds kernel_doze(picoseconds end) {
  struct thread *self = running;
  const struct core *core = &cores[self->core];
  picoseconds start = self->now;
  effort_since_progress += start - self->resumed_at;
  self->is_dozing = true;
  timeline_add(self, core->queue ? MIN(end, core->slice_end) : end);
  run_others();
  self->is_dozing = self->skips_spin = false;
  picoseconds dozed = self->now - start;
  kernel_take_turn();
  return dozed;
}

// The caller may not run far past a thread that it has put on the timeline.
static void look_again_soon(void) {
  running->check_at = MIN(running->check_at, running->now + LOOKAHEAD);
}

void kernel_rouse(struct thread *thread) {
  timeline_add(thread, running->now);
  look_again_soon();
}

void kernel_spend(picoseconds time) {
  while (time > 0)
    time -= kernel_doze(running->now + time);
}

bool kernel_block(const void *address, picoseconds deadline) {
  struct thread *self = running;
  self->state = THREAD_BLOCKED;
  self->blocked_on = address;
  append(&blocked, self);
  leave_core();
  if (deadline != NEVER)
    timeline_add(self, MAX(deadline, self->now));
  run_others();
  kernel_take_turn();
  return !self->timed_out;
}

int kernel_wake(const void *address, int most) {
  int woken = 0;
  for (struct thread *thread = blocked, *next = NULL; thread && woken < most; thread = next) {
    next = thread->next;
    if (thread->blocked_on == address) {
      running->now += COST_WAKE;
      unblock(thread, running->now, false);
      woken++;
    }
  }
  look_again_soon();
  return woken;
}

void kernel_yield(void) {
  if (cores[running->core].queue)
    go_to_back_of_queue();
  kernel_take_turn();
}

// The thread moves when it next takes a turn.
void kernel_set_affinity(struct thread *thread, const struct core_set *allowed) {
  thread->allowed = *allowed;
  kernel_take_turn();
}

void kernel_start(struct thread *thread) {
  thread->core = running->core;
  thread->allowed = running->allowed;
  kernel_note_progress(running->now);
  make_ready(thread, running->now, true);
  look_again_soon();
}

void kernel_end_thread(void) {
  running->state = THREAD_ENDED;
  kernel_note_progress(running->now);
  leave_core();
  run_others();
  abort();
}

void kernel_boot(struct thread *first) {
  static struct thread loader;
  running = &loader;
  // The runtime takes a time of 0 to mean "never".
  loader.now = 1000 * MS;
  for (int core = 0; core < machine.cores; core++)
    core_set_add(&loader.allowed, core);
  kernel_start(first);
  run_others();
  abort();
}

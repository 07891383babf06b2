#include "check/threads.h"

#include "check/stale.h"
#include "support/attach.h"
#include "support/table.h"

#include <unistd.h>

static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct threads threads;
static unsigned numbered;
static _Thread_local struct thread *self;
static void (*wait_listener)(void);

static pthread_mutex_t events_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct table unfulfilled;

const struct threads *threads_freeze(void) {
  pthread_mutex_lock(&registry_mutex);
  FOR_EACH(thread, &threads) { pthread_mutex_lock(&(*thread)->mutex); }
  return &threads;
}

void threads_thaw(void) {
  FOR_EACH(thread, &threads) { pthread_mutex_unlock(&(*thread)->mutex); }
  pthread_mutex_unlock(&registry_mutex);
}

static struct thread *begin_change(void) {
  if (!self) {
    self = NEW(struct thread);
    *self = (struct thread){PTHREAD_MUTEX_INITIALIZER, .id = gettid(), .type = ompt_thread_unknown};
    pthread_mutex_lock(&registry_mutex);
    self->number = ++numbered;
    *APPEND(&threads) = self;
    pthread_mutex_unlock(&registry_mutex);
  }
  pthread_mutex_lock(&self->mutex);
  self->events++;
  return self;
}

static void end_change(void) { pthread_mutex_unlock(&self->mutex); }

static void on_thread_begin(ompt_thread_t type, ompt_data_t *data) {
  struct thread *thread = begin_change();
  thread->type = type;
  data->value = thread->number;
  end_change();
}

// A thread that ends with a lock held is kept, to be named as its holder.
static void on_thread_end(ompt_data_t *data) {
  struct thread *thread = self;
  if (!thread || thread->number != data->value)
    return;
  pthread_mutex_lock(&registry_mutex);
  thread->has_ended = true;
  if (!thread->held.count) {
    FOR_EACH(item, &threads) {
      if (*item == thread)
        *item = threads.items[--threads.count];
    }
    free(thread->frames.items);
    free(thread->held.items);
    free(thread);
  }
  pthread_mutex_unlock(&registry_mutex);
  self = NULL;
}

const struct frame *thread_wait(const struct thread *thread) {
  const struct frame *top =
      thread->frames.count ? &thread->frames.items[thread->frames.count - 1] : NULL;
  return top && activity_is_wait(top->kind) ? top : NULL;
}

struct frame *thread_member(const struct thread *thread, uintptr_t team) {
  for (size_t depth = thread->frames.count; depth-- > 0;) {
    struct frame *frame = &thread->frames.items[depth];
    if (activity_is_implicit_task(frame->kind) && (!team || frame->team == team))
      return frame;
  }
  return NULL;
}

const struct held_lock *thread_holds(const struct thread *thread, uintptr_t lock) {
  for (size_t index = thread->held.count; index-- > 0;)
    if (thread->held.items[index].id == lock)
      return &thread->held.items[index];
  return NULL;
}

void activity_on_begin(const struct activity *activity) {
  struct thread *thread = begin_change();
  struct frame *member = thread_member(thread, 0);
  if (member) {
    member->barriers += activity->kind == ACTIVITY_BARRIER;
    member->has_joined |= activity->kind == ACTIVITY_JOIN;
  }
  *APPEND(&thread->frames) = (struct frame){.kind = activity->kind,
                                            .code = activity->code,
                                            .subject = activity->subject,
                                            .team = activity->team,
                                            .number = activity->number,
                                            .team_size = activity->team_size};
  end_change();
  if (activity_is_wait(activity->kind))
    wait_listener();
  if (activity_is_copy(activity->kind))
    stale_on_copy(activity);
}

void activity_on_end(enum activity_kind kind, uintptr_t subject) {
  struct thread *thread = begin_change();
  for (size_t depth = thread->frames.count; depth-- > 0;) {
    const struct frame *frame = &thread->frames.items[depth];
    if (activity_ends(frame->kind, frame->subject, kind, subject)) {
      thread->frames.count = depth;
      break;
    }
  }
  end_change();
}

void activity_on_lock_taken(const struct activity *lock) {
  if (lock->kind != ACTIVITY_LOCK && lock->kind != ACTIVITY_CRITICAL)
    return;
  struct thread *thread = begin_change();
  *APPEND(&thread->held) = (struct held_lock){lock->subject, lock->code};
  end_change();
}

static bool let_go(struct thread *thread, uintptr_t id) {
  const struct held_lock *lock = thread_holds(thread, id);
  if (lock)
    thread->held.items[lock - thread->held.items] = thread->held.items[--thread->held.count];
  return lock != NULL;
}

static void take_from_holder(uintptr_t id) {
  threads_freeze();
  FOR_EACH(thread, &threads) {
    if (let_go(*thread, id))
      break;
  }
  threads_thaw();
}

// Programs do unset locks that another thread has set, though the specification forbids it.
static void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t id, UNUSED const void *code) {
  bool was_own = let_go(begin_change(), id);
  end_change();
  if (!was_own && kind != ompt_mutex_atomic && kind != ompt_mutex_ordered)
    take_from_holder(id);
}

static void on_lock_init(UNUSED ompt_mutex_t kind, UNUSED unsigned hint,
                         UNUSED unsigned implementation, ompt_wait_id_t id,
                         UNUSED const void *code) {
  take_from_holder(id);
}

static void on_cancel(UNUSED ompt_data_t *task, int flags, UNUSED const void *code) {
  struct frame *member = thread_member(begin_change(), 0);
  if (member && flags & ompt_cancel_parallel)
    member->has_cancelled = true;
  end_change();
}

// Only this thread changes its frames. A region on the host device begins a new initial task.
bool threads_find_own_region(const void **code) {
  const struct frame *member = self ? thread_member(self, 0) : NULL;
  *code = member ? member->code : NULL;
  return member && member->kind == ACTIVITY_PARALLEL;
}

bool activity_on_fork(UNUSED enum activity_kind kind, UNUSED const void *code,
                      UNUSED unsigned requested_size) {
  return false;
}

void activity_on_joined(void) {}

void activity_on_event(const void *task_code, int change) {
  pthread_mutex_lock(&events_mutex);
  *(int64_t *)table_get_or_make(&unfulfilled, (struct key){(uintptr_t)task_code, 0, 0},
                                sizeof(int64_t)) += change;
  pthread_mutex_unlock(&events_mutex);
}

size_t threads_visit_events(void (*visit)(const void *code, int64_t count)) {
  size_t found = 0;
  pthread_mutex_lock(&events_mutex);
  FOR_EACH_ENTRY(entry, &unfulfilled) {
    int64_t count = *(int64_t *)entry->value;
    found += count > 0;
    if (count > 0 && visit)
      visit((const void *)entry->key.first, count);
  }
  pthread_mutex_unlock(&events_mutex);
  return found;
}

static void before_fork(void) {
  threads_freeze();
  pthread_mutex_lock(&events_mutex);
}

static void after_fork(void) {
  pthread_mutex_unlock(&events_mutex);
  threads_thaw();
}

static void after_fork_in_child(void) {
  after_fork();
  FOR_EACH(thread, &threads) { (*thread)->has_ended = *thread != self; }
  if (self)
    self->id = gettid();
}

void threads_attach(void (*on_wait)(void)) {
  wait_listener = on_wait;
  pthread_atfork(before_fork, after_fork, after_fork_in_child);
  ATTACH(thread_begin);
  ATTACH(thread_end);
  ATTACH_AS(mutex_released, mutex, on_mutex_released);
  ATTACH_AS(lock_init, mutex_acquire, on_lock_init);
  ATTACH(cancel);
}

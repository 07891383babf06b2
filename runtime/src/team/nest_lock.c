// A lock has no room for its owner and its nesting count. While it is set they are in a record, a
// "hold", from a list that each thread keeps. So a free lock owns no memory, and nothing here calls
// malloc, which the program may be guarding with this very lock.
//
// Only the task that has the mutex writes a hold. Others read its owner just to learn that it is
// not themselves. Holds are never freed, so that is safe even if the lock has been unset meanwhile.
#include "team/nest_lock.h"

#include "base/heap.h"
#include "base/message.h"
#include "state/program_lock.h"
#include "tool/mutexes.h"
#include "tool/order.h"

struct hold {
  _Alignas(32) const struct task *_Atomic owner; // a batch's size must be a power of two
  const struct thread *_Atomic thread;           // the owner's
  int depth;
  uint32_t next_spare;
};

// A thread takes enough at a time to share no cache line with another.
enum { HOLDS_PER_BATCH = 2 * CACHE_LINE / (int)sizeof(struct hold) };

// Table n has the holds with numbers from 2^n up to 2^(n+1).
static struct hold *_Atomic tables[32];
static _Atomic uint32_t batch_count;

static int table_of(uint32_t number) { return 31 - __builtin_clz(number); }

static struct hold *hold_numbered(uint32_t number) {
  int table = table_of(number);
  return &atomic_load_explicit(&tables[table], memory_order_acquire)[number - (1U << table)];
}

// Returns the first of a list of new holds.
static NOINLINE uint32_t make_holds(void) {
  uint32_t first =
      (atomic_fetch_add_explicit(&batch_count, 1, memory_order_relaxed) + 1) * HOLDS_PER_BATCH;
  int table = table_of(first);
  struct hold *absent = NULL;
  if (!atomic_load_explicit(&tables[table], memory_order_relaxed))
    atomic_compare_exchange_strong_explicit(&tables[table], &absent,
                                            heap_allocate_permanent(sizeof *absent << table),
                                            memory_order_release, memory_order_relaxed);
  for (uint32_t number = first; number < first + HOLDS_PER_BATCH - 1; number++)
    hold_numbered(number)->next_spare = number + 1;
  return first;
}

// The new nesting count, or 0 if the caller is not the owner. The load pairs with begin_hold.
//
// An owner on the caller's own thread is suspended beneath it, so a caller that `would_wait` would
// wait for ever. It counts as the owner instead, as in libomp, whose locks belong to threads.
static int deepen_if_owner(const struct thread *thread, const struct nest_lock *lock,
                           bool would_wait) {
  uint32_t number = atomic_load_explicit(&lock->hold, memory_order_acquire);
  if (!number)
    return 0;
  struct hold *hold = hold_numbered(number);
  bool is_owner = would_wait
                      ? atomic_load_explicit(&hold->thread, memory_order_relaxed) == thread
                      : atomic_load_explicit(&hold->owner, memory_order_relaxed) == thread->task;
  return is_owner ? ++hold->depth : 0;
}

static int begin_hold(struct thread *thread, struct nest_lock *lock) {
  assert(atomic_load_explicit(&lock->mutex.state, memory_order_relaxed) != MUTEX_FREE);
  uint32_t number = LIKELY(thread->spare_holds) ? thread->spare_holds : make_holds();
  struct hold *hold = hold_numbered(number);
  thread->spare_holds = hold->next_spare;
  atomic_store_explicit(&hold->owner, thread->task, memory_order_relaxed);
  atomic_store_explicit(&hold->thread, thread, memory_order_relaxed);
  atomic_store_explicit(&lock->hold, number, memory_order_release);
  return hold->depth = 1;
}

static void end_hold(struct thread *thread, struct nest_lock *lock, uint32_t number) {
  atomic_store_explicit(&lock->hold, 0, memory_order_relaxed);
  hold_numbered(number)->next_spare = thread->spare_holds;
  thread->spare_holds = number;
  OBSERVE(order_release(lock));
  program_lock_unset(thread, &lock->mutex);
}

int nest_lock_set(struct thread *thread, struct nest_lock *lock) {
  OBSERVE(tool_mutex_acquire(ompt_mutex_nest_lock, 0, lock));
  int depth = deepen_if_owner(thread, lock, true);
  if (!depth) {
    program_lock_set(thread, &lock->mutex);
    depth = begin_hold(thread, lock);
  }
  OBSERVE(tool_mutex_acquired(ompt_mutex_nest_lock, lock, depth));
  return depth;
}

int nest_lock_test(struct thread *thread, struct nest_lock *lock) {
  OBSERVE(tool_mutex_acquire(ompt_mutex_test_nest_lock, 0, lock));
  int depth = deepen_if_owner(thread, lock, false);
  if (!depth && program_lock_test(thread, &lock->mutex))
    depth = begin_hold(thread, lock);
  OBSERVE(tool_mutex_acquired(ompt_mutex_test_nest_lock, lock, depth));
  return depth;
}

int nest_lock_unset(struct thread *thread, struct nest_lock *lock) {
  uint32_t number = atomic_load_explicit(&lock->hold, memory_order_relaxed);
  if (!number) {
    message_error(NULL, "omp_unset_nest_lock: the lock at %p is not set", (void *)lock);
    return 0;
  }
  int depth = --hold_numbered(number)->depth;
  if (depth == 0)
    end_hold(thread, lock, number);
  OBSERVE(tool_mutex_released(ompt_mutex_nest_lock, lock, depth));
  return depth;
}

void nest_lock_destroy(struct thread *thread, struct nest_lock *lock) {
  uint32_t number = atomic_load_explicit(&lock->hold, memory_order_relaxed);
  if (number && atomic_load_explicit(&lock->mutex.state, memory_order_relaxed) == MUTEX_HELD)
    end_hold(thread, lock, number);
}

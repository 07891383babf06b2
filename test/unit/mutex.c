// A lock goes to the thread that has asked for it, and is not stuck if that thread never comes.
#include "wait/mutex.h"
#include "check.h"
#include "settings/settings.h"

#include <pthread.h>
#include <sched.h>

static struct mutex mutex;

// Leaves the lock for the main thread to unlock.
static void *take(void *unused) {
  mutex_lock(&mutex);
  return unused;
}

static void goes_to_waiter_that_has_set(uint32_t request) {
  pthread_t waiter;
  mutex_lock(&mutex);
  CHECK(!pthread_create(&waiter, NULL, take, NULL));
  while (!(atomic_load(&mutex.state) & request))
    sched_yield();
  mutex_unlock(&mutex);
  CHECK(!mutex_try_lock(&mutex));
  pthread_join(waiter, NULL);
  mutex_unlock(&mutex);
  CHECK_EQUAL(atomic_load(&mutex.state), MUTEX_FREE);
}

// As in the child of a fork.
static void outlives_its_waiter(void) {
  atomic_store(&mutex.state, MUTEX_HELD | MUTEX_HAND_OVER | MUTEX_SLEEPERS);
  mutex_unlock(&mutex);
  mutex_lock(&mutex);
  mutex_unlock(&mutex);
  CHECK_EQUAL(atomic_load(&mutex.state), MUTEX_FREE);
}

int main(void) {
  for (int round = 0; round < 20; round++) {
    goes_to_waiter_that_has_set(MUTEX_HAND_OVER);
    goes_to_waiter_that_has_set(MUTEX_SLEEPERS);
  }
  outlives_its_waiter();
  settings.spin_nanoseconds = 0;
  outlives_its_waiter();
  settings.spin_nanoseconds = INT64_MAX;
  outlives_its_waiter();
}

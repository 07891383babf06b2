// Tomte's error handler. It is in C because a worker that called Python could wait for ever for the
// interpreter's lock, which its primary thread may hold.
#include "native.h"
#include "runtime.h"
#include "support/basics.h"

#include <pthread.h>
#include <sys/queue.h>

struct catcher {
  pthread_t thread;
  char *message;
  TAILQ_ENTRY(catcher) link;
};

static TAILQ_HEAD(, catcher) catchers = TAILQ_HEAD_INITIALIZER(catchers); // the newest first

static struct catcher *own_catcher(void) {
  struct catcher *catcher = TAILQ_FIRST(&catchers);
  while (catcher && !pthread_equal(catcher->thread, pthread_self()))
    catcher = TAILQ_NEXT(catcher, link);
  return catcher;
}

// A thread with no catcher, such as a worker, may be working for any of them.
static void on_error(const char *message, UNUSED void *argument) {
  lists_lock();
  const struct catcher *own = own_catcher();
  struct catcher *catcher = NULL;
  TAILQ_FOREACH(catcher, &catchers, link) {
    if ((!own || catcher == own) && !catcher->message)
      catcher->message = new_text("%s", message);
  }
  if (TAILQ_EMPTY(&catchers)) // the last one has ended meanwhile
    say("error: %s", message);
  lists_unlock();
}

struct catcher *native_begin_catching(void) {
  struct catcher *catcher = NEW(struct catcher);
  catcher->thread = pthread_self();
  lists_lock();
  TAILQ_INSERT_HEAD(&catchers, catcher, link);
  runtime.tomte_set_error_handler(on_error, NULL);
  lists_unlock();
  return catcher;
}

char *native_end_catching(struct catcher *catcher) {
  lists_lock();
  TAILQ_REMOVE(&catchers, catcher, link);
  if (TAILQ_EMPTY(&catchers))
    runtime.tomte_set_error_handler(NULL, NULL);
  lists_unlock();
  char *message = catcher->message;
  free(catcher);
  return message;
}

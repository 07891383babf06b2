#include "worker.h"

#include <stdlib.h>
#include <unistd.h>

static struct piece *first, **last = &first;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool is_started, is_held;
static unsigned seed;
static int overtakings;

static struct piece *take_any(void) {
  static uint64_t look;
  look++;
  struct piece **chosen = NULL;
  int candidates = 0;
  for (struct piece **link = &first; *link && !is_held; link = &(*link)->next)
    if ((*link)->may_start(*link, look) && rand_r(&seed) % ++candidates == 0)
      chosen = link;
  if (!chosen)
    return NULL;
  struct piece *piece = *chosen;
  overtakings += piece != first;
  if (!(*chosen = piece->next))
    last = chosen;
  return piece;
}

// Mostly short, so that long tests stay quick. Even no delay lets the host's threads in.
static void dawdle(void) {
  int microseconds = rand_r(&seed) % 16 == 0 ? rand_r(&seed) % 400 : 0;
  pthread_mutex_unlock(&mock_lock);
  if (microseconds)
    usleep(microseconds);
  pthread_mutex_lock(&mock_lock);
}

static void *run_worker(void *unused) {
  pthread_mutex_lock(&mock_lock);
  for (;; dawdle()) {
    struct piece *piece;
    while (!(piece = take_any()))
      pthread_cond_wait(&changed, &mock_lock);
    piece->perform(piece);
  }
  return unused;
}

void worker_submit(struct piece *piece) {
  if (!is_started) {
    const char *setting = mock_setting("SEED");
    seed = setting ? atoi(setting) : 1;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_worker, NULL) == 0, "cannot start a thread");
    pthread_detach(thread);
    is_started = true;
  }
  piece->next = NULL;
  *last = piece;
  last = &piece->next;
  pthread_cond_signal(&changed);
}

void worker_hold(bool held) {
  is_held = held;
  pthread_cond_signal(&changed);
}

int worker_overtakings(void) { return overtakings; }

// The deque's order and floor, and that under theft and growth each item is taken exactly once.
#include "base/deque.h"
#include "check.h"

#include <pthread.h>
#include <sched.h>

enum { ITEMS = 200000, THIEVES = 3 };

static struct deque deque;
static unsigned char taken[ITEMS];
static atomic_bool finished;

static void *steal(void) {
  int64_t position = 0;
  void *item = deque_peek(&deque, &position);
  return item && deque_claim(&deque, position) ? item : NULL;
}

static void order_and_floor(void) {
  CHECK(!deque_pop(&deque, 0) && !steal());
  CHECK(deque_push(&deque, &taken[0]));
  CHECK(!deque_push(&deque, &taken[1]));
  int64_t floor = deque_bottom(&deque);
  deque_push(&deque, &taken[2]);
  CHECK(deque_pop(&deque, floor) == &taken[2] && !deque_pop(&deque, floor));

  int64_t stale = 0;
  CHECK(deque_peek(&deque, &stale) == &taken[0] && steal() == &taken[0]);
  CHECK(!deque_claim(&deque, stale));
  CHECK(deque_pop(&deque, 0) == &taken[1] && deque_length(&deque) == 0);
}

static void *thief(UNUSED void *argument) {
  while (!finished) {
    unsigned char *item = steal();
    if (item)
      ++*item;
    else
      sched_yield();
  }
  return NULL;
}

int main(void) {
  order_and_floor();
  pthread_t thieves[THIEVES];
  for (int i = 0; i < THIEVES; i++)
    CHECK(!pthread_create(&thieves[i], NULL, thief, NULL));
  // Mostly the last item is contested; now and then a burst outgrows the ring.
  for (int next = 0, round = 0; next < ITEMS; round++) {
    for (int burst = round % 1000 ? 1 + round % 3 : round / 10; burst && next < ITEMS; burst--)
      deque_push(&deque, &taken[next++]);
    for (unsigned char *item = NULL; (item = deque_pop(&deque, 0));)
      ++*item;
  }
  finished = true;
  for (int i = 0; i < THIEVES; i++)
    pthread_join(thieves[i], NULL);
  for (int i = 0; i < ITEMS; i++)
    CHECK_EQUAL(taken[i], 1);
}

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
  struct deque_view view = deque_peek(&deque);
  void *item = view.length > 0 ? deque_item(view, 0) : NULL;
  return item && deque_claim(&deque, view.top, 1) ? item : NULL;
}

static void order_and_floor(void) {
  CHECK(!deque_pop(&deque, 0) && !steal());
  CHECK(deque_push(&deque, &taken[0]));
  CHECK(!deque_push(&deque, &taken[1]));
  int64_t floor = deque_bottom(&deque);
  deque_push(&deque, &taken[2]);
  CHECK(deque_pop(&deque, floor) == &taken[2] && !deque_pop(&deque, floor));

  struct deque_view stale = deque_peek(&deque);
  CHECK(deque_item(stale, 0) == &taken[0] && steal() == &taken[0]);
  CHECK(!deque_claim(&deque, stale.top, 1));
  CHECK(deque_pop(&deque, 0) == &taken[1] && deque_length(&deque) == 0);
}

static void batches(void) {
  for (int i = 0; i < DEQUE_BATCH; i++)
    deque_push(&deque, &taken[i]);
  CHECK_EQUAL(deque_claimable(deque_peek(&deque)), 1);
  deque_push(&deque, &taken[DEQUE_BATCH]);
  struct deque_view overtaken = deque_peek(&deque);
  CHECK_EQUAL(deque_claimable(overtaken), DEQUE_BATCH);

  // The owner takes an item of the batch, and puts others in its place.
  CHECK(deque_pop(&deque, 0) && deque_pop(&deque, 0) == &taken[DEQUE_BATCH - 1]);
  deque_make_room(&deque, 1000);
  for (int i = 0; i < 1000; i++)
    deque_put(&deque, i, &taken[100 + i]);
  CHECK_EQUAL(deque_length(&deque), DEQUE_BATCH - 1);
  deque_publish(&deque, 1000);
  CHECK(!deque_claim(&deque, overtaken.top, DEQUE_BATCH));

  CHECK_EQUAL(deque_claimable(deque_peek(&deque)), 1);
  CHECK(steal() == &taken[0]);
  struct deque_view view = deque_peek(&deque);
  CHECK(deque_item(view, DEQUE_BATCH - 1) == &taken[101] &&
        deque_claim(&deque, view.top, DEQUE_BATCH));
  CHECK(steal() == &taken[102]);
  while (deque_pop(&deque, 0)) {
  }
}

static void *thief(UNUSED void *argument) {
  while (!finished) {
    struct deque_view view = deque_peek(&deque);
    unsigned char *items[DEQUE_BATCH];
    int count = deque_claimable(view);
    for (int i = 0; i < count; i++)
      items[i] = deque_item(view, i);
    if (!count || !deque_claim(&deque, view.top, count)) {
      sched_yield();
      continue;
    }
    for (int i = 0; i < count; i++)
      ++*items[i];
  }
  return NULL;
}

int main(void) {
  order_and_floor();
  batches();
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

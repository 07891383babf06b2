#include "tool/order.h"

#include "base/heap.h"
#include "base/race.h"

bool order_is_annotated;

void order_release(const void *point) {
  if (order_is_annotated)
    __tsan_release(point);
}

void order_acquire(const void *point) {
  if (order_is_annotated)
    __tsan_acquire(point);
}

// The detector keeps a clock of about 1 KiB for each point in use. Sharing one can only hide a
// race.
enum { POINT_BITS = 15 };

const void *order_point(const void *scope, uint64_t key) {
  SELDOM_USED static char points[1 << POINT_BITS];
  return &points[hash_address((const void *)(hash_address(scope, 48) ^ key), POINT_BITS)];
}

// The dependence table forgets the tasks that are complete, so the order goes through the
// addresses: each has a point for each way of using it.
static const void *use_of(const void *parent, const void *address, enum dependence_kind kind) {
  return order_point(order_point(parent, kind), (uintptr_t)address);
}

static const void *any_use(const void *parent) { return order_point(parent, 0); }

// Tasks that exclude one another run in some order, and may rely on that.
static bool conflict(enum dependence_kind earlier, enum dependence_kind later) {
  return earlier != later || later == DEPEND_OUT || later == DEPEND_MUTEXINOUTSET;
}

void order_acquire_dependences(const void *parent, struct dependence_list dependences) {
  for (size_t i = 0; i < dependences.count; i++) {
    const struct dependence *item = &dependences.items[i];
    order_acquire(item->kind == DEPEND_ALL_MEMORY ? any_use(parent)
                                                  : use_of(parent, NULL, DEPEND_ALL_MEMORY));
    for (enum dependence_kind kind = DEPEND_IN; kind < DEPEND_ALL_MEMORY; kind++)
      if (conflict(kind, item->kind))
        order_acquire(use_of(parent, item->address, kind));
  }
}

void order_release_dependences(const void *parent, struct dependence_list dependences) {
  for (size_t i = 0; i < dependences.count; i++) {
    const struct dependence *item = &dependences.items[i];
    order_release(any_use(parent));
    order_release(
        use_of(parent, item->kind == DEPEND_ALL_MEMORY ? NULL : item->address, item->kind));
  }
}

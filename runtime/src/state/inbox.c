#include "state/inbox.h"

void inbox_add(struct inbox *inbox, struct inbox_link *item) {
  item->next = NULL;
  mutex_lock(&inbox->lock);
  *(inbox->last ? &inbox->last->next : &inbox->first) = item;
  inbox->last = item;
  atomic_fetch_add_explicit(&inbox->length, 1, memory_order_seq_cst);
  mutex_unlock(&inbox->lock);
}

struct inbox_link *inbox_take(struct inbox *inbox, inbox_test *suits, const void *argument) {
  if (!inbox_length(inbox))
    return NULL;
  mutex_lock(&inbox->lock);
  struct inbox_link *previous = NULL;
  struct inbox_link *item = inbox->first;
  while (item && suits && !suits(item, argument)) {
    previous = item;
    item = item->next;
  }
  if (item) {
    *(previous ? &previous->next : &inbox->first) = item->next;
    if (inbox->last == item)
      inbox->last = previous;
    atomic_store_explicit(&inbox->length, inbox_length(inbox) - 1, memory_order_relaxed);
  }
  mutex_unlock(&inbox->lock);
  return item;
}

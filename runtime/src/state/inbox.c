#include "state/inbox.h"

#include "base/heap.h"
#include "base/race.h"

#include <string.h>

static struct inbox_level *level_for(struct inbox *inbox, int priority) {
  if (priority <= 0)
    return &inbox->plain;
  uint32_t index = inbox->level_count;
  while (index && inbox->levels[index - 1].priority > priority)
    index--;
  if (index && inbox->levels[index - 1].priority == priority)
    return &inbox->levels[index - 1];
  if (inbox->level_count == inbox->level_capacity) {
    inbox->level_capacity = MAX(2 * inbox->level_capacity, 8);
    inbox->levels = heap_resize(inbox->levels, inbox->level_capacity * sizeof *inbox->levels);
  }
  race_look_away();
  memmove(&inbox->levels[index + 1], &inbox->levels[index],
          (inbox->level_count++ - index) * sizeof *inbox->levels);
  race_look_again();
  inbox->levels[index] = (struct inbox_level){.priority = priority};
  return &inbox->levels[index];
}

void inbox_add(struct inbox *inbox, struct inbox_link *item, int priority) {
  item->next = NULL;
  mutex_lock(&inbox->lock);
  struct inbox_level *level = level_for(inbox, priority);
  *(level->last ? &level->last->next : &level->first) = item;
  level->last = item;
  atomic_fetch_add_explicit(&inbox->length, 1, memory_order_seq_cst);
  mutex_unlock(&inbox->lock);
}

static struct inbox_link *take_from(struct inbox_level *level, inbox_test *suits,
                                    const void *argument) {
  struct inbox_link *previous = NULL;
  struct inbox_link *item = level->first;
  while (item && suits && !suits(item, argument)) {
    previous = item;
    item = item->next;
  }
  if (item) {
    *(previous ? &previous->next : &level->first) = item->next;
    if (level->last == item)
      level->last = previous;
  }
  return item;
}

struct inbox_link *inbox_take(struct inbox *inbox, inbox_test *suits, const void *argument) {
  if (!inbox_length(inbox))
    return NULL;
  mutex_lock(&inbox->lock);
  struct inbox_link *item = NULL;
  for (uint32_t index = inbox->level_count; !item && index; index--)
    item = take_from(&inbox->levels[index - 1], suits, argument);
  if (!item)
    item = take_from(&inbox->plain, suits, argument);
  while (inbox->level_count && !inbox->levels[inbox->level_count - 1].first)
    inbox->level_count--;
  if (item)
    atomic_store_explicit(&inbox->length, inbox_length(inbox) - 1, memory_order_relaxed);
  mutex_unlock(&inbox->lock);
  return item;
}

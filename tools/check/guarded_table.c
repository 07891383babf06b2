#include "check/guarded_table.h"

static struct guarded_table *all;

static void forget_in_child(void) {
  for (struct guarded_table *guarded = all; guarded; guarded = guarded->next)
    *guarded = (struct guarded_table){PTHREAD_MUTEX_INITIALIZER, .parents = guarded->table,
                                      .next = guarded->next};
}

void guarded_table_prepare(struct guarded_table *guarded) {
  if (!all)
    pthread_atfork(NULL, NULL, forget_in_child);
  guarded->next = all;
  all = guarded;
}

struct table *guarded_table_lock(struct guarded_table *guarded) {
  pthread_mutex_lock(&guarded->mutex);
  return &guarded->table;
}

void guarded_table_unlock(struct guarded_table *guarded) { pthread_mutex_unlock(&guarded->mutex); }

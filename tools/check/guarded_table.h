// A table behind a mutex. A forked child starts with it empty, since another thread may have been
// changing it.
#pragma once

#include "support/table.h"

#include <pthread.h>

// Must be static, and starts as zeros.
struct guarded_table {
  pthread_mutex_t mutex;
  struct table table;
  struct table parents; // forgotten at a fork, and kept in sight of leak checkers
  struct guarded_table *next;
};

// Call once for each, from a constructor.
void guarded_table_prepare(struct guarded_table *guarded);
// The table is the caller's until it unlocks.
struct table *guarded_table_lock(struct guarded_table *guarded);
void guarded_table_unlock(struct guarded_table *guarded);

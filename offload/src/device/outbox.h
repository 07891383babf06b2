// What a queue has accepted but not yet passed to its plugin: launches, and the mark of its last
// batch. Both have their sequence numbers already, so only a wait can tell, and that sends them.
//
// Launches. A plugin with `launch_several` takes many for less than the price of one. So a launch
// is held if the device cannot yet have finished what it was last sent, which follows from the
// least time that any launch takes. The first launch to come later sends them all, as does any
// other work or mark. If the program turns to something else, the watcher in progress.c does, and
// the outbox notes how many launches came before that pause. Next time it sends the last at once.
//
// Marks. Two batches are kin if nobody can wait for the earlier without also waiting for the later.
// A batch with a kinship leaves its mark owed. The debt is paid before any other work, which might
// take long, unless that work is kin or has kin behind it in the outbox.
#pragma once

#include "base/failure.h"
#include "base/list.h"

#include <stdatomic.h>

struct queue;

// Equal for batches that are kin. 0 is kin to nothing.
typedef uint64_t batch_kinship;

enum { MOST_HELD_LAUNCHES = 32, REMEMBERED_PAUSES = 4 };

// Guarded by the queue's submit lock.
struct outbox {
  _Atomic int64_t touched_ns; // when it was last added to, or 0 if empty; read without the lock
  batch_kinship owed;         // of the batch whose mark is owed after all the launches, or 0
  int64_t busy_until_ns;      // the device cannot be idle before then
  unsigned streak;            // launches since the last other work, mark or pause
  unsigned pause_count, streaks_before_pauses[REMEMBERED_PAUSES];

  LIST(struct plugin_launch) launches; // their arguments are set as they are sent
  LIST(void *) arguments;
  LIST(struct held_launch) notes; // one for each launch
};

static inline int64_t outbox_touched_ns(const struct outbox *outbox) {
  return atomic_load_explicit(&outbox->touched_ns, memory_order_relaxed);
}

// The rest need the submit lock.

// With a kinship the launch may be held. A refusal of one that was held ends the program.
failure outbox_launch(struct queue *queue, const struct plugin_launch *launch,
                      batch_kinship kinship);
// Call before giving the plugin any other work.
void outbox_before_work(struct queue *queue, batch_kinship kinship);
// Call before a mark that covers all that has been submitted.
void outbox_before_mark(struct queue *queue);
// Ends a batch, in place of its mark. Somebody must see to it that the mark is placed in the end.
void outbox_owe_mark(struct queue *queue, batch_kinship kinship, int64_t now);

// What a queue has accepted but not yet passed to its plugin: launches, and the mark of its last
// batch. Both have their sequence numbers already, so only a wait can tell, and that sends them.
//
// Launches. `launch_several` takes many launches in less time than `launch` takes one. So a launch
// is held while the device is sure to be busy, judging by the least time that the launches already
// sent can take. The first launch to come after that time sends the held ones, as does any other
// work or mark. If the program pauses instead, the watcher (progress.h) sends them, and the outbox
// remembers how many launches came in a row. The next row to reach that length is sent at once.
//
// Marks. Two batches are "kin" if nobody can wait for the earlier without also waiting for the
// later, so that one mark after the later serves both. A batch that may have kin therefore ends
// without a mark, and the mark is "owed". It is placed before the next work that is no kin, since
// that work might take long, unless kin follows that work in the outbox.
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

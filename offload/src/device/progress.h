// Completes deferred work and leads. Threads that wait for tasks poll the queues. For the times
// when nobody is waiting there is the "watcher": a job on a hidden helper that naps and polls for
// as long as anything is outstanding, sends what is left in outboxes, and looks for faults.
#pragma once

#include "device/queue.h"

// False if no helper can be started, in which case nothing may be deferred.
bool progress_is_possible(void);
// Call before adding a completion that has `finish` to a queue of the device.
void progress_expect(struct device *device);
// Call after extending a lead.
void progress_watch(void);
// Whether the watcher would soon send launches that were left in an outbox.
bool progress_is_attentive(void);
// These place or owe the mark that ends a batch: a deferred one, and one that is to join a lead.
void progress_mark_deferred(struct queue *queue, batch_kinship kinship, bool wanted_soon);
void progress_mark_later(struct queue *queue, batch_kinship kinship);
// How many queues, after queue 0, independent deferred work should be spread over just now.
unsigned progress_useful_queues(struct device *device);
// Never waits. May run program code.
void progress_poll(void);
// For an exit from the middle of a construct, as by a signal handler. What is outstanding may never
// retire, and the watcher would take the driver's shutdown for a fault.
void progress_abandon(void);
void progress_reset_in_child(void);

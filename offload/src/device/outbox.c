#include "device/outbox.h"

#include "device/queue.h"

enum {
  // On an H100 an idle stream starts its work after 5 µs, and no kernel takes under 1 µs.
  LEAST_DELAY_NS = 5 * MICROSECOND,
  LEAST_KERNEL_NS = MICROSECOND,
  PAUSE_NS = 25 * MICROSECOND, // a few launches
};

struct held_launch {
  batch_kinship kinship;
  batch_kinship owed_before; // of a batch before it that has no mark, or 0
  uint64_t sequence_before;
};

static void touch(struct outbox *outbox, int64_t now) {
  atomic_store_explicit(&outbox->touched_ns, now, memory_order_relaxed);
}

static void note_sent(struct outbox *outbox, size_t count) {
  outbox->busy_until_ns =
      (int64_t)(larger(outbox->busy_until_ns, now_ns() + LEAST_DELAY_NS) + count * LEAST_KERNEL_NS);
}

static bool needs_mark_before(const struct outbox *outbox, size_t index) {
  batch_kinship owed = outbox->notes.items[index].owed_before;
  for (; owed && index < outbox->notes.count; index++)
    if (outbox->notes.items[index].kinship == owed)
      return false;
  return owed != 0;
}

static void send_run(struct queue *queue, size_t first, size_t end) {
  failure failed = queue->device->plugin->launch_several(
      queue->handle, queue->outbox.launches.items + first, end - first);
  if (failed)
    fault_report(queue->device, failed);
}

static void send(struct queue *queue) {
  struct outbox *outbox = &queue->outbox;
  size_t count = outbox->launches.count;
  void **arguments = outbox->arguments.items;
  FOR_EACH(launch, &outbox->launches) {
    launch->arguments = arguments;
    arguments = launch->argument_count ? arguments + launch->argument_count : arguments;
  }
  size_t first = 0;
  for (size_t index = 0; index < count; index++) {
    if (!needs_mark_before(outbox, index))
      continue;
    if (index > first)
      send_run(queue, first, index);
    first = index;
    queue_mark_lightly_at(queue, outbox->notes.items[index].sequence_before);
  }
  send_run(queue, first, count);
  outbox->launches.count = outbox->arguments.count = outbox->notes.count = 0;
  note_sent(outbox, count);
}

static bool has_paused(const struct outbox *outbox, int64_t now) {
  return now - outbox_touched_ns(outbox) > PAUSE_NS;
}

static void end_streak(struct queue *queue) {
  assert(is_locked(&queue->submit_lock));
  struct outbox *outbox = &queue->outbox;
  if (outbox->launches.count) {
    if (has_paused(outbox, now_ns()))
      outbox->streaks_before_pauses[outbox->pause_count++ % REMEMBERED_PAUSES] = outbox->streak;
    send(queue);
  }
  outbox->streak = 0;
}

static bool expects_pause(const struct outbox *outbox) {
  for (int index = 0; index < REMEMBERED_PAUSES; index++)
    if (outbox->streaks_before_pauses[index] == outbox->streak)
      return true;
  return false;
}

static void pay_unless_kin(struct queue *queue, batch_kinship kinship) {
  struct outbox *outbox = &queue->outbox;
  assert(!outbox->launches.count);
  if (!outbox->owed || outbox->owed == kinship)
    return;
  queue_mark_lightly(queue);
}

static void hold(struct queue *queue, const struct plugin_launch *launch, batch_kinship kinship) {
  struct outbox *outbox = &queue->outbox;
  *APPEND(&outbox->launches) = *launch;
  for (uint32_t index = 0; index < launch->argument_count; index++)
    *APPEND(&outbox->arguments) = launch->arguments[index];
  *APPEND(&outbox->notes) = (struct held_launch){kinship, outbox->owed, queue_submitted(queue)};
  outbox->owed = 0;
}

failure outbox_launch(struct queue *queue, const struct plugin_launch *launch,
                      batch_kinship kinship) {
  assert(is_locked(&queue->submit_lock));
  struct outbox *outbox = &queue->outbox;
  const struct plugin *plugin = queue->device->plugin;
  if (!kinship || !plugin->launch_several) {
    outbox_before_work(queue, kinship);
    return plugin->launch(queue->handle, launch);
  }
  int64_t now = now_ns();
  if (outbox->streak && has_paused(outbox, now))
    end_streak(queue);
  outbox->streak++;
  hold(queue, launch, kinship);
  touch(outbox, now);
  if (now >= outbox->busy_until_ns || outbox->launches.count == MOST_HELD_LAUNCHES ||
      expects_pause(outbox))
    send(queue);
  return NULL;
}

void outbox_before_work(struct queue *queue, batch_kinship kinship) {
  end_streak(queue);
  pay_unless_kin(queue, kinship);
}

void outbox_before_mark(struct queue *queue) {
  end_streak(queue);
  queue->outbox.owed = 0;
  touch(&queue->outbox, 0);
}

void outbox_owe_mark(struct queue *queue, batch_kinship kinship, int64_t now) {
  assert(kinship && is_locked(&queue->submit_lock));
  struct outbox *outbox = &queue->outbox;
  // The batch had no work, or another's came after it. One debt cannot stand for both.
  if (outbox->owed && outbox->owed != kinship) {
    queue_mark_lightly(queue);
    return;
  }
  outbox->owed = kinship;
  touch(outbox, now);
}

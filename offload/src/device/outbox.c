#include "device/outbox.h"

#include "device/progress.h"

#include <string.h>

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

#define DROP_FIRST(list, number)                                                                   \
  if (((list)->count -= (number)))                                                                 \
  memmove((list)->items, (list)->items + (number), (list)->count * sizeof *(list)->items)

enum share {
  SEND_ALL,
  // Stops at an owed mark in the later half, which kin that is yet to come may make needless.
  SEND_AT_LEAST_HALF,
};

static void send(struct queue *queue, enum share share) {
  struct outbox *outbox = &queue->outbox;
  size_t count = outbox->launches.count;
  size_t first = 0;
  size_t end = 0;
  size_t argument_count = 0;
  for (; end < count; end++) {
    if (needs_mark_before(outbox, end)) {
      if (share == SEND_AT_LEAST_HALF && 2 * end >= count)
        break;
      if (end > first)
        send_run(queue, first, end);
      first = end;
      queue_mark_lightly_at(queue, outbox->notes.items[end].sequence_before);
    }
    struct plugin_launch *launch = &outbox->launches.items[end];
    launch->arguments = launch->argument_count ? outbox->arguments.items + argument_count : NULL;
    argument_count += launch->argument_count;
  }
  send_run(queue, first, end);
  DROP_FIRST(&outbox->launches, end);
  DROP_FIRST(&outbox->notes, end);
  DROP_FIRST(&outbox->arguments, argument_count);
  note_sent(outbox, end);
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
    send(queue, SEND_ALL);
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
  outbox->owed = 0;
  touch(outbox, 0);
  queue_mark_lightly_at(queue, queue_submitted(queue));
}

static failure send_alone(struct queue *queue, const struct plugin_launch *launch,
                          batch_kinship kinship) {
  pay_unless_kin(queue, kinship);
  TRY(queue->device->plugin->launch_several(queue->handle, launch, 1));
  note_sent(&queue->outbox, 1);
  return NULL;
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
  // A program with a handler carries on after a refusal, which must then be its construct's error.
  bool must_send_all =
      expects_pause(outbox) || !progress_is_attentive() || tomte_link_has_error_handler();
  bool may_be_idle = now >= outbox->busy_until_ns;
  if (!outbox->launches.count && (must_send_all || may_be_idle))
    return send_alone(queue, launch, kinship);
  hold(queue, launch, kinship);
  touch(outbox, now);
  if (must_send_all || may_be_idle || outbox->launches.count == MOST_HELD_LAUNCHES)
    send(queue, must_send_all ? SEND_ALL : SEND_AT_LEAST_HALF);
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
  // A mark is still owed for a batch that is no kin: either this batch had no work, or the other's
  // came after it. The outbox can remember only one, so one mark is placed now for both.
  if (outbox->owed && outbox->owed != kinship) {
    queue_mark_lightly(queue);
    return;
  }
  outbox->owed = kinship;
  touch(outbox, now);
}

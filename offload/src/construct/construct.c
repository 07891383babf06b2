// A blocking construct waits at each obstacle. A deferred one never makes its thread wait: it
// parks until the ticket is complete, and a helper carries on with it.
#include "construct/construct.h"

#include "base/spares.h"
#include "device/progress.h"
#include "device/wait.h"
#include "program/task_bodies.h"
#include "tomte_checker.h"

struct deferred {
  struct construct construct;
  struct target_task *task;
  struct completion unpark;
  struct helper_job resume;
  // The submitter and the device. The task is complete when both are done with it.
  atomic_int parties;
};

static struct spares spare_records;

#define DEFERRED_OF(pointer, member)                                                               \
  ((struct deferred *)((char *)(pointer) - offsetof(struct deferred, member)))

static void leave(struct deferred *deferred) {
  if (atomic_fetch_sub_explicit(&deferred->parties, 1, memory_order_acq_rel) != 1)
    return;
  struct target_task *task = deferred->task;
  spares_give(&spare_records, deferred);
  tomte_link_target_task_completed(task);
}

static void finish(struct completion *completion) {
  leave(DEFERRED_OF(completion, construct.batch.completion));
}

static void hand_to_helper(struct completion *unpark) {
  struct helper_job *job = &DEFERRED_OF(unpark, unpark)->resume;
  if (!tomte_link_post_job(job))
    job->run(job);
}

static void park(struct deferred *deferred, device_ticket ticket) {
  if (!ticket) {
    hand_to_helper(&deferred->unpark);
    return;
  }
  // Also waits for a seal in progress, whose completion must come before ours.
  ticket_mark(ticket);
  deferred->unpark =
      (struct completion){.sequence = ticket_sequence(ticket), .finish = hand_to_helper};
  progress_expect(device_at(ticket_device(ticket)));
  queue_add_completion(queue_of(ticket), &deferred->unpark);
}

static void advance(struct deferred *deferred) {
  struct construct *construct = &deferred->construct;
  TELL_CHECKER(begin_work, construct->request.location, false);
  struct obstacle obstacle = stages_advance(construct);
  TELL_CHECKER(end_work);
  if (obstructed(obstacle) && !obstacle.failed) {
    park(deferred, obstacle.ticket);
    return;
  }
  bool releases_early = !construct->maps.stages_exposed_results;
  device_ticket ticket = stages_seal(construct, finish);
  OBSERVE(tool_target_end(&construct->observed));
  if (obstacle.failed)
    tomte_link_error(construct->request.location, "%s", obstacle.failed);
  if (!ticket)
    leave(deferred);
  else if (releases_early)
    tomte_link_target_task_submitted(deferred->task, ticket);
  leave(deferred);
}

static void resume(struct helper_job *job) {
  struct deferred *deferred = DEFERRED_OF(job, resume);
  deferred->construct.maps.may_block = true;
  advance(deferred);
}

static void run_deferred(struct device *device, const struct construct_request *request,
                         struct target_task *task) {
  struct deferred *deferred = spares_take(&spare_records, sizeof *deferred);
  stages_init(&deferred->construct, device, request, true);
  deferred->task = task;
  deferred->resume.run = resume;
  atomic_init(&deferred->parties, 2);
  for (size_t index = tomte_link_target_task_after_count(task); index-- > 0;)
    batch_order_after(&deferred->construct.batch, tomte_link_target_task_after(task, index));
  tomte_link_target_task_hold(task);
  advance(deferred);
}

static void run_blocking(struct device *device, const struct construct_request *request) {
  struct construct construct;
  stages_init(&construct, device, request, false);
  TELL_CHECKER(begin_work, request->location, !request->nowait);
  struct obstacle obstacle;
  while ((obstacle = stages_advance(&construct)).ticket)
    wait_for_ticket(obstacle.ticket);
  if (stages_seal(&construct, NULL))
    batch_wait(&construct.batch);
  OBSERVE(tool_target_end(&construct.observed));
  TELL_CHECKER(end_work);
  if (obstacle.failed)
    tomte_link_error(request->location, "%s", obstacle.failed);
}

void construct_run(struct device *device, const struct construct_request *request) {
  struct target_task *task =
      request->nowait && device->plugin->is_asynchronous ? tomte_link_target_task() : NULL;
  if (task)
    task_bodies_declare(tomte_link_target_task_body(task));
  if (task && progress_is_possible())
    run_deferred(device, request, task);
  else
    run_blocking(device, request);
}

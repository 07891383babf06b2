// A blocking construct waits at each obstacle. A deferred one parks instead, and a helper carries
// on with it when the obstacle has gone.
//
// The thread that submits a deferred construct still waits in these cases: while the device is
// opened or an image loaded, while another thread owns a mapping, when too much staging memory is
// in flight, when memory has run out, and for a kernel that mapping/reach.h must see to its end.
#include "construct/construct.h"

#include "base/spares.h"
#include "construct/ahead.h"
#include "device/lead.h"
#include "device/progress.h"
#include "device/wait.h"
#include "tomte_checker.h"

#include <string.h>

// The caller's request, and after it its arguments, for a construct that has had to park.
struct saved_request {
  struct construct_request request;
  max_align_t arguments[];
};

struct deferred {
  struct target_task *task;
  struct saved_request *saved; // or NULL
  // Starts at 2, for the submitter and the device. Whichever is done last completes the task.
  atomic_int parties;
  struct completion unpark;
  struct helper_job resume;
  struct construct construct;
};

static struct spares spare_records;

static void leave(struct deferred *deferred) {
  if (atomic_fetch_sub_explicit(&deferred->parties, 1, memory_order_acq_rel) != 1)
    return;
  struct target_task *task = deferred->task;
  if (deferred->saved)
    free(deferred->saved);
  spares_give(&spare_records, deferred);
  tomte_link_target_task_completed(task);
}

static void finish(struct completion *completion) {
  leave(CONTAINER_OF(completion, struct deferred, construct.batch.completion));
}

static void hand_to_helper(struct completion *unpark) {
  struct helper_job *job = &CONTAINER_OF(unpark, struct deferred, unpark)->resume;
  if (!tomte_link_post_job(job))
    job->run(job);
}

static void save_request(struct deferred *deferred) {
  const struct construct_request *request = deferred->construct.request;
  struct saved_request *saved = deferred->saved =
      host_allocate(sizeof *saved + request->arguments_size);
  saved->request = *request;
  saved->request.arguments = memcpy(saved->arguments, request->arguments, request->arguments_size);
  deferred->construct.request = &saved->request;
}

static void park(struct deferred *deferred, struct obstacle obstacle) {
  if (!deferred->saved)
    save_request(deferred);
  if (obstacle.kind == OBSTACLE_BULK) {
    hand_to_helper(&deferred->unpark);
    return;
  }
  assert(obstacle.kind == OBSTACLE_TICKET);
  device_ticket ticket = obstacle.ticket;
  // Also waits for a seal in progress, whose completion must come before ours.
  ticket_mark(ticket);
  deferred->unpark =
      (struct completion){.sequence = ticket_sequence(ticket), .finish = hand_to_helper};
  progress_expect(device_at(ticket_device(ticket)));
  queue_add_completion(queue_of(ticket), &deferred->unpark);
}

// False if it has parked.
static bool advance(struct deferred *deferred) {
  struct construct *construct = &deferred->construct;
  const char *location = construct->request->location;
  TELL_CHECKER(begin_work, -1, location, false);
  struct obstacle obstacle = stages_advance(construct);
  TELL_CHECKER(end_work);
  if (obstacle.kind != OBSTACLE_NONE && obstacle.kind != OBSTACLE_FAILURE) {
    park(deferred, obstacle);
    return false;
  }
  bool releases_successors = construct->transaction.successors == SUCCESSORS_AFTER_SUBMISSION;
  device_ticket ticket = stages_seal(construct, finish);
  OBSERVE(tool_target_end(&construct->observed));
  if (obstacle.kind == OBSTACLE_FAILURE)
    tomte_link_error(location, "%s", obstacle.failed);
  if (!ticket)
    leave(deferred);
  else if (releases_successors)
    tomte_link_target_task_submitted(deferred->task, ticket);
  leave(deferred);
  return true;
}

static void resume(struct helper_job *job) {
  struct deferred *deferred = CONTAINER_OF(job, struct deferred, resume);
  deferred->construct.transaction.thread = THREAD_MAY_WAIT;
  advance(deferred);
}

static bool run_deferred(struct device *device, const struct construct_request *request) {
  USING_QUEUES(device);
  struct deferred *deferred = spares_take(&spare_records, sizeof *deferred);
  struct target_task *task = deferred->task = request->task;
  deferred->saved = NULL;
  deferred->resume.run = resume;
  atomic_init(&deferred->parties, 2);
  stages_init(&deferred->construct, device, request, true);
  for (size_t index = tomte_link_target_task_after_count(task); index-- > 0;)
    batch_order_after(&deferred->construct.batch, tomte_link_target_task_after(task, index));
  // Most tools time each construct by itself.
  if (tomte_link_settings()->runs_ahead && !OBSERVED_EXACTLY && !tomte_link_checker)
    deferred->construct.batch.kinship = tomte_link_target_task_kinship(task);
  tomte_link_target_task_hold(task);
  return advance(deferred);
}

static failure run_blocking(struct device *device, const struct construct_request *request) {
  USING_QUEUES(device);
  struct construct on_stack;
  struct construct *construct = ahead_begin(device, request);
  if (!construct)
    stages_init(construct = &on_stack, device, request, false);
  TELL_CHECKER(begin_work, device->number, request->location, !request->nowait);
  struct obstacle obstacle;
  while ((obstacle = stages_advance(construct)).kind == OBSTACLE_TICKET)
    wait_for_ticket(obstacle.ticket);
  assert(obstacle.kind == OBSTACLE_NONE || obstacle.kind == OBSTACLE_FAILURE);
  if (construct->may_run_ahead) {
    ahead_finish(construct, obstacle.kind == OBSTACLE_FAILURE);
  } else {
    if (stages_seal(construct, NULL))
      batch_wait(&construct->batch);
    OBSERVE(tool_target_end(&construct->observed));
  }
  TELL_CHECKER(end_work);
  return obstacle.kind == OBSTACLE_FAILURE ? obstacle.failed : NULL;
}

bool construct_run(struct device *device, const struct construct_request *request) {
  assert(!request->task || device->plugin->is_asynchronous);
  if (request->task && progress_is_possible())
    return run_deferred(device, request);
  failure failed = run_blocking(device, request);
  if (failed)
    tomte_link_error(request->location, "%s", failed);
  return true;
}

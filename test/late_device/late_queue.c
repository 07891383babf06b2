// Each queue is a thread that dawdles at random. One lock guards them all.
#include "late.h"

#include "base/basics.h"
#include "host/region.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ONE_DELAY_IN = 8, LONGEST_DELAY_US = 300 };

struct plugin_stamp {
  int64_t time_ns;
};

struct operation {
  struct operation *next;
  enum { COPY, LAUNCH, FAULT, MARK, FOLLOW, STAMP, END } kind;
  struct plugin_copy copy;
  struct plugin_launch launch;
  struct late_queue *other;
  uint64_t sequence;
  struct plugin_stamp *stamp;
};

struct late_queue {
  pthread_t thread;
  pthread_cond_t has_work;
  struct operation *first, **end;
  uint64_t marked;
  _Atomic uint64_t reached;
  unsigned seed;
};

static pthread_mutex_t queues_lock = LOCK_INITIALIZER;
static pthread_cond_t mark_reached = PTHREAD_COND_INITIALIZER;
static atomic_bool faulted;

static struct late_queue *late(struct plugin_queue *queue) { return (struct late_queue *)queue; }

static plugin_error add(struct plugin_queue *handle, struct operation operation) {
  struct late_queue *queue = late(handle);
  plugin_error error = operation.kind == END ? NULL : late_sabotage();
  if (error) {
    free(operation.launch.arguments);
    return error;
  }
  lock(&queues_lock);
  if (operation.kind == MARK) {
    late_require(operation.sequence > queue->marked, "marks rise");
    queue->marked = operation.sequence;
  }
  if (operation.kind == FOLLOW)
    late_require(operation.sequence <= operation.other->marked, "follow only what is marked");
  *queue->end = host_duplicate(&operation, sizeof operation);
  queue->end = &(*queue->end)->next;
  pthread_cond_signal(&queue->has_work);
  unlock(&queues_lock);
  return NULL;
}

static struct operation *take(struct late_queue *queue) {
  lock(&queues_lock);
  while (!queue->first || faulted)
    pthread_cond_wait(&queue->has_work, &queues_lock);
  struct operation *operation = queue->first;
  if (!(queue->first = operation->next))
    queue->end = &queue->first;
  while (operation->kind == FOLLOW && operation->other->reached < operation->sequence)
    pthread_cond_wait(&mark_reached, &queues_lock);
  unlock(&queues_lock);
  return operation;
}

static void perform(struct late_queue *queue, struct operation *operation) {
  const struct plugin_copy *copy = &operation->copy;
  for (size_t row = 0; operation->kind == COPY && row < copy->rows; row++)
    memcpy((char *)copy->to + row * copy->to_pitch,
           (const char *)copy->from + row * copy->from_pitch, copy->size);
  if (operation->kind == LAUNCH)
    host_region_run(&operation->launch);
  if (operation->kind == STAMP)
    operation->stamp->time_ns = now_ns();
  if (operation->kind == FAULT)
    faulted = true;
  if (operation->kind == MARK) {
    lock(&queues_lock);
    queue->reached = operation->sequence;
    pthread_cond_broadcast(&mark_reached);
    unlock(&queues_lock);
  }
}

static void *work(void *argument) {
  struct late_queue *queue = argument;
  for (bool ended = false; !ended;) {
    struct operation *operation = take(queue);
    if (rand_r(&queue->seed) % ONE_DELAY_IN == 0)
      usleep(rand_r(&queue->seed) % LONGEST_DELAY_US);
    perform(queue, operation);
    ended = operation->kind == END;
    free(operation->launch.arguments);
    free(operation);
  }
  return NULL;
}

plugin_error late_create_queue(struct plugin_device *device, struct plugin_queue **handle) {
  (void)device;
  static atomic_uint created;
  plugin_error error = late_sabotage();
  if (error)
    return error;
  struct late_queue *queue = host_allocate_zeroed(1, sizeof *queue);
  pthread_cond_init(&queue->has_work, NULL);
  queue->end = &queue->first;
  queue->seed = late_setting("LATE_SEED", 1) * 1000 + created++;
  *handle = (struct plugin_queue *)queue;
  return pthread_create(&queue->thread, NULL, work, queue) ? "pthread_create failed" : NULL;
}

void late_destroy_queue(struct plugin_queue *queue) {
  late_require(late(queue)->reached == late(queue)->marked, "destroy only idle queues");
  add(queue, (struct operation){.kind = END});
  pthread_join(late(queue)->thread, NULL);
  free(queue);
}

plugin_error late_copy(struct plugin_queue *queue, const struct plugin_copy *copy) {
  static const char *const directions[] = {"to the device", "to the host", "on the device",
                                           "from a peer"};
  const void *host = copy->direction == COPY_TO_HOST ? copy->to : copy->from;
  late_require(copy->direction == COPY_ON_DEVICE || copy->direction == COPY_FROM_PEER ||
                   late_is_pinned(NULL, host, copy->size * copy->rows),
               "the host side of a copy is pinned");
  if (late_setting("LATE_LOG", 0))
    (void)fprintf(stderr, "late: copy %s, %zu x %zu bytes\n", directions[copy->direction],
                  copy->rows, copy->size);
  return add(queue, (struct operation){.kind = COPY, .copy = *copy});
}

plugin_error late_launch(struct plugin_queue *queue, const struct plugin_launch *launch) {
  static atomic_long launches;
  long number = ++launches;
  if (late_setting("LATE_LOG", 0))
    (void)fprintf(stderr, "late: launch\n");
  if (number == late_setting("LATE_REFUSED_LAUNCH", 0))
    return "the late device was told to refuse it";
  struct operation operation = {
      .kind = number == late_setting("LATE_FAULTY_LAUNCH", 0) ? FAULT : LAUNCH, .launch = *launch};
  operation.launch.arguments =
      host_duplicate(launch->arguments, launch->argument_count * sizeof *launch->arguments);
  return add(queue, operation);
}

plugin_error late_mark(struct plugin_queue *queue, uint64_t sequence) {
  return add(queue, (struct operation){.kind = MARK, .sequence = sequence});
}

uint64_t late_reached(struct plugin_queue *queue) { return late(queue)->reached; }

plugin_error late_follow(struct plugin_queue *queue, struct plugin_queue *other,
                         uint64_t sequence) {
  return add(queue, (struct operation){.kind = FOLLOW, .other = late(other), .sequence = sequence});
}

plugin_error late_check(struct plugin_queue *queue) {
  (void)queue;
  return faulted ? "the late device was told to fault" : NULL;
}

plugin_error late_stamp(struct plugin_queue *queue, struct plugin_stamp **stamp) {
  if (late_setting("LATE_NO_STAMPS", 0))
    return "the late device was told to refuse it";
  *stamp = host_allocate_zeroed(1, sizeof **stamp);
  return add(queue, (struct operation){.kind = STAMP, .stamp = *stamp});
}

plugin_error late_read_stamps(struct plugin_device *device, struct plugin_stamp *const *stamps,
                              int count, int64_t *times_ns) {
  (void)device;
  for (int index = 0; index < count; index++) {
    late_require(stamps[index]->time_ns != 0, "read only stamps that have been passed");
    times_ns[index] = stamps[index]->time_ns;
    free(stamps[index]);
  }
  return NULL;
}

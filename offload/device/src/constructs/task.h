// Explicit tasks. The thread that creates a task runs it at once, unless it depends on a detached
// task whose event is still to come.
#ifndef TOMTE_DEVICE_TASK_H
#define TOMTE_DEVICE_TASK_H

#include "team/record.h"

// The start of the compiler's record of a task. Its private variables follow.
struct task_data {
  void *shareds;
  int32_t (*run)(int32_t level, struct task_data *data);
  int32_t part; // where an untied task goes on
  int32_t (*destroy)(int32_t level, struct task_data *data);
  uint64_t priority;
};

struct dependence {
  uintptr_t address;
  size_t size;
  uint8_t kind;
};

enum task_stage { TASK_NEW, TASK_BLOCKED, TASK_RUNNING, TASK_AWAITS_EVENT };

// Lies just before the task_data.
struct task {
  _Alignas(16) struct task_state state; // the task's own, and while it runs, the thread's former
  size_t size;                          // of the whole allocation
  bool has_destructors;
  bool has_next_part;

  // For task_graph.c.
  bool awaits_event;
  bool is_listed;
  uint8_t stage; // enum task_stage
  uint16_t taskgroups;
  uint32_t creator;
  const struct task *parent;
  struct task *next;
  struct dependence *dependences;
  size_t dependence_count;
};

INLINE struct task *task_of(struct task_data *data) { return (struct task *)data - 1; }
INLINE struct task_data *task_data_of(struct task *task) { return (struct task_data *)(task + 1); }

// Makes the task current, or if it is current, makes its predecessor current again.
INLINE void task_switch(struct task *task) {
  struct task_state *current = task_state_in(records_if_any(), thread_level());
  struct task_state other = task->state;
  task->state = *current;
  *current = other;
}

// An untied task returns at each scheduling point, after submitting itself again.
INLINE void task_finish_parts(struct task *task, int32_t level) {
  struct task_data *data = task_data_of(task);
  while (task->has_next_part) {
    task->has_next_part = false;
    data->run(level, data);
  }
  if (task->has_destructors)
    data->destroy(level, data);
}

INLINE void task_run(struct task *task, int32_t level) {
  task_switch(task);
  task->has_next_part = true;
  task_finish_parts(task, level);
  task_switch(task);
}

// Returns true if the task may run now. Otherwise it runs when its last predecessor completes.
bool tomte_task_admit(struct task *task, const struct dependence *dependences, size_t count);

// Call once an admitted task has run. It is freed when it is complete.
void tomte_task_retire(struct task *task);

void tomte_task_fulfill(struct task *task);

// Waits for the current task's children: those that the dependences name, or all if NULL.
void tomte_wait_for_children(const struct dependence *dependences, size_t count);
void tomte_wait_for_taskgroup(void);

#endif

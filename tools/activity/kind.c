#include "activity/kind.h"

const char *activity_name(enum activity_kind kind) {
  static const char *const names[ACTIVITY_KINDS] = {
      [ACTIVITY_NONE] = "nothing",
      [ACTIVITY_INITIAL] = "initial task",
      [ACTIVITY_FORK] = "fork",
      [ACTIVITY_PARALLEL] = "parallel",
      [ACTIVITY_TEAMS] = "teams",
      [ACTIVITY_LOOP] = "loop",
      [ACTIVITY_DISTRIBUTE] = "distribute",
      [ACTIVITY_SECTIONS] = "sections",
      [ACTIVITY_SINGLE] = "single",
      [ACTIVITY_MASKED] = "masked",
      [ACTIVITY_TASKLOOP] = "taskloop",
      [ACTIVITY_TASK] = "task",
      [ACTIVITY_TARGET_TASK] = "target task",
      [ACTIVITY_TARGET] = "target",
      [ACTIVITY_ENTER_DATA] = "enter data",
      [ACTIVITY_EXIT_DATA] = "exit data",
      [ACTIVITY_UPDATE] = "target update",
      [ACTIVITY_KERNEL] = "kernel",
      [ACTIVITY_COPY_TO_DEVICE] = "copy to device",
      [ACTIVITY_COPY_TO_HOST] = "copy to host",
      [ACTIVITY_COPY_ON_DEVICES] = "copy on devices",
      [ACTIVITY_BARRIER] = "barrier",
      [ACTIVITY_JOIN] = "join",
      [ACTIVITY_TASKWAIT] = "taskwait",
      [ACTIVITY_TASKGROUP] = "taskgroup wait",
      [ACTIVITY_LOCK] = "lock wait",
      [ACTIVITY_CRITICAL] = "critical wait",
      [ACTIVITY_ATOMIC] = "atomic wait",
      [ACTIVITY_ORDERED] = "ordered wait",
  };
  return names[kind];
}

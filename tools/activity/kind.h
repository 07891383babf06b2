// The things that a thread can be doing.
#pragma once

#include <stdbool.h>

enum activity_kind {
  ACTIVITY_NONE,
  ACTIVITY_INITIAL,
  ACTIVITY_FORK, // the whole of a region, on the thread that meets it; only a profile has these
  // Shared by a team.
  ACTIVITY_PARALLEL,
  ACTIVITY_TEAMS,
  ACTIVITY_LOOP,
  ACTIVITY_DISTRIBUTE,
  ACTIVITY_SECTIONS,
  // Done by one thread.
  ACTIVITY_SINGLE,
  ACTIVITY_MASKED,
  ACTIVITY_TASKLOOP,
  ACTIVITY_TASK,
  ACTIVITY_TARGET_TASK,
  // Target constructs.
  ACTIVITY_TARGET,
  ACTIVITY_ENTER_DATA,
  ACTIVITY_EXIT_DATA,
  ACTIVITY_UPDATE,
  // Their parts.
  ACTIVITY_KERNEL,
  ACTIVITY_COPY_TO_DEVICE,
  ACTIVITY_COPY_TO_HOST,
  ACTIVITY_COPY_ON_DEVICES,
  // Waits. Only tasks can run inside them.
  ACTIVITY_BARRIER,
  ACTIVITY_JOIN,
  ACTIVITY_TASKWAIT,
  ACTIVITY_TASKGROUP,
  ACTIVITY_LOCK,
  ACTIVITY_CRITICAL,
  ACTIVITY_ATOMIC,
  ACTIVITY_ORDERED,
  ACTIVITY_KINDS,
};

const char *activity_name(enum activity_kind kind);

static inline bool activity_is_shared(enum activity_kind kind) {
  return kind >= ACTIVITY_PARALLEL && kind <= ACTIVITY_SECTIONS;
}
static inline bool activity_divides_work(enum activity_kind kind) {
  return kind >= ACTIVITY_LOOP && kind <= ACTIVITY_MASKED;
}
static inline bool activity_is_task(enum activity_kind kind) {
  return kind == ACTIVITY_TASK || kind == ACTIVITY_TARGET_TASK;
}
static inline bool activity_is_region(enum activity_kind kind) {
  return kind == ACTIVITY_PARALLEL || kind == ACTIVITY_TEAMS;
}
static inline bool activity_is_implicit_task(enum activity_kind kind) {
  return kind == ACTIVITY_INITIAL || activity_is_region(kind);
}
static inline bool activity_has_children(enum activity_kind kind) {
  return activity_is_implicit_task(kind) || activity_is_task(kind);
}
static inline bool activity_is_target(enum activity_kind kind) {
  return kind >= ACTIVITY_TARGET && kind <= ACTIVITY_UPDATE;
}
static inline bool activity_is_copy(enum activity_kind kind) {
  return kind >= ACTIVITY_COPY_TO_DEVICE && kind <= ACTIVITY_COPY_ON_DEVICES;
}
static inline bool activity_is_wait(enum activity_kind kind) { return kind >= ACTIVITY_BARRIER; }
static inline bool activity_is_barrier(enum activity_kind kind) {
  return kind == ACTIVITY_BARRIER || kind == ACTIVITY_JOIN;
}
static inline bool activity_is_lock(enum activity_kind kind) { return kind >= ACTIVITY_LOCK; }

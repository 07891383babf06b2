// What a process's totals add up to.
#pragma once

#include "activity/kind.h"
#include "report/recording.h"

#include <stdio.h>

enum part {
  PART_SERIAL,
  PART_PARALLEL_WORK,
  PART_WAITING,
  PART_OVERHEAD,
  PART_KERNELS,
  PART_COPIES,
  PARTS,
};
extern const char *const part_names[PARTS];

struct caller {
  const char *name;
  uint64_t count;
  int64_t time;
};

// One kind of activity at one place. Times are in nanoseconds.
struct row {
  enum activity_kind kind;
  const struct place *place;
  const char *variable; // of a copy, or NULL
  uint64_t count;
  int64_t time;        // its share of the wall time, or a device's own time
  int64_t thread_time; // summed over the threads
  uint64_t bytes;

  // Of what a whole team meets.
  int64_t waited; // a part of `thread_time`
  // That of all threads, of the busiest and of the average one. For a barrier it is the work since
  // the barrier before.
  int64_t work, most_work, mean_work;
  // Of a region.
  int64_t work_time; // the part of `time` in which the average thread worked
  int64_t crowded_time, spare_time;
  int most_requested;
  LIST(struct caller) callers; // the longest first; none if they would tell nothing
  // Of a barrier: the last construct that divided work before it.
  enum activity_kind last_kind;
  const struct place *last_place;
  bool was_static;
  int64_t tasks, task_time; // that were part of `work`

  const struct kernel_shape *shape; // of a kernel on a GPU
  uint32_t unchanged, changed;      // of the uploads that were examined
};

struct finding {
  const char *topic;
  const struct place *place;
  int64_t saving; // an estimate
  char *problem, *advice;
};

struct profile {
  struct process *process;
  int64_t wall_time;
  int64_t parts[PARTS];
  LIST(struct row) rows;         // the longest first
  LIST(struct finding) findings; // the largest saving first
};

struct profile profile_of(struct process *process);
void profile_free(struct profile *profile);

// The most by which `factor` times the cores could speed the program up. It may be INFINITY.
double profile_speedup(const struct profile *profile, double factor);
// One minus the mean thread's work over the busiest thread's.
double row_imbalance(const struct row *row);
// The share of the device's room for threads that the kernel's teams can fill at once.
double shape_occupancy(const struct kernel_shape *shape);

void profile_write_text(FILE *out, struct process *processes, size_t count);
void profile_write_json(FILE *out, struct process *processes, size_t count);

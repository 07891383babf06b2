#include "report/profile.h"

#include "report/findings.h"
#include "report/rows.h"

#include <sys/param.h>

const char *const part_names[PARTS] = {"serial",           "parallel work", "waiting",
                                       "runtime overhead", "kernels",       "copies"};

static int64_t time_in(const struct profile *profile, bool (*suits)(enum activity_kind)) {
  int64_t time = 0;
  FOR_EACH(row, &profile->rows) { time += suits(row->kind) ? row->time : 0; }
  return time;
}

static bool is_kernel(enum activity_kind kind) { return kind == ACTIVITY_KERNEL; }

// Charges the time for which devices were busy first to the host's time in target constructs, and
// then to its waiting. What is left of the time in target constructs becomes overhead.
static void charge_device(struct profile *profile, int64_t in_targets) {
  int64_t *parts = profile->parts;
  int64_t kernels = time_in(profile, is_kernel),
          busy = kernels + time_in(profile, activity_is_copy);
  int64_t awaited = MIN(busy, in_targets + parts[PART_WAITING]);
  parts[PART_KERNELS] = busy ? (int64_t)((double)awaited * (double)kernels / (double)busy) : 0;
  parts[PART_COPIES] = awaited - parts[PART_KERNELS];
  parts[PART_WAITING] -= MAX(awaited - in_targets, 0);
}

static void divide_wall_time(struct profile *profile) {
  const struct process *process = profile->process;
  int64_t uses[TIME_USES] = {0}, in_constructs = 0;
  FOR_EACH(item, &process->records) {
    if ((*item)->type != RECORD_USES)
      continue;
    const struct time_uses *own = record_appendix(*item);
    for (int use = 0; use < TIME_USES; use++)
      uses[use] += own->times[use];
    if (own->use != USE_UNCOUNTED)
      uses[own->use] += MAX(process->end - own->since, 0) / own->team_size;
    in_constructs += stopwatch_read(own->in_constructs, process->end);
  }
  // Where several of the program's threads are in constructs at once, they share that time.
  int64_t not_serial =
      MIN(stopwatch_read(process->times->in_constructs, process->end), profile->wall_time);
  int64_t whole = MAX(in_constructs, uses[USE_WORK] + uses[USE_WAIT] + uses[USE_DEVICE]);
  double scale = whole ? (double)not_serial / (double)whole : 0;
  int64_t *parts = profile->parts;
  parts[PART_SERIAL] = profile->wall_time - not_serial;
  parts[PART_PARALLEL_WORK] = (int64_t)(scale * (double)uses[USE_WORK]);
  parts[PART_WAITING] = (int64_t)(scale * (double)uses[USE_WAIT]);
  charge_device(profile, (int64_t)(scale * (double)uses[USE_DEVICE]));
  parts[PART_OVERHEAD] = not_serial - parts[PART_PARALLEL_WORK] - parts[PART_WAITING] -
                         parts[PART_KERNELS] - parts[PART_COPIES];
}

struct profile profile_of(struct process *process) {
  int64_t paused = stopwatch_read(process->times->paused, process->end);
  struct profile profile = {process, .wall_time = MAX(process->end - process->begin - paused, 1)};
  rows_gather(&profile);
  divide_wall_time(&profile);
  findings_gather(&profile);
  return profile;
}

void profile_free(struct profile *profile) {
  FOR_EACH(row, &profile->rows) { free(row->callers.items); }
  FOR_EACH(finding, &profile->findings) {
    free(finding->problem);
    free(finding->advice);
  }
  free(profile->rows.items);
  free(profile->findings.items);
}

// Amdahl's law, with waiting taken to shrink along with the work.
double profile_speedup(const struct profile *profile, double factor) {
  double divisible = (double)(profile->parts[PART_PARALLEL_WORK] + profile->parts[PART_WAITING]);
  double wall = (double)profile->wall_time;
  return wall / MAX(wall - divisible + divisible / factor, 1);
}

double row_imbalance(const struct row *row) {
  return row->most_work > 0 ? 1 - (double)row->mean_work / (double)row->most_work : 0;
}

double shape_occupancy(const struct kernel_shape *shape) {
  return (double)shape->resident_teams * shape->threads / MAX(shape->device_threads, 1);
}

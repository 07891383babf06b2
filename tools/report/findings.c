#include "report/findings.h"

#include "report/amounts.h"

#include <sys/param.h>

enum {
  // A finding must promise a 25th of the wall time, and this long.
  PART_WORTH_SAVING = 25,
  LEAST_SAVING_NS = 1000000,
  // With less work for each thread, starting and ending a region is a large part of it.
  SMALL_REGION_NS = 10000,
  // A region that is briefer than this on one thread may have been kept serial on purpose.
  LARGE_REGION_NS = 100000,
  // Twice the wait that is measured at a free lock, which is only the cost of timing it.
  CONTENDED_WAIT_NS = 200,
  // A thread that creates so many before each barrier has divided its work already.
  MANY_TASKS = 100,
  // No kernel is much briefer than this, however it fills the device.
  BRIEF_KERNEL_NS = 10000,
  // With so many, less than a quarter of a multiprocessor's threads can run.
  MANY_REGISTERS = 129,
  // What a limit on its registers gave RSBench, in percent.
  GAIN_FROM_FEWER_REGISTERS = 15,
};

// Takes ownership of the texts.
static void add(struct profile *profile, struct finding finding) {
  if (finding.saving >= MAX(profile->wall_time / PART_WORTH_SAVING, LEAST_SAVING_NS)) {
    finding.saving = MIN(finding.saving, profile->wall_time);
    *APPEND(&profile->findings) = finding;
    return;
  }
  free(finding.problem);
  free(finding.advice);
}

static const char *advice_on_imbalance(const struct row *barrier) {
  bool follows_loop = barrier->last_kind == ACTIVITY_LOOP;
  if (!follows_loop && 2 * barrier->task_time > barrier->work)
    return "Too few tasks are ready at a time. Split the long ones, or remove dependences and "
           "waits between them.";
  if (!follows_loop && barrier->tasks >= (int64_t)barrier->count * MANY_TASKS)
    return "The team runs tasks faster than they are created. Make them fewer and larger, or "
           "create them on several threads.";
  if (barrier->last_kind == ACTIVITY_NONE)
    return "If a loop with a static schedule comes before it, give that schedule(dynamic, N) or "
           "schedule(guided). Otherwise divide the work more evenly.";
  if (barrier->was_static)
    return "Use schedule(dynamic, N) or schedule(guided), or schedule(static, 1) if the cost rises "
           "or falls steadily.";
  if (follows_loop)
    return "Use smaller chunks, or put the longest iterations first.";
  return "Divide that work into tasks, or let the other threads go on with nowait.";
}

// Only what the same threads lose time after time counts, so noise does not.
static void find_imbalance(struct profile *profile, const struct row *barrier) {
  const char *where = barrier->was_static                   ? "under a static schedule"
                      : barrier->last_kind == ACTIVITY_LOOP ? "in this loop"
                      : barrier->last_kind != ACTIVITY_NONE ? "in this construct"
                      : barrier->kind == ACTIVITY_JOIN      ? "before this region ends"
                                                            : "before this barrier";
  if (row_imbalance(barrier) < 0.1)
    return;
  add(profile,
      (struct finding){
          "imbalance", barrier->last_place ?: barrier->place,
          MIN(barrier->most_work - barrier->mean_work, barrier->time),
          new_text("The work is uneven %s: the busiest thread has %s, and the average one %s.",
                   where, amount_of_time(barrier->most_work).text,
                   amount_of_time(barrier->mean_work).text),
          new_text("%s", advice_on_imbalance(barrier))});
}

static bool is_small(const struct row *region) {
  return region->work_time < (int64_t)region->count * SMALL_REGION_NS;
}

static void find_small_region(struct profile *profile, const struct row *region) {
  if (!is_small(region) || region->count < 100 || 4 * region->work_time > 3 * region->time)
    return;
  add(profile,
      (struct finding){
          "small regions", region->place, region->time - region->work_time,
          new_text("This region is too small to pay: it ran %lu times, and each time a thread "
                   "worked for %s of its %s.",
                   region->count, amount_of_time(region->work_time / (int64_t)region->count).text,
                   amount_of_time(region->time / (int64_t)region->count).text),
          new_text("Move `parallel` out to an enclosing loop, merge it with its neighbours, or "
                   "keep small cases serial with an `if` clause.")});
}

static void find_one_thread(struct profile *profile, const struct row *region) {
  if (region->spare_time < (int64_t)region->count * LARGE_REGION_NS)
    return;
  const char *advice =
      region->most_requested > 1
          ? "It asked for more. If it is inside another region, raise OMP_MAX_ACTIVE_LEVELS or "
            "give that one more threads. Otherwise look at OMP_THREAD_LIMIT and OMP_DYNAMIC."
          : "It asked for one. Look at OMP_NUM_THREADS, omp_set_num_threads, and its `if` and "
            "`num_threads` clauses.";
  add(profile, (struct finding){"one thread", region->place, region->spare_time,
                                new_text("This region got one thread, while most of the %d CPUs "
                                         "had nothing to do.",
                                         profile->process->times->cpus),
                                new_text("%s", advice)});
}

static void find_contended_lock(struct profile *profile, const struct row *wait) {
  const char *advice =
      wait->kind == ACTIVITY_ORDERED
          ? "Move work out of the ordered part, or keep the results and put them in order later."
          : "Move work out of the protected part, use a reduction or a copy for each thread, or "
            "give each part of the data a lock of its own.";
  if (wait->thread_time < (int64_t)wait->count * CONTENDED_WAIT_NS)
    return;
  add(profile, (struct finding){"contended lock", wait->place, wait->time,
                                new_text("Threads queue up here: they waited for %s in all, over "
                                         "%lu turns.",
                                         amount_of_time(wait->thread_time).text, wait->count),
                                new_text("%s", advice)});
}

// The share of a region's crowded time that would go if the region took only `needed`.
static int64_t crowded_time_beyond(const struct row *region, int64_t needed) {
  return (int64_t)((double)region->crowded_time *
                   MAX(1 - (double)needed / (double)region->time, 0));
}

// Returns whether there is such a finding. It would explain long waits and costly regions too.
static bool find_oversubscription(struct profile *profile) {
  const struct process_times *times = profile->process->times;
  const struct row *worst = NULL;
  int64_t lost = 0, lost_by_cpus = 0;
  FOR_EACH(row, &profile->rows) {
    if (!row->crowded_time)
      continue;
    lost += crowded_time_beyond(row, row->work_time);
    lost_by_cpus += crowded_time_beyond(row, MAX(row->work_time, row->work / times->cpus));
    worst = worst && worst->crowded_time >= row->crowded_time ? worst : row;
  }
  if (!worst)
    return false;
  // A program's own spin loops look like work, so the profile cannot tell which case this is.
  const char *doubt = 2 * lost_by_cpus > lost
                          ? ""
                          : " The program's code kept the CPUs busy meanwhile, so the gain is "
                            "small unless that code has spin loops of its own, as MKL does.";
  size_t before = profile->findings.count;
  add(profile,
      (struct finding){
          "oversubscription", worst->place, lost,
          new_text("Up to %d threads took turns on %d CPU%s, and waited for each other.%s",
                   times->most_threads, times->cpus, plural(times->cpus), doubt),
          new_text("Lower OMP_NUM_THREADS or num_threads until all the teams that run at once "
                   "have %d thread%s between them.",
                   times->cpus, plural(times->cpus))});
  return profile->findings.count > before;
}

static void find_idle_device(struct profile *profile, const struct row *kernel) {
  const struct kernel_shape *shape = kernel->shape;
  double filled = (double)shape->teams / MAX(shape->resident_teams, 1);
  if (filled > 0.25)
    return;
  int64_t saving =
      (int64_t)((double)(kernel->time - (int64_t)kernel->count * BRIEF_KERNEL_NS) * (1 - filled));
  char *problem = new_text(
      "This kernel leaves the GPU idle: it has %u team%s of %u thread%s, and there is room "
      "for %u teams.",
      shape->teams, plural(shape->teams), shape->threads, plural(shape->threads),
      shape->resident_teams);
  // With fewer teams than it asked for, its loop has no work for more.
  bool is_held_by_clause = shape->requested_teams > 1 && shape->teams >= shape->requested_teams;
  const char *advice =
      is_held_by_clause ? "Remove its num_teams clause. If its loop has no more iterations than "
                          "these threads, also give it more, as with collapse."
      : shape->requested_teams == 1 ? "Give it `teams distribute`, with no num_teams(1)."
                                    : "Give it more iterations to divide: add collapse, or let one "
                                      "loop have `teams distribute parallel for`.";
  add(profile, (struct finding){is_held_by_clause ? "num_teams" : "idle GPU", kernel->place, saving,
                                problem, new_text("%s", advice)});
}

static void find_many_registers(struct profile *profile, const struct row *kernel) {
  const struct kernel_shape *shape = kernel->shape;
  if (shape->registers < MANY_REGISTERS || shape->teams <= shape->resident_teams)
    return;
  add(profile,
      (struct finding){
          "registers", kernel->place, kernel->time / 100 * GAIN_FROM_FEWER_REGISTERS,
          new_text("This kernel has %u registers for each thread, so only %s of the "
                   "GPU's threads can run at once.",
                   shape->registers, amount_as_percentage(shape_occupancy(shape)).text),
          new_text("Split the kernel, or keep fewer values live in it. Tomte's link step sets a "
                   "limit where that pays, and one forced by thread_limit may be far slower.")});
}

// All but one upload could go, and with them the downloads at the same place.
static void find_repeated_copy(struct profile *profile, const struct row *upload) {
  if (upload->unchanged <= 3 * upload->changed)
    return;
  int64_t time = upload->time;
  FOR_EACH(row, &profile->rows) {
    if (row->kind == ACTIVITY_COPY_TO_HOST && row->place == upload->place &&
        row->variable == upload->variable)
      time += row->time;
  }
  add(profile,
      (struct finding){
          "repeated copy", upload->place, time - time / (int64_t)upload->count,
          new_text("%s went to the device %lu times, %s in all, although the host had not changed "
                   "it when that was examined.",
                   upload->variable ?: "Data", upload->count, amount_of_bytes(upload->bytes).text),
          new_text("Keep it there with `target data` or `target enter data` around the loop, and "
                   "use `target update` when the host needs it.")});
}

static int compare_findings(const void *left, const void *right) {
  return compare_numbers(((const struct finding *)right)->saving,
                         ((const struct finding *)left)->saving);
}

static bool is_in_small_region(const struct row *barrier) {
  return barrier->most_work < (int64_t)barrier->count * SMALL_REGION_NS;
}

void findings_gather(struct profile *profile) {
  bool is_crowded = find_oversubscription(profile);
  FOR_EACH(row, &profile->rows) {
    if (row->kind == ACTIVITY_PARALLEL)
      find_one_thread(profile, row);
    if (row->kind == ACTIVITY_PARALLEL && !is_crowded)
      find_small_region(profile, row);
    if (activity_is_barrier(row->kind) && !is_crowded && !is_in_small_region(row))
      find_imbalance(profile, row);
    if (activity_is_lock(row->kind) && !is_crowded)
      find_contended_lock(profile, row);
    if (row->kind == ACTIVITY_COPY_TO_DEVICE)
      find_repeated_copy(profile, row);
    if (row->shape) {
      find_idle_device(profile, row);
      find_many_registers(profile, row);
    }
  }
  SORT(&profile->findings, compare_findings);
}

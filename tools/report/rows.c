#include "report/rows.h"

#include <sys/param.h>

// A region with lines is divided among its callers if it has at least a tenth of the wall time.
enum { PART_WORTH_DIVIDING = 10 };

// One member's part in a row, keyed by its record_member.
struct share {
  int64_t time, work;
};

// The shares in teams of one size. Only those can be compared, since a thread is not idle in the
// runs that it has no part in.
struct team_shares {
  int64_t members, work, most_work, longest_time;
};

struct sums {
  struct row row;
  struct table shares;
  LIST(const struct record *) forks;
  int64_t fork_thread_time;
  // Of a kernel or a copy. A GPU times a sample, which may not stand for quite all of them.
  int64_t stream_time, stream_count;
};

static struct sums *sums_for(struct table *all, struct process *process,
                             const struct record *record) {
  const struct place *place = recording_place(process, record->code, record->begin);
  const char *variable = recording_variable(process, record);
  enum activity_kind kind = record->kind == ACTIVITY_FORK ? record->construct : record->kind;
  // In a combined construct, a league and the regions in it end on the same line.
  bool ends_league = kind == ACTIVITY_JOIN && record->construct == ACTIVITY_TEAMS;
  // The compiler may have made several calls of one line.
  struct key key = {table_hash_text(place->path ?: place->label),
                    variable ? table_hash_text(variable) : 0,
                    (uint64_t)place->line << 9 | ends_league << 8 | kind};
  struct sums *sums = table_get_or_make(all, key, sizeof *sums);
  sums->row.kind = kind;
  sums->row.place = place;
  sums->row.variable = variable;
  if (kind == ACTIVITY_KERNEL && !sums->row.shape)
    sums->row.shape = recording_kernel(process, record->code);
  return sums;
}

static void add_fork(struct sums *sums, const struct record *record, int64_t time) {
  const struct total *total = record_appendix(record);
  struct row *row = &sums->row;
  *APPEND(&sums->forks) = record;
  sums->fork_thread_time += total->fork.thread_time;
  row->count += total->count;
  row->time += time;
  row->crowded_time += total->fork.crowded_time;
  row->spare_time += total->fork.spare_time;
  row->most_requested = MAX(row->most_requested, total->fork.most_requested);
}

static void add_member(struct sums *sums, struct process *process, const struct record *record,
                       int64_t time) {
  const struct total *total = record_appendix(record);
  struct row *row = &sums->row;
  struct share *share =
      table_get_or_make(&sums->shares, (struct key){record->name, 0, 0}, sizeof *share);
  share->time += time;
  share->work += activity_is_barrier(row->kind) ? total->barrier.work : time - total->waited;
  row->waited += total->waited;
  if (activity_is_barrier(row->kind)) {
    row->tasks += total->barrier.tasks;
    row->task_time += total->barrier.task_time;
  }
  if (member_number(record->name) == 0 && !activity_is_region(row->kind))
    row->count += total->count;
  // Only one thread knows of a `single`.
  if (activity_is_barrier(row->kind) && total->barrier.last_kind > row->last_kind) {
    row->last_kind = total->barrier.last_kind;
    row->last_place = recording_place(process, total->barrier.last_code, record->begin);
    row->was_static = total->barrier.was_static;
  }
}

static void add_total(struct table *all, struct process *process, const struct record *record) {
  struct sums *sums = sums_for(all, process, record);
  struct row *row = &sums->row;
  const struct total *total = record_appendix(record);
  int64_t time = stopwatch_read(total->time, process->end);
  if (record->kind == ACTIVITY_FORK) {
    add_fork(sums, record, time);
    return;
  }
  if (record->thread >= FIRST_STREAM) {
    sums->stream_count += (int64_t)total->count;
    sums->stream_time += time;
    return;
  }
  row->thread_time += time;
  if (activity_is_shared(row->kind) || activity_is_barrier(row->kind))
    add_member(sums, process, record, time);
  else
    row->count += total->count;
  // All threads of a team may wait or run tasks at once, so each has only its share of the time.
  if (activity_is_wait(row->kind) || row->kind == ACTIVITY_TASK)
    row->time += total->wall_time + (time - total->time.time);
  else if (!activity_is_shared(row->kind))
    row->time += time;
  if (activity_is_copy(row->kind)) {
    row->bytes += total->copy.bytes;
    row->unchanged += total->copy.unchanged;
    row->changed += total->copy.changed;
  }
}

// The function at that distance from a region, counting only those that have names.
static const char *caller_at(struct process *process, const struct record *fork, int distance) {
  const struct callers *callers = recording_callers(process, fork);
  const char *name = NULL;
  for (int index = 0; callers && index < MOST_CALLERS && callers->codes[index]; index++) {
    const char *next = recording_place(process, callers->codes[index], fork->begin)->function;
    if (!next || (name && strcmp(name, next) == 0))
      continue;
    name = next;
    if (distance-- == 0)
      break;
  }
  return name ?: "an unknown function";
}

static int compare_callers(const void *left, const void *right) {
  return compare_numbers(((const struct caller *)right)->time, ((const struct caller *)left)->time);
}

static void group_callers(struct sums *sums, struct process *process, int distance) {
  struct row *row = &sums->row;
  row->callers.count = 0;
  FOR_EACH(fork, &sums->forks) {
    const char *name = caller_at(process, *fork, distance);
    struct caller *caller = NULL;
    FOR_EACH(known, &row->callers) { caller = strcmp(known->name, name) == 0 ? known : caller; }
    if (!caller)
      *(caller = APPEND(&row->callers)) = (struct caller){.name = name};
    const struct total *total = record_appendix(*fork);
    caller->count += total->count;
    caller->time += stopwatch_read(total->time, process->end);
  }
  SORT(&row->callers, compare_callers);
}

// Goes outwards until the callers differ. With only one, it helps if the place has no line.
static void choose_callers(struct sums *sums, const struct profile *profile) {
  struct row *row = &sums->row;
  if (row->place->path && row->time < profile->wall_time / PART_WORTH_DIVIDING)
    return;
  for (int distance = 0; distance < MOST_CALLERS; distance++) {
    group_callers(sums, profile->process, distance);
    if (row->callers.count > 1)
      return;
  }
  group_callers(sums, profile->process, row->place->function ? 1 : 0);
  if (row->place->path || !recording_callers(profile->process, sums->forks.items[0]) ||
      (row->place->function && strcmp(row->callers.items->name, row->place->function) == 0))
    row->callers.count = 0;
}

// Sets the row's work and frees the shares. Returns the time of the slowest member.
static int64_t add_up_shares(struct table *shares, struct row *row) {
  struct table sizes = {0};
  FOR_EACH_ENTRY(entry, shares) {
    struct share *share = entry->value;
    struct key size = {member_team_size(entry->key.first), 0, 0};
    struct team_shares *team = table_get_or_make(&sizes, size, sizeof *team);
    team->members++;
    team->work += share->work;
    team->most_work = MAX(team->most_work, share->work);
    team->longest_time = MAX(team->longest_time, share->time);
    free(share);
  }
  int64_t longest = 0;
  FOR_EACH_ENTRY(entry, &sizes) {
    struct team_shares *team = entry->value;
    row->work += team->work;
    row->mean_work += team->work / team->members;
    row->most_work += team->most_work;
    longest += team->longest_time;
    free(team);
  }
  table_clear(&sizes);
  table_clear(shares);
  return longest;
}

static void finish(struct sums *sums, const struct profile *profile) {
  struct row *row = &sums->row;
  int64_t longest = add_up_shares(&sums->shares, row);
  if (sums->forks.count) {
    // A region that never ended has no time of its threads.
    double worked = (double)row->work / (double)MAX(sums->fork_thread_time, row->thread_time + 1);
    row->work_time = (int64_t)(worked * (double)row->time);
    choose_callers(sums, profile);
  } else if (activity_is_shared(row->kind)) {
    row->time = longest;
  } else if (sums->stream_count) {
    row->time = (int64_t)((double)sums->stream_time *
                          MAX(1, (double)row->count / (double)sums->stream_count));
  }
  free((void *)sums->forks.items);
}

static int compare_rows(const void *left, const void *right) {
  const struct row *a = left;
  const struct row *b = right;
  return compare_numbers(b->time, a->time) ?: compare_numbers(a->kind, b->kind);
}

void rows_gather(struct profile *profile) {
  struct table all = {0};
  FOR_EACH(item, &profile->process->records) {
    if ((*item)->type == RECORD_TOTAL)
      add_total(&all, profile->process, *item);
  }
  FOR_EACH_ENTRY(entry, &all) {
    struct sums *sums = entry->value;
    finish(sums, profile);
    *APPEND(&profile->rows) = sums->row;
    free(sums);
  }
  table_clear(&all);
  SORT(&profile->rows, compare_rows);
}

#include "report/profile.h"

#include "activity/kind.h"
#include "report/amounts.h"
#include "report/repeats.h"

#include <string.h>

// What one thread or stream has spent on a row.
struct share {
  uint64_t count;
  int64_t time, waited;
};

struct row {
  const char *place;
  enum activity_kind kind;
  bool on_device;
  uint64_t bytes_to_device, bytes_to_host;
  struct table shares;

  struct share sum, most;
  int64_t most_work;
};

static struct row *row_for(struct table *rows, const struct source *source, enum activity_kind kind,
                           bool on_device) {
  // The compiler may have made several calls of one line.
  struct key key = {table_hash_text(source->path ? source->path : source->label), source->line,
                    kind << 1 | on_device};
  struct row *row = table_get_or_make(rows, key, sizeof *row);
  row->place = source->label;
  row->kind = kind;
  row->on_device = on_device;
  return row;
}

// A thread's copies and launches are part of their construct's time. A stream's have rows.
static void add_total(struct table *rows, struct process *process, const struct record *total) {
  bool on_device = total->thread >= FIRST_STREAM;
  bool is_part = !on_device && total->construct != ACTIVITY_NONE;
  struct row *row = row_for(rows, recording_source(process, total),
                            is_part ? total->construct : total->kind, on_device);
  if (total->kind == ACTIVITY_COPY_TO_HOST)
    row->bytes_to_host += total->total.bytes;
  else
    row->bytes_to_device += total->total.bytes;
  if (is_part)
    return;
  struct share *share =
      table_get_or_make(&row->shares, (struct key){total->thread, 0, 0}, sizeof *share);
  share->count += total->total.count;
  share->time += total->total.time + (total->begin ? process->end - total->begin : 0);
  if (activity_is_shared(total->kind))
    share->waited += total->total.waited;
}

static void sum_shares(struct row *row) {
  FOR_EACH_ENTRY(entry, &row->shares) {
    const struct share *share = entry->value;
    row->sum.count += share->count;
    row->sum.time += share->time;
    row->sum.waited += share->waited;
    if (share->time > row->most.time)
      row->most.time = share->time;
    if (share->time - share->waited > row->most_work)
      row->most_work = share->time - share->waited;
    free(entry->value);
  }
}

static int compare_rows(const void *left, const void *right) {
  return compare_numbers(((const struct row *)right)->most.time,
                         ((const struct row *)left)->most.time);
}

static struct amount bytes_or_dash(uint64_t bytes) {
  return bytes ? amount_of_bytes(bytes) : (struct amount){"-"};
}

#define ROW_FORMAT(count) "%-*s  %-24s %8" count " %9s %9s %7s %9s %10s %10s\n"

static void write_row(FILE *out, const struct row *row, int width) {
  struct amount waiting = {"-"};
  struct amount imbalance = {"-"};
  if (activity_is_shared(row->kind) && row->most_work > 0) {
    double mean_work = (double)(row->sum.time - row->sum.waited) / (double)row->shares.count;
    waiting = amount_as_percentage((double)row->sum.waited / (double)row->sum.time);
    imbalance = amount_as_percentage(1 - mean_work / (double)row->most_work);
  }
  char *name = new_text("%s%s", activity_name(row->kind), row->on_device ? " (stream)" : "");
  fprintf(out, ROW_FORMAT("lu"), width, row->place, name, row->sum.count,
          amount_of_time(row->most.time).text, amount_of_time(row->sum.time).text, waiting.text,
          imbalance.text, bytes_or_dash(row->bytes_to_device).text,
          bytes_or_dash(row->bytes_to_host).text);
  free(name);
}

static void write_table(FILE *out, struct process *process) {
  struct table by_key = {0};
  FOR_EACH(item, &process->records) {
    if ((*item)->type == RECORD_TOTAL)
      add_total(&by_key, process, *item);
  }
  LIST(struct row) rows = {0};
  int width = (int)strlen("place");
  FOR_EACH_ENTRY(entry, &by_key) {
    struct row *row = entry->value;
    sum_shares(row);
    if ((int)strlen(row->place) > width)
      width = (int)strlen(row->place);
    *APPEND(&rows) = *row;
    free(row);
  }
  SORT(&rows, compare_rows);
  fprintf(out, ROW_FORMAT("s"), width, "place", "construct", "count", "time", "summed", "waiting",
          "imbalance", "to device", "to host");
  FOR_EACH(row, &rows) {
    write_row(out, row, width);
    table_clear(&row->shares);
  }
  free(rows.items);
  table_clear(&by_key);
}

void profile_write(FILE *out, struct process *processes, size_t count) {
  for (size_t index = 0; index < count; index++) {
    struct process *process = &processes[index];
    fprintf(out, "%sProfile of %s (process %d", index ? "\n" : "", process->name, process->id);
    if (process->rank >= 0)
      fprintf(out, ", rank %d", process->rank);
    fputs(")\n\n", out);
    write_table(out, process);
    repeats_write(out, process);
  }
}

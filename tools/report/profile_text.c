// A profile for people.
#include "report/amounts.h"
#include "report/profile.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_ROWS = 15, LEAST_ROWS = 3, MOST_CALLERS_SHOWN = 4, MOST_FINDINGS = 5 };
enum { BAR_WIDTH = 10, LINE_WIDTH = 100 };

static double share_of(const struct profile *profile, int64_t time) {
  return (double)time / (double)profile->wall_time;
}

// Begins a line.
static void write_time(FILE *out, const struct profile *profile, int64_t time) {
  double share = share_of(profile, time);
  fprintf(out, "%5s %-*.*s %9s", amount_as_percentage(share).text, BAR_WIDTH,
          (int)(MIN(MAX(share, 0), 1) * BAR_WIDTH + 0.5), "##########", amount_of_time(time).text);
}

static void write_overview(FILE *out, const struct profile *profile) {
  const struct process *process = profile->process;
  fprintf(out, "Profile of %s (process %d", process->name, process->id);
  if (process->rank >= 0)
    fprintf(out, ", rank %d", process->rank);
  fprintf(out, "): %s on %d CPU%s\n\n", amount_of_time(profile->wall_time).text,
          process->times->cpus, plural(process->times->cpus));
  for (int part = 0; part < PARTS; part++) {
    if (profile->parts[part] <= 0)
      continue;
    write_time(out, profile, profile->parts[part]);
    fprintf(out, "  %s\n", part_names[part]);
  }
  if (profile->parts[PART_PARALLEL_WORK] > 0)
    fprintf(out,
            "\nTwice the cores could make it up to %.1f times as fast, and any number up to %.1f "
            "times.\n",
            profile_speedup(profile, 2), profile_speedup(profile, INFINITY));
  const struct process_times *times = process->times;
  if (times->most_threads <= times->cpus && share_of(profile, times->without_cpu) >= 0.1)
    fprintf(out,
            "Other threads or processes kept the main thread from its CPU for %s, which distorts "
            "all of this.\n",
            amount_of_time(times->without_cpu).text);
}

// A region's row tells of the wait at its end.
static bool is_shown(const struct profile *profile, const struct row *row, int shown) {
  return row->kind != ACTIVITY_JOIN && shown < MOST_ROWS &&
         (shown < LEAST_ROWS || share_of(profile, row->time) >= 0.01);
}

static void write_notes(FILE *out, const struct row *row, int padding) {
  const struct kernel_shape *shape = row->shape;
  double waiting = (double)row->waited / (double)MAX(row->thread_time, 1);
  if (activity_is_copy(row->kind))
    fprintf(out, "%*s  %s%s%s", padding, "", amount_of_bytes(row->bytes).text,
            row->variable ? " of " : "", row->variable ?: "");
  else if (activity_is_shared(row->kind) && (waiting >= 0.01 || row_imbalance(row) >= 0.01))
    fprintf(out, "%*s  %s waiting, %s imbalance", padding, "", amount_as_percentage(waiting).text,
            amount_as_percentage(row_imbalance(row)).text);
  else if (row->kind == ACTIVITY_KERNEL && row->place->path && row->place->function)
    fprintf(out, "%*s  in %s", padding, "", row->place->function);
  if (!shape)
    return;
  fprintf(out, "\n%*s%u x %u threads, %s, %u registers, %s occupancy", 40, "", shape->teams,
          shape->threads, shape->mode, shape->registers,
          amount_as_percentage(shape_occupancy(shape)).text);
  if (shape->local_bytes)
    fprintf(out, ", %u B of spills and stack", shape->local_bytes);
}

static void write_row(FILE *out, const struct profile *profile, const struct row *row,
                      int kind_width, int place_width) {
  write_time(out, profile, row->time);
  fprintf(out, " %9lu  %-*s  %s", row->count, kind_width, activity_name(row->kind),
          row->place->label);
  write_notes(out, row, place_width - (int)strlen(row->place->label));
  fputc('\n', out);
  for (size_t index = 0; index < MIN(row->callers.count, MOST_CALLERS_SHOWN); index++) {
    const struct caller *caller = &row->callers.items[index];
    if (index && share_of(profile, caller->time) < 0.01)
      break;
    if (row->callers.count == 1)
      fprintf(out, "%*s", 36, "");
    else {
      write_time(out, profile, caller->time);
      fprintf(out, " %9lu", caller->count);
    }
    fprintf(out, "    from %s\n", caller->name);
  }
}

static void write_rows(FILE *out, const struct profile *profile) {
  int kind_width = (int)strlen("construct"), place_width = 0, shown = 0;
  FOR_EACH(row, &profile->rows) {
    if (!is_shown(profile, row, shown))
      continue;
    shown++;
    kind_width = MAX(kind_width, (int)strlen(activity_name(row->kind)));
    place_width = MAX(place_width, (int)strlen(row->place->label));
  }
  fprintf(out, "\n%5s %*s %9s %9s  %-*s  place\n", "share", BAR_WIDTH, "", "time", "count",
          kind_width, "construct");
  int hidden = shown = 0;
  FOR_EACH(row, &profile->rows) {
    if (is_shown(profile, row, shown)) {
      shown++;
      write_row(out, profile, row, kind_width, place_width);
    } else {
      hidden += row->kind != ACTIVITY_JOIN;
    }
  }
  if (hidden)
    fprintf(out, "and %d smaller row%s, which --json gives\n", hidden, plural(hidden));
}

static void write_paragraph(FILE *out, const char *text) {
  static const char indent[] = "   ";
  while (*text) {
    size_t length = strlen(text);
    const char *blank = memrchr(text, ' ', MIN(length, LINE_WIDTH - strlen(indent)));
    if (length > LINE_WIDTH - strlen(indent) && blank)
      length = blank - text;
    fprintf(out, "%s%.*s\n", indent, (int)length, text);
    text += length + (text[length] == ' ');
  }
}

static void write_findings(FILE *out, const struct profile *profile) {
  fputs(profile->findings.count ? "\nFindings\n" : "\nNo findings.\n", out);
  for (size_t index = 0; index < MIN(profile->findings.count, MOST_FINDINGS); index++) {
    const struct finding *finding = &profile->findings.items[index];
    fprintf(out, "%zu. %s: %s, could save up to %s (%s)\n", index + 1, finding->place->label,
            finding->topic, amount_of_time(finding->saving).text,
            amount_as_percentage(share_of(profile, finding->saving)).text);
    write_paragraph(out, finding->problem);
    write_paragraph(out, finding->advice);
  }
  if (profile->findings.count > MOST_FINDINGS)
    fprintf(out, "and %zu more, which --json gives\n", profile->findings.count - MOST_FINDINGS);
}

void profile_write_text(FILE *out, struct process *processes, size_t count) {
  for (size_t index = 0; index < count; index++) {
    struct profile profile = profile_of(&processes[index]);
    fputs(index ? "\n" : "", out);
    write_overview(out, &profile);
    write_rows(out, &profile);
    write_findings(out, &profile);
    profile_free(&profile);
  }
}

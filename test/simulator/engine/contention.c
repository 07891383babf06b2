// A line is named after the field that is most often written first when it reaches a core. Lines of
// one name, such as the same field in every thread's record, make one row of the report.
#include "contention.h"

#include "names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SITES_PER_LINE = 4, MAX_LINES = 1 << 24, MAX_ROWS = 1024 };

struct contention {
  int64_t transfers;
  picoseconds wait, busy;
  uint64_t writers[MAX_THREADS / 64];
  struct core_set writing_caches;
  struct site {
    const void *code;
    int64_t writes;
  } sites[SITES_PER_LINE];
};

struct row {
  const char *field;
  struct site top_site;
  int64_t lines, transfers;
  picoseconds wait;
  // The most for any one line.
  picoseconds busy;
  int writers, caches;
};

bool contention_is_wanted;
static bool is_counting;
static struct contention *records;
static int record_count;
static picoseconds began, ended;
static int64_t sleeps;

void simulated_begin_counting(void) {
  if (!contention_is_wanted)
    return;
  records = heap_reserve(NULL, MAX_LINES * sizeof *records);
  is_counting = true;
  began = running->now;
  for (int number = 0; number < thread_count; number++)
    caches_mark(&threads[number]);
}

void simulated_end_counting(void) {
  is_counting = false;
  ended = running->now;
}

static struct contention *record_of(struct line *line) {
  if (!line->contention && record_count < MAX_LINES)
    line->contention = ++record_count;
  return line->contention ? &records[line->contention - 1] : NULL;
}

void contention_note_transfer(struct line *line, picoseconds wait, picoseconds busy) {
  struct contention *record = is_counting ? record_of(line) : NULL;
  if (!record)
    return;
  record->transfers++;
  record->wait += wait;
  record->busy += busy;
}

void contention_note_sleep(void) { sleeps += is_counting; }

// A new site replaces the rarest.
void contention_note_writer(struct line *line, const void *code) {
  struct contention *record = is_counting ? record_of(line) : NULL;
  if (!record)
    return;
  record->writers[running->number / 64] |= UINT64_C(1) << running->number % 64;
  core_set_add(&record->writing_caches, running->core / machine.cores_per_cache);
  struct site *rarest = record->sites;
  for (struct site *site = record->sites; site < record->sites + SITES_PER_LINE; site++) {
    if (site->code == code) {
      site->writes++;
      return;
    }
    if (site->writes < rarest->writes)
      rarest = site;
  }
  *rarest = (struct site){code, 1};
}

static int count_bits(const uint64_t *words, size_t bytes) {
  int count = 0;
  for (size_t word = 0; word < bytes / sizeof *words; word++)
    count += __builtin_popcountll(words[word]);
  return count;
}

static void add_to_row(struct row *rows, const struct contention *record) {
  struct site top = record->sites[0];
  for (int i = 1; i < SITES_PER_LINE; i++)
    top = record->sites[i].writes > top.writes ? record->sites[i] : top;
  const char *field = top.code ? names_at(top.code)->field : "(only read)";
  struct row *row = rows;
  while (row < rows + MAX_ROWS - 1 && row->field && strcmp(row->field, field) != 0)
    row++;
  row->field = field;
  row->top_site = top.writes > row->top_site.writes ? top : row->top_site;
  row->lines++;
  row->transfers += record->transfers;
  row->wait += record->wait;
  row->busy = MAX(row->busy, record->busy);
  row->writers = MAX(row->writers, count_bits(record->writers, sizeof record->writers));
  row->caches =
      MAX(row->caches, count_bits(record->writing_caches.words, sizeof record->writing_caches));
}

static int by_falling_wait(const void *first, const void *second) {
  picoseconds a = ((const struct row *)first)->wait, b = ((const struct row *)second)->wait;
  return (a < b) - (a > b);
}

void contention_print(int most_rows) {
  static struct row rows[MAX_ROWS];
  for (int i = 0; i < record_count; i++)
    if (records[i].transfers)
      add_to_row(rows, &records[i]);
  qsort(rows, MAX_ROWS, sizeof *rows, by_falling_wait);
  picoseconds span = (ended ? ended : running->now) - began;
  printf("in %.1f us, threads went to sleep %ld times\n", (double)span / US, sleeps);
  printf("%10s %9s %6s %5s %7s %7s  %s\n", "waited, us", "transfers", "lines", "busy", "writers",
         "domains", "field");
  for (const struct row *row = rows; row < rows + MIN(most_rows, MAX_ROWS) && row->field; row++)
    printf("%10.1f %9ld %6ld %4ld%% %7d %7d  %s  %s\n", (double)row->wait / US, row->transfers,
           row->lines, 100 * row->busy / span, row->writers, row->caches, row->field,
           row->top_site.code ? names_at(row->top_site.code)->place : "");
}

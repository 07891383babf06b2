// Measures the rows that the arguments name. Without arguments, lists them all.
#include "bench.h"

#include <string.h>
#include <sys/resource.h>

enum { MOST_ROWS = 128 };

static const row *all_rows[MOST_ROWS];
static int row_count;
double (*line_probe)(void);

void add_rows(const row *rows, int count) {
  CHECK(row_count + count <= MOST_ROWS);
  for (int i = 0; i < count; i++)
    all_rows[row_count++] = &rows[i];
}

static const row *find_row(const char *name) {
  for (int i = 0; i < row_count; i++)
    if (!strcmp(all_rows[i]->name, name))
      return all_rows[i];
  fprintf(stderr, "there is no row named %s\n", name);
  exit(2);
}

int main(int argc, char **argv) {
  if (argc == 1)
    for (int i = 0; i < row_count; i++)
      puts(all_rows[i]->name);
  for (int i = 1; i < argc; i++) {
    const row *r = find_row(argv[i]);
    double value = r->measure ? r->measure() : seconds_per_repetition(r->repeat) / r->operations;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s %g %g %ld\n", r->name, value, line_probe ? line_probe() : 0, usage.ru_maxrss * 1024);
    fflush(stdout);
  }
  return 0;
}

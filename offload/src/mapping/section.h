// An array section that is not contiguous: equal runs of bytes, on a grid of any rank.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { SECTION_MAX_RANK = 16 };

struct bytes {
  char *begin;
  size_t size;
};

struct section {
  size_t run_size, run_count;
  struct bytes extent; // from the start of the first run to the end of the last
  int rank;
  struct section_axis {
    size_t count, stride;
    size_t inner_extent;    // of the runs that one index stands for
  } axes[SECTION_MAX_RANK]; // innermost first
};

static inline struct section section_of_one_run(char *begin, size_t size) {
  return (struct section){size, 1, {begin, size}, .rank = 0};
}

// Repeats all the runs so far. False if they would not fit in the address space.
bool section_repeat(struct section *section, size_t count, ptrdiff_t stride);

typedef void run_visitor(struct bytes run, void *argument);
// Visits the part of each run that lies in `window`, and spends no time on the other runs.
void section_visit(const struct section *section, struct bytes window, run_visitor *visit,
                   void *argument);

typedef void rows_visitor(struct bytes first, size_t rows, size_t pitch, void *argument);
// Likewise, but if `joins_rows` the whole runs along the innermost axis are visited together.
void section_visit_rows(const struct section *section, struct bytes window, bool joins_rows,
                        rows_visitor *visit, void *argument);

#include "mapping/section.h"

#include "base/basics.h"

#include <assert.h>

bool section_repeat(struct section *section, size_t count, ptrdiff_t stride) {
  assert(count > 0 && section->rank < SECTION_MAX_RANK);
  if (count == 1 || stride == 0)
    return true;
  struct section_axis axis = {count, stride < 0 ? -(size_t)stride : (size_t)stride,
                              section->extent.size};
  size_t more;
  if (__builtin_mul_overflow(count - 1, axis.stride, &more) ||
      more > PTRDIFF_MAX - section->extent.size)
    return false;
  section->extent.size += more;
  if (stride < 0)
    section->extent.begin -= more;
  if (section->rank == 0 && axis.stride == section->run_size) {
    section->run_size = section->extent.size;
    return true;
  }
  struct section_axis *inner = section->rank ? &section->axes[section->rank - 1] : NULL;
  // The face of a block is one column, although it has two dimensions.
  if (inner && axis.stride / inner->stride == inner->count && axis.stride % inner->stride == 0)
    inner->count *= count;
  else
    section->axes[section->rank++] = axis;
  return !__builtin_mul_overflow(section->run_count, count, &section->run_count);
}

struct walk {
  const struct section *section;
  uintptr_t begin, end; // of the window
  bool joins_rows;
  rows_visitor *visit;
  void *argument;
};

static void visit_run(const struct walk *walk, uintptr_t start) {
  uintptr_t begin = larger(start, walk->begin);
  uintptr_t end = smaller(start + walk->section->run_size, walk->end);
  if (begin < end)
    walk->visit((struct bytes){(char *)begin, end - begin}, 1, 0, walk->argument);
}

static void visit_axis(const struct walk *walk, int rank, uintptr_t start) {
  if (rank == 0) {
    visit_run(walk, start);
    return;
  }
  const struct section_axis *axis = &walk->section->axes[rank - 1];
  uintptr_t first_end = start + axis->inner_extent;
  size_t index = walk->begin > first_end ? (walk->begin - first_end) / axis->stride : 0;
  size_t run_size = walk->section->run_size;
  for (uintptr_t next; index < axis->count && (next = start + index * axis->stride) < walk->end;) {
    size_t rows = 1;
    if (rank == 1 && walk->joins_rows && walk->begin <= next && run_size <= walk->end - next) {
      rows = smaller(axis->count - index, (walk->end - next - run_size) / axis->stride + 1);
      walk->visit((struct bytes){(char *)next, run_size}, rows, axis->stride, walk->argument);
    } else {
      visit_axis(walk, rank - 1, next);
    }
    index += rows;
  }
}

void section_visit_rows(const struct section *section, struct bytes window, bool joins_rows,
                        rows_visitor *visit, void *argument) {
  uintptr_t begin = (uintptr_t)window.begin;
  visit_axis(&(struct walk){section, begin, begin + window.size, joins_rows, visit, argument},
             section->rank, (uintptr_t)section->extent.begin);
}

struct single_runs {
  run_visitor *visit;
  void *argument;
};

static void visit_single_run(struct bytes run, size_t rows, size_t pitch, void *argument) {
  (void)rows, (void)pitch;
  const struct single_runs *runs = argument;
  runs->visit(run, runs->argument);
}

void section_visit(const struct section *section, struct bytes window, run_visitor *visit,
                   void *argument) {
  section_visit_rows(section, window, false, visit_single_run,
                     &(struct single_runs){visit, argument});
}

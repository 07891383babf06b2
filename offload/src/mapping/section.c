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
  section->axes[section->rank++] = axis;
  return !__builtin_mul_overflow(section->run_count, count, &section->run_count);
}

struct walk {
  const struct section *section;
  uintptr_t begin, end; // of the window
  run_visitor *visit;
  void *argument;
};

static void visit_run(const struct walk *walk, uintptr_t start) {
  uintptr_t begin = larger(start, walk->begin);
  uintptr_t end = smaller(start + walk->section->run_size, walk->end);
  if (begin < end)
    walk->visit((struct bytes){(char *)begin, end - begin}, walk->argument);
}

static void visit_axis(const struct walk *walk, int rank, uintptr_t start) {
  if (rank == 0) {
    visit_run(walk, start);
    return;
  }
  const struct section_axis *axis = &walk->section->axes[rank - 1];
  uintptr_t first_end = start + axis->inner_extent;
  size_t index = walk->begin > first_end ? (walk->begin - first_end) / axis->stride : 0;
  for (; index < axis->count && start + index * axis->stride < walk->end; index++)
    visit_axis(walk, rank - 1, start + index * axis->stride);
}

void section_visit(const struct section *section, struct bytes window, run_visitor *visit,
                   void *argument) {
  uintptr_t begin = (uintptr_t)window.begin;
  visit_axis(&(struct walk){section, begin, begin + window.size, visit, argument}, section->rank,
             (uintptr_t)section->extent.begin);
}
